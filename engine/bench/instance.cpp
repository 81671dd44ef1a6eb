#include "instance.h"

#include <fmt/format.h>
#include <sys/mman.h>

#include <cstdlib>
#include <random>

namespace tilecheck::engine::bench {
namespace {

// Long data repeats after this many elements. No branch predictor remembers so many.
constexpr int64_t kPeriod = 1 << 18;

Shape shape_for(const Workload& workload, int64_t elements, Variation variation) {
  if (workload.inner != 0) {
    return {elements / workload.inner - (variation == Variation::prime_size ? 3 : 0),
            workload.inner};
  }
  // 2^18 - 5 is prime.
  if (variation == Variation::prime_size) return {1, elements - 5};
  const int64_t rows = int64_t{1} << (std::bit_width<uint64_t>(elements) - 1) / 2;
  return {rows, elements / rows};
}

std::shared_ptr<void> allocate(size_t bytes) {
  const size_t alignment = bytes >= 4 << 20 ? 2 << 20 : 64;
  bytes += alignment - bytes % alignment;
  const std::shared_ptr<void> buffer(std::aligned_alloc(alignment, bytes),
                                     [](void* p) { std::free(p); });
  if (alignment > 64) madvise(buffer.get(), bytes, MADV_HUGEPAGE);
  return buffer;
}

const Slot& result_slot(const Workload& workload) {
  return *std::find_if(workload.slots.rbegin(), workload.slots.rend(),
                       [](const Slot& slot) { return slot.access != Access::read; });
}

double varied(double value, Variation variation, Type type, Type result) {
  if (!oracle::is_float(type)) return value;
  if (variation == Variation::nans) return value > 0.5 ? oracle::kNan : value;
  if (variation == Variation::subnormals)
    return std::ldexp(value, oracle::float_of(type).least_exponent - 2);
  if (variation != Variation::ties || !oracle::is_float(result)) return value;
  // A midpoint of the result's type if this type holds one, else a short value whose sums tie.
  const auto gap = static_cast<double>(oracle::gap_at(value, result));
  return size_of(type) > size_of(result) ? (std::floor(value / gap) + 0.5) * gap
                                         : std::round(value * 4) / 4;
}

std::vector<double> draw(const Slot& slot, size_t position, int64_t count) {
  static const std::vector<double> kNormal = [] {
    std::mt19937_64 random(1);
    std::normal_distribution<double> normal;
    std::vector<double> values(kPeriod + 4096);
    for (double& value : values) value = normal(random);
    return values;
  }();
  const auto first = kNormal.begin() + static_cast<ptrdiff_t>(position * 509);
  std::vector<double> values(first, first + std::min(count, kPeriod));
  const bool unsigned_float = slot.type == Type::e8m0;
  for (double& value : values) {
    if (slot.values == Values::positive || unsigned_float) value = std::abs(value);
    if (slot.values == Values::mask) value = value > 0 ? 1 : 0;
    if (slot.values == Values::minus_one) value = -1;
    if (slot.values == Values::one) value = 1;
    if (slot.values == Values::normal && !oracle::is_float(slot.type)) value *= 40;
  }
  if (slot.values == Values::levels) std::ranges::sort(values);
  return values;
}

Tensor viewed(const Tensor& tensor, Variation variation) {
  const int64_t rows = tensor.shape()[0];
  const int64_t columns = tensor.shape()[1];
  if (variation == Variation::strided) return tensor.slice(1, 0, columns, 2);
  if (variation == Variation::reversed) return tensor.reverse(1);
  if (variation == Variation::broadcast) return tensor.index(0, 0).broadcast(tensor.shape());
  if (variation != Variation::concatenated) return tensor;
  return concatenate(0, {tensor.slice(0, rows / 3, rows), tensor.slice(0, 0, rows / 3)});
}

}  // namespace

bool applies(Variation variation, const Workload& workload) {
  const Slot& first = workload.slots[0];
  if (variation == Variation::broadcast) return first.access == Access::read;
  if (variation == Variation::one_line) return workload.one_line != nullptr;
  return variation < Variation::ties ||
         (oracle::is_float(first.type) && first.access != Access::write);
}

Instance::Instance(const Workload& workload, int64_t elements, Variation variation)
    : workload_(workload),
      variation_(variation),
      shape_(shape_for(workload, elements, variation)),
      graph_(variation == Variation::one_tile     ? Target{.tiles = 1}
             : variation == Variation::many_tiles ? Target::mk2()
                                                  : Target::host()) {
  for (const Slot& slot : workload.slots) {
    const size_t position = tensors_.size();
    const bool transposed = workload.transposed && position == 1;
    Shape shape = slot.shape.value_or(transposed ? Shape{shape_[1], shape_[0]} : shape_);
    if (position == 0 && variation == Variation::strided) shape[1] *= 2;
    int64_t count = 1;
    for (const int64_t extent : shape) count *= extent;

    const int64_t size = size_of(slot.type);
    auto* data = static_cast<std::byte*>(buffers_.emplace_back(allocate((count + 8) * size)).get());
    if (variation == Variation::misaligned) data += (2 * position + 1) * size;
    std::vector<double> values = draw(slot, position, count);
    for (double& value : values) {
      if (!slot.shape) value = varied(value, variation, slot.type, result_slot(workload).type);
    }
    const int64_t period = std::ssize(values);
    cast(values, Array(slot.type, data, {period}));
    for (int64_t at = period; at < count; at += period) {
      std::memcpy(data + at * size, data, std::min(period, count - at) * size);
    }

    const Tensor tensor = graph_.bind(arrays_.emplace_back(slot.type, data, shape));
    tensors_.push_back(transposed      ? tensor.permute({1, 0})
                       : position == 0 ? viewed(tensor, variation)
                                       : tensor);
  }
}

std::string Instance::prepare(CompileOptions options) {
  options.fuse = workload_.fuse;
  call_options() = options;
  by_sign_.clear();
  turn_ = 0;
  for (const double sign : {1, -1}) {
    Program program;
    workload_.append(graph_, program, tensors_, sign);
    by_sign_.emplace_back(graph_, program, options);
    if (std::ranges::count(workload_.slots, Access::update, &Slot::access) == 0) break;
  }
  return check_run();
}

void Instance::run() {
  if (variation_ == Variation::one_line) return workload_.one_line(arrays_);
  by_sign_[turn_].run();
  turn_ = by_sign_.size() - 1 - turn_;
}

int64_t Instance::bytes_per_element() const {
  int64_t bytes = 0;
  for (const Slot& slot : workload_.slots) {
    if (!slot.shape) bytes += size_of(slot.type) * (slot.access == Access::update ? 2 : 1);
  }
  return bytes;
}

// An element-wise result is checked at about 500 places, the last among them.
std::string Instance::check_run() {
  const Tensor& result = tensors_[&result_slot(workload_) - workload_.slots.data()];
  const auto sample = [&](const Tensor& tensor) {
    const Tensor backwards = tensor.broadcast(shape_).flatten().reverse(0);
    return oracle::values_of(backwards.slice(0, 0, elements(), elements() / 500 | 1));
  };
  Reals expected;
  if (workload_.element) {
    std::vector<Reals> slots;
    std::ranges::transform(tensors_, std::back_inserter(slots), sample);
    for (size_t i = 0; i < slots[0].size(); ++i) {
      Reals operands;
      for (const Reals& values : slots) operands.push_back(values[i]);
      expected.push_back(workload_.element(operands));
    }
  } else {
    // Whole periods give the same counts and sums each time.
    const int64_t periods = std::max<int64_t>(elements() / kPeriod, 1);
    expected = workload_.reduction(oracle::values_of(tensors_[0].slice(0, 0, shape_[0] / periods)),
                                   oracle::values_of(tensors_[1]));
    for (Real& value : expected) value = oracle::rounded(value * periods, result.type());
  }

  run();
  const Reals actual = workload_.element ? sample(result) : oracle::values_of(result);
  for (size_t i = 0; i < expected.size(); ++i) {
    if (oracle::same(actual[i], expected[i])) continue;
    if (workload_.stochastic &&
        std::abs(actual[i] - expected[i]) <= oracle::gap_at(expected[i], result.type()))
      continue;
    return fmt::format("wrong result: {} in place of {}", actual[i], expected[i]);
  }
  return {};
}

}  // namespace tilecheck::engine::bench
