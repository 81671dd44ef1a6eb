#include <fmt/format.h>

#include <algorithm>

#include "reference/numbers/number_text.h"
#include "reference/ops/definitions.h"
#include "reference/programs/stretch.h"

namespace tilecheck::reference::ops {
namespace {

/// The count at which adding 1 in a float type changes nothing.
int64_t last_count_in(Type type) { return int64_t{2} << format_of(type).fraction_bits; }

constexpr auto kNanBins = std::to_array<PolicyValue>({{"last", "NaN is counted in the last bin"},
                                                      {"first", "NaN is counted in the first bin"},
                                                      {"dropped", "NaN is not counted"}});
constexpr auto kOnLevels =
    std::to_array<PolicyValue>({{"up", "a value on a level goes in the bin above"},
                                {"down", "a value on a level goes in the bin below"}});

constexpr Policy kCounter{
    .name = "counter",
    .matters =
        [](Departure d, const Cell&) {
          return is_among(d, {Precision::f32, Precision::f16, Precision::bf16});
        },
    .phrase = [](const Wording& wording) -> std::string {
      const std::optional<Type> type = wording.route().last;
      return type ? fmt::format("counts stop at {}", last_count_in(*type)) : "counts are exact";
    }};
constexpr Policy kHistogramNan{.name = "histogram_nan", .values = kNanBins};
constexpr Policy kOnLevel{.name = "on_level", .values = kOnLevels};

void validate_histogram(const Operands& operands) {
  const Type x = operands.type("x");
  const Type out = operands.type("out");
  operands.require(is_float(x) && x != Type::f64, "histogram.type", "x", "a float other than f64");
  operands.require_same_type("histogram.type", {"levels"}, "x");
  operands.require(out == Type::u32 || out == Type::u64 || out == Type::f32, "histogram.type",
                   "out", "u32, u64 or f32");
  operands.require(operands.shape("levels").size() == 1, "histogram.shape", "levels", "a vector");
  operands.require(operands.shape("out") == Shape{operands.size("levels") + 1}, "histogram.shape",
                   "out", "a vector with one element more than levels");
}

std::vector<Real> ordered_levels(const Array& array, Arithmetic& m) {
  std::vector<Real> levels;
  for (int64_t i = 0; i < array.size(); ++i) {
    if (array.value(i).is_nan() || (i > 0 && array.value(i) < array.value(i - 1))) {
      throw Refusal("histogram.order", "levels", "levels that never decrease, and no NaN",
                    fmt::format("{} at index {}", number_text(array.value(i)), i));
    }
    levels.push_back(m.read(array, i));
  }
  return levels;
}

/// The bin of a value; one past the last if it is not counted.
size_t bin_of(const Real& v, const std::vector<Real>& levels, const Arithmetic& m) {
  if (v.is_nan()) {
    if (m.does(kHistogramNan["first"])) return 0;
    return levels.size() + (m.does(kHistogramNan["dropped"]) ? 1 : 0);
  }
  const auto bin = m.does(kOnLevel["down"]) ? std::lower_bound(levels.begin(), levels.end(), v)
                                            : std::upper_bound(levels.begin(), levels.end(), v);
  return bin - levels.begin();
}

std::vector<int64_t> count(const Call& call, Arithmetic& m) {
  const Array& x = call.input("x");
  const std::vector<Real> levels = ordered_levels(call.input("levels"), m);
  const bool absolute = call.step.flag("absolute");
  std::vector<int64_t> counts(levels.size() + 2);
  const Shape& full = call.full_shape("x");
  const bool stretched = full != x.shape;
  // Runs of one code are binned once, which keeps very long fills cheap.
  for (int64_t begin = 0, end = 0, size = x.size(); begin < size; begin = end) {
    int64_t run = 0;
    for (; end < size && x.get(end) == x.get(begin); ++end)
      run += stretched ? repeats_of(end, x.shape, full) : 1;
    const Real v = m.read(x, begin);
    counts[bin_of(absolute ? abs(v) : v, levels, m)] += run;
  }
  counts.pop_back();
  if (const auto counter = m.type_at(kCounter)) {
    for (int64_t& n : counts) n = std::min(n, last_count_in(*counter));
  }
  return counts;
}

Element bind_histogram(const Call& call, Arithmetic& m) {
  std::vector<Bits> codes;
  for (const int64_t n : count(call, m)) {
    Real total = Real::of(n);
    if (call.step.flag("accumulate")) total = total + call.input("out").value(std::ssize(codes));
    const std::optional<Bits> code = is_float(call.out().type)
                                         ? to_float(total, call.out()).bits
                                         : exact_integer(total, call.out().type);
    if (!code) {
      throw Refusal("histogram.count", "out",
                    fmt::format("counts that fit {}", name_of(call.out().type)),
                    fmt::format("{} in bin {}", number_text(total), codes.size()));
    }
    codes.push_back(*code);
  }
  return [codes = std::move(codes)](int64_t bin) { return codes[bin]; };
}

bool counts_add_up(const Call& call, const Array& counts) {
  Real missing = Real::of(call.input("x").size());
  for (int64_t bin = 0; bin < counts.size(); ++bin) missing = missing - counts.value(bin);
  return call.step.flag("accumulate") || missing.is_zero();
}

}  // namespace

Definitions define_histogram() {
  const Parameter levels{
      .name = "levels", .role = Role::whole, .axes = {"bin"}, .can_stretch = false};
  const Parameter out{
      .name = "out", .role = Role::updated, .axes = {"bin"}, .read_if = "accumulate"};
  return {{.name = "histogram",
           .parameters = {{"x", Role::whole},
                          levels,
                          out,
                          {"absolute", Role::flag, true, false},
                          {"accumulate", Role::flag, true, false}},
           .typed = {"x", "out"},
           .combinations = pairs(types_where([](Type t) { return is_float(t) && t != Type::f64; }),
                                 {Type::u32, Type::u64, Type::f32}),
           .policies = {&kCounter, &kFlushInputs, &kHistogramNan, &kOnLevel},
           .bind = bind_histogram,
           .validate = validate_histogram,
           .rules = {"histogram.type", "histogram.shape", "histogram.order", "histogram.count"},
           .share_metadata = {"x", "levels"},
           .counts_add_up = counts_add_up,
           .counts_repeats = true}};
}

}  // namespace tilecheck::reference::ops
