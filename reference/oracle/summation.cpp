#include "reference/oracle/summation.h"

#include <algorithm>
#include <climits>

#include "reference/programs/stretch.h"

namespace tilecheck::reference {
namespace {

/// What bounds every partial sum, whatever the order.
struct Totals {
  Real sum;
  Real above;  // Of the positive finite terms.
  Real below;  // Of the magnitudes of the negative ones.
  int64_t non_zero = 0;
  int quantum = INT_MAX;  // Every finite term is a multiple of 2^quantum.
};

template <typename Visit>
void for_each_total(const Addends& addends, const Visit& visit) {
  const bool stretched = addends.full != addends.core;
  for (int64_t k = 0; k < std::ssize(addends.terms); ++k) {
    const int64_t repeats = stretched ? repeats_of(k, addends.core, addends.full) : 1;
    const Real& term = addends.terms[k];
    visit(term, repeats, stretched ? term * Real::of(repeats) : term);
  }
}

Real exact_sum(const Addends& addends) {
  Real sum = Real::zero(!addends.terms.empty());
  for_each_total(addends, [&](const Real&, int64_t, const Real& total) { sum = sum + total; });
  return sum;
}

Totals totals_of(const Addends& addends) {
  Totals totals{exact_sum(addends)};
  for_each_total(addends, [&](const Real& term, int64_t repeats, const Real& total) {
    if (!term.is_finite() || term.is_zero()) return;
    Real& side = term.negative ? totals.below : totals.above;
    side = side + abs(total);
    totals.non_zero += repeats;
    totals.quantum = std::min(totals.quantum, term.exponent + term.significand.trailing_zeros());
  });
  return totals;
}

Real largest_in(Type type) { return decode(format_of(type).largest_code(), {type}); }

/// Whether the accumulator holds every partial sum, so that all orders give the exact answer.
bool is_exact_in_every_order(const Totals& totals, Type accumulator, bool flushes) {
  if (totals.non_zero == 0) return true;
  const Format& format = format_of(accumulator);
  const Real reach = std::max(totals.above, totals.below);
  return totals.quantum >= format.min_exponent() - (flushes ? 0 : format.fraction_bits) &&
         !(Real::power_of_two(totals.quantum + format.fraction_bits + 1) < reach) &&
         !(largest_in(accumulator) < reach);
}

/// Each addition of a term other than zero is off by at most one unit in the last place of the sum
/// of magnitudes, or by a flushed subnormal.
void allow_any_order(const Totals& totals, Type accumulator, bool flushes, Latitude& latitude) {
  const Format& format = format_of(accumulator);
  Real each = (totals.above + totals.below) * Real::power_of_two(-format.fraction_bits);
  if (flushes) each = each + Real::power_of_two(format.min_exponent());
  const Real error = Real::of(std::max<int64_t>(totals.non_zero - 1, 1)) * each;
  const bool overflows_up = largest_in(accumulator) < totals.above + error;
  const bool overflows_down = largest_in(accumulator) < totals.below + error;

  // Terms of one sign never give a sum of the other.
  Real low = totals.below.is_zero() ? std::max(totals.sum - error, Real()) : totals.sum - error;
  Real high = totals.above.is_zero() ? std::min(totals.sum + error, Real()) : totals.sum + error;
  const bool reaches_up = overflows_up && !totals.above.is_zero();
  const bool reaches_down = overflows_down && !totals.below.is_zero();
  if (totals.sum.is_finite()) {
    if (reaches_up) high = Real::infinity();
    if (reaches_down) low = Real::infinity(true);
    latitude.interval = {low, high};
    latitude.nan = reaches_up && reaches_down;
  } else {
    latitude.nan = totals.sum.negative ? reaches_up : reaches_down;
  }
}

/// Adds in index order along one axis. Once a whole period leaves the sum as it was, so will the
/// periods after it.
Real add_in_turn(const Addends& addends, size_t axis, int64_t first, Real sum, Arithmetic& m) {
  if (axis == addends.core.size()) return m.at(kRunningSum, sum + addends.terms[first]);
  const int64_t period = addends.core[axis];
  Real at_start = sum;
  for (int64_t i = 0, left = addends.full[axis]; left > 0; --left) {
    sum = add_in_turn(addends, axis + 1, first * period + i, std::move(sum), m);
    if (++i < period) continue;
    i = 0;
    if (!(sum < at_start) && !(at_start < sum)) left = (left - 1) % period + 1;
    at_start = sum;
  }
  return sum;
}

}  // namespace

Bounded sum_of(const Addends& addends, Arithmetic& m) {
  const std::optional<Type> rounded_to = m.type_at(kRunningSum);
  const bool any_order = m.does(kSumOrder["any"]);
  if (!any_order && !rounded_to && !m.is_lenient()) return {exact_sum(addends)};

  const Totals totals = totals_of(addends);
  const Type accumulator = rounded_to.value_or(Type::f32);
  const bool flushes = m.model().as<Flush>(kFlushResults) != Flush::none;
  Bounded sum{totals.sum};
  if (is_exact_in_every_order(totals, accumulator, flushes)) {
    sum.allowed.is_settled = true;
  } else if (any_order && !totals.sum.is_nan()) {
    allow_any_order(totals, accumulator, flushes, sum.allowed);
  } else if (!any_order && rounded_to) {
    sum.value = add_in_turn(addends, 0, 0, Real::zero(true), m);
  }
  return sum;
}

}  // namespace tilecheck::reference
