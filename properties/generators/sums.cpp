#include "properties/generators/sums.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>

#include "reference/programs/stretch.h"

namespace tilecheck::properties {

using namespace reference;

namespace {

// The whole numbers that f32 holds, and bf16, which has the fewest bits of the accumulators.
constexpr int64_t kWholeInF32 = 1 << 24;
constexpr int64_t kWholeInBf16 = 256;
constexpr int64_t kLargestTerm = 3;

// A sum of wide terms has this many in its core, and is the hardest to round of so many tries.
constexpr int64_t kWideTerms = 6;
constexpr int kTriesAtAMidpoint = 8;
// In units of this power of two, 2^24 is within the range of f16.
constexpr int kUnitOfWideTerms = -9;

constexpr int64_t kManySums = 8;

/// One sum's terms, as a core that occurs `repeats` times and whose term `last` ends the whole.
struct Outline {
  int64_t length;
  int64_t repeats;
  int64_t last;
  Shape core;
  Shape full;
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

int bits_in(int64_t n) {
  return static_cast<int>(std::bit_width(static_cast<uint64_t>(std::abs(n))));
}

/// How far a whole number is from a midpoint of a type with so many bits, in its last places.
double distance_from_a_midpoint(int64_t n, int precision) {
  const double places = std::ldexp(static_cast<double>(std::abs(n)), precision - bits_in(n));
  return std::abs(places - std::floor(places) - 0.5);
}

/// A few terms with as many bits as their type has and f32 can add exactly. Both ends have one.
/// The total is near a midpoint of that type, where any rounding on the way is likeliest to show.
std::vector<int64_t> wide_terms(const Outline& sum, int precision, Prng& prng) {
  const int room = std::max(bits_in(kWholeInF32 / (sum.repeats * kWideTerms)) - 1, 1);
  const int bits = std::min(precision, room);
  std::map<int64_t, int64_t> best;
  double least = 1;
  for (int attempt = 0; attempt < kTriesAtAMidpoint; ++attempt) {
    std::map<int64_t, int64_t> placed;
    for (int64_t k = 0; k < kWideTerms; ++k) {
      const int64_t at = k == 0 ? 0 : k == 1 ? sum.last : prng.below(sum.length);
      int64_t term = prng.below(int64_t{1} << bits) | int64_t{1} << (bits - 1) | 1;
      term <<= at == sum.last ? room - bits : prng.below(room - bits + 1);
      placed[at] = prng.below(2) == 0 ? term : -term;
    }
    int64_t total = 0;
    for (const auto& [at, term] : placed) total += term * repeats_of(at, sum.core, sum.full);
    const double distance = distance_from_a_midpoint(total, precision);
    if (distance >= least) continue;
    least = distance;
    best = std::move(placed);
  }
  std::vector<int64_t> terms(sum.length);
  for (const auto& [at, term] : best) terms[at] = term;
  return terms;
}

/// The row-major index of a sum's term.
int64_t index_of(const Shape& shape, size_t kept_axis, int64_t inner, int64_t kept, int64_t term) {
  return (term / inner * shape[kept_axis] + kept) * inner + term % inner;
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
    sum.length *= shape[axis];
    sum.repeats *= (full[axis] - 1) / shape[axis] + 1;
    sum.last = sum.last * shape[axis] + (full[axis] - 1) % shape[axis];
    sum.core.push_back(shape[axis]);
    sum.full.push_back(full[axis]);
  }
  const int64_t inner = row_major_strides(shape)[kept_axis];
  const int64_t wide_parity = prng.below(2);
  for (int64_t kept = 0; kept < shape[kept_axis]; ++kept) {
    const bool wide = full != shape && kept % 2 == wide_parity;
    const Real unit = Real::power_of_two(wide                 ? kUnitOfWideTerms
                                         : prng.below(2) == 0 ? 0
                                                              : -static_cast<int>(prng.below(8)));
    const std::vector<int64_t> terms =
        wide ? wide_terms(sum, encoding.format().fraction_bits + 1, prng) : draw_terms(sum, prng);
    for (int64_t k = 0; k < sum.length; ++k) {
      result.set(index_of(shape, kept_axis, inner, kept, k),
                 to_float(Real::of(terms[k]) * unit, encoding).bits);
    }
  }
  return result;
}

void add_special_terms(Array& terms, size_t kept_axis, Prng& prng) {
  const int64_t sums = terms.shape[kept_axis];
  if (terms.size() == 0 || sums < 2 || (sums < kManySums && prng.below(2) == 0)) return;
  const int64_t inner = row_major_strides(terms.shape)[kept_axis];
  const int64_t first = prng.below(sums);
  const auto put = [&](int64_t kept, const Real& value) {
    const int64_t term = prng.below(terms.size() / sums);
    terms.set(index_of(terms.shape, kept_axis, inner, kept, term),
              to_float(value, terms.encoding).bits);
  };
  put(first, Real::nan());
  if (sums > 2) put((first + 1) % sums, Real::infinity(prng.below(2) == 0));
}

}  // namespace tilecheck::properties
