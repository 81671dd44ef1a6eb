#include "reference/formats/array.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "reference/errors.h"

namespace tilecheck::reference {

int64_t element_count(const Shape& shape, int64_t limit) {
  if (std::ssize(shape) > limits::kRank) {
    throw InputError(
        fmt::format("required a rank of at most {}, found {}", limits::kRank, shape.size()));
  }
  // Empty axes are left out of the check, so that no stride can overflow either.
  int64_t product = 1;
  for (const int64_t extent : shape) {
    if (extent < 0) throw InputError("required extents of 0 or more, found " + shape_text(shape));
    if (__builtin_mul_overflow(product, std::max<int64_t>(extent, 1), &product) ||
        product > limit) {
      throw InputError(
          fmt::format("required at most {} elements, found shape {}", limit, shape_text(shape)));
    }
  }
  return std::ranges::count(shape, 0) > 0 ? 0 : product;
}

std::vector<int64_t> row_major_strides(const Shape& shape) {
  std::vector<int64_t> strides(shape.size(), 1);
  for (size_t axis = shape.size(); axis > 1; --axis) {
    strides[axis - 2] = strides[axis - 1] * shape[axis - 1];
  }
  return strides;
}

std::vector<int64_t> coordinates_of(int64_t index, const Shape& shape) {
  std::vector<int64_t> coordinates(shape.size());
  for (size_t axis = shape.size(); axis-- > 0; index /= shape[axis]) {
    coordinates[axis] = index % shape[axis];
  }
  return coordinates;
}

bool broadcasts_to(const Shape& from, const Shape& to) {
  return from.size() <= to.size() &&
         std::equal(from.rbegin(), from.rend(), to.rbegin(),
                    [](int64_t have, int64_t want) { return have == want || have == 1; });
}

std::string shape_text(const Shape& shape) { return fmt::format("[{}]", fmt::join(shape, ", ")); }

Array Array::zeros(Encoding encoding, Shape shape) {
  std::vector<uint8_t> bytes(element_count(shape) * encoding.format().bytes());
  return {encoding, std::move(shape), std::move(bytes)};
}

Array Array::vector_of(Encoding encoding, const std::vector<Bits>& codes) {
  Array array = zeros(encoding, {std::ssize(codes)});
  for (int64_t i = 0; i < std::ssize(codes); ++i) array.set(i, codes[i]);
  return array;
}

bool Array::is_uniform() const {
  return size() > 1 && std::equal(bytes.begin() + width(), bytes.end(), bytes.begin());
}

void Array::fill(Bits bits) {
  if (bytes.empty()) return;
  set(0, bits);
  for (size_t done = width(); done < bytes.size(); done *= 2) {
    std::memcpy(bytes.data() + done, bytes.data(), std::min(done, bytes.size() - done));
  }
}

}  // namespace tilecheck::reference
