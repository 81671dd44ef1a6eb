#include "reference/files/npy.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>

#include "reference/errors.h"
#include "reference/programs/placement.h"

namespace tilecheck::reference {
namespace {

constexpr std::string_view kMagic = "\x93NUMPY";
constexpr std::string_view kWhitespace = " \t\n\r\f\v";

bool numpy_has(Type type) {
  return !is_float(type) || type == Type::f64 || type == Type::f32 || type == Type::f16;
}

/// NumPy's kind letter and width, as in `f4`.
std::string kind_of(Type type) {
  const Format& format = format_of(type);
  char kind = format.has_sign ? 'i' : 'u';
  if (is_float(type)) kind = numpy_has(type) ? 'f' : 'u';
  if (type == Type::boolean) kind = 'b';
  return fmt::format("{}{}", kind, format.bytes());
}

/// The text of a value in the header's Python dictionary, and all that follows it.
std::string_view header_value(std::string_view header, std::string_view key) {
  const size_t colon = header.find(':', header.find(key));
  const size_t start =
      colon == std::string_view::npos ? colon : header.find_first_not_of(kWhitespace, colon + 1);
  if (start == std::string_view::npos) {
    throw InputError(
        fmt::format("required '{}' in the .npy header, found {}", key, quoted_excerpt(header)));
  }
  return header.substr(start);
}

Shape parse_shape(std::string_view text) {
  const size_t close = text.find(')');
  const auto refuse = [&] {
    return InputError("shape", "a tuple of integers", quoted_excerpt(text));
  };
  if (text[0] != '(' || close == std::string_view::npos) throw refuse();
  Shape shape;
  // Python 2 wrote an L after each extent.
  const std::string separators = fmt::format(",L{}", kWhitespace);
  for (size_t at = 1; (at = text.find_first_not_of(separators, at)) < close;) {
    const auto [end, error] = std::from_chars(&text[at], &text[close], shape.emplace_back());
    if (error != std::errc()) throw refuse();
    at = end - text.data();
  }
  return shape;
}

bool is_fortran_order(std::string_view header) {
  std::string_view word = header_value(header, "fortran_order");
  word = word.substr(0, word.find_first_of(fmt::format(",}}{}", kWhitespace)));
  if (word != "True" && word != "False")
    throw InputError("fortran_order", "True or False", quoted_excerpt(word));
  return word == "True";
}

/// Whether data of this kind can carry the codes of a type that NumPy lacks. PyTorch views them as
/// signed integers. ml_dtypes saves them as void, but for e5m2, which it calls a one-byte float.
bool carries_codes(std::string_view kind, Type type) {
  const int bytes = format_of(type).bytes();
  return kind == fmt::format("i{}", bytes) || kind == fmt::format("V{}", bytes) ||
         (kind == "f1" && type == Type::e5m2);
}

Type resolve_type(std::string_view kind, std::optional<Type> wanted) {
  if (wanted) {
    if (kind == kind_of(*wanted) || (!numpy_has(*wanted) && carries_codes(kind, *wanted)))
      return *wanted;
    throw InputError("dtype", fmt::format("{} ({})", name_of(*wanted), kind_of(*wanted)),
                     quoted_excerpt(kind));
  }
  for (const Type type : types_where(numpy_has)) {
    if (kind == kind_of(type)) return type;
  }
  throw InputError("dtype", "a float, integer or bool, or a \"type\" to read it as",
                   quoted_excerpt(kind));
}

/// Splits off the header, leaving the data in `bytes`.
std::string_view take_header(std::string_view& bytes) {
  if (!bytes.starts_with(kMagic) || bytes.size() < 12 || bytes[6] < 1 || bytes[6] > 3) {
    throw InputError("required a .npy file of version 1 to 3, found other bytes");
  }
  const size_t length_bytes = bytes[6] == 1 ? 2 : 4;
  uint32_t length = 0;
  std::memcpy(&length, &bytes[8], length_bytes);
  bytes.remove_prefix(8 + length_bytes);
  if (length > bytes.size()) throw InputError("header", fmt::format("{} bytes", length), "fewer");
  const std::string_view header = bytes.substr(0, length);
  bytes.remove_prefix(length);
  return header;
}

Array from_column_major(const Array& stored) {
  Placement walk{stored.shape, row_major_strides({stored.shape.rbegin(), stored.shape.rend()})};
  std::ranges::reverse(walk.strides);
  return walk.gather({&stored, 1});
}

}  // namespace

Array parse_npy(std::string_view bytes, std::optional<Type> type) {
  const std::string_view header = take_header(bytes);
  std::string_view kind = header_value(header, "descr");
  kind = kind.substr(1, kind.find(kind[0], 1) - 1);
  const bool big_endian = kind.starts_with('>');
  if (kind.find_first_of("<>|=") == 0) kind.remove_prefix(1);

  Array array{{resolve_type(kind, type)}, parse_shape(header_value(header, "shape"))};
  const int64_t size = element_count(array.shape) * array.width();
  if (std::ssize(bytes) != size) {
    throw InputError("data", fmt::format("{} bytes for shape {}", size, shape_text(array.shape)),
                     std::to_string(bytes.size()));
  }
  array.bytes.assign(bytes.begin(), bytes.end());
  for (auto at = array.bytes.begin(); big_endian && at != array.bytes.end(); at += array.width()) {
    std::reverse(at, at + array.width());
  }
  return is_fortran_order(header) ? from_column_major(array) : array;
}

std::string npy_bytes(const Array& array) {
  std::string header =
      fmt::format("{{'descr': '{}{}', 'fortran_order': False, 'shape': ({}{}), }}",
                  array.width() == 1 ? '|' : '<', kind_of(array.type()),
                  fmt::join(array.shape, ", "), array.shape.size() == 1 ? "," : "");
  constexpr size_t kPrefix = 10;
  header.append(63 - (kPrefix + header.size()) % 64, ' ').push_back('\n');
  std::string bytes(kMagic);
  bytes += {1, 0, static_cast<char>(header.size() & 0xff), static_cast<char>(header.size() >> 8)};
  return bytes.append(header).append(array.bytes.begin(), array.bytes.end());
}

}  // namespace tilecheck::reference
