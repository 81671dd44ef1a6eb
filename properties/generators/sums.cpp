#include "properties/generators/sums.h"

#include <algorithm>

namespace tilecheck::properties {
namespace {

// The whole numbers that f32 holds, and bf16, which has the fewest bits of the accumulators.
constexpr int64_t kWholeInF32 = 1 << 24;
constexpr int64_t kWholeInBf16 = 256;
constexpr int64_t kLargestTerm = 3;

/// One sum's terms, as a core that occurs `repeats` times and whose term `last` ends the whole.
struct Outline {
  int64_t length;
  int64_t repeats;
  int64_t last;
};

/// No term is zero, yet the running total stays near it, and a repeated core adds up to nothing.
std::vector<int64_t> balanced(const Outline& sum, Prng& prng) {
  std::vector<int64_t> terms(sum.length);
  int64_t total = 0;
  for (int64_t& term : terms) {
    const bool negative = std::abs(total) > kLargestTerm ? total > 0 : prng.below(2) == 0;
    term = (1 + prng.below(kLargestTerm)) * (negative ? -1 : 1);
    total += term;
  }
  if (sum.repeats > 1) terms[(sum.last + 1) % sum.length] -= total;
  return terms;
}

/// So few ones, of one sign, that any accumulator can count them. Both ends have one.
std::vector<int64_t> few_ones(const Outline& sum, Prng& prng) {
  std::vector<int64_t> terms(sum.length);
  const int64_t one = prng.below(4) == 0 ? -1 : 1;
  const int64_t most = kWholeInBf16 / sum.repeats;
  terms[sum.last] = one;
  if (most > 1) terms[0] = one;
  for (int64_t left = most > 2 ? prng.below(most - 2) : 0; left > 0; --left)
    terms[prng.below(sum.length)] = one;
  return terms;
}

/// Small terms between two that cancel, which an accumulator of under 15 bits loses.
std::vector<int64_t> behind_a_large_term(const Outline& sum, Prng& prng) {
  std::vector<int64_t> terms = balanced(sum, prng);
  terms.front() = 1 << 14;
  terms.back() = -terms.front();
  return terms;
}

std::vector<int64_t> draw_terms(const Outline& sum, Prng& prng) {
  const bool dense_is_exact = sum.length * sum.repeats * kLargestTerm <= kWholeInF32;
  const int64_t kind = prng.below(sum.repeats > 1 ? 4 : 6);
  if (kind == 5) return behind_a_large_term(sum, prng);
  if (kind == 4 && sum.length <= kWholeInF32) return std::vector<int64_t>(sum.length, 1);
  return kind < 2 && dense_is_exact ? balanced(sum, prng) : few_ones(sum, prng);
}

}  // namespace

Array countable_terms(Encoding encoding, const Shape& shape, const Shape& full, size_t kept_axis,
                      Prng& prng) {
  Array result = Array::zeros(encoding, shape);
  if (result.size() == 0) return result;
  Outline sum{1, 1, 0};
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (axis == kept_axis) continue;
    sum = {sum.length * shape[axis], sum.repeats * ((full[axis] - 1) / shape[axis] + 1),
           sum.last * shape[axis] + (full[axis] - 1) % shape[axis]};
  }
  const int64_t inner = row_major_strides(shape)[kept_axis];
  for (int64_t kept = 0; kept < shape[kept_axis]; ++kept) {
    const Real unit = Real::power_of_two(prng.below(2) == 0 ? 0 : -static_cast<int>(prng.below(8)));
    const std::vector<int64_t> terms = draw_terms(sum, prng);
    for (int64_t k = 0; k < sum.length; ++k) {
      result.set((k / inner * shape[kept_axis] + kept) * inner + k % inner,
                 to_float(Real::of(terms[k]) * unit, encoding).bits);
    }
  }
  return result;
}

}  // namespace tilecheck::properties
