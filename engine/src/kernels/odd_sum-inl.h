// Sums of f64 values, rounded to odd. They need the default rounding mode and no fused
// multiply-add. It is included once for each target.
#if defined(TILECHECK_ODD_SUM_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TILECHECK_ODD_SUM_INL_H
#undef TILECHECK_ODD_SUM_INL_H
#else
#define TILECHECK_ODD_SUM_INL_H
#endif

#include "kernels/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tilecheck::engine::HWY_NAMESPACE {

// Knuth's TwoSum: what sum, which is p + q rounded, left out. NaN if the sum is not finite.
template <class V>
HWY_INLINE V sum_error(V p, V q, V sum) {
  const V q_part = hn::Sub(sum, p);
  return hn::Add(hn::Sub(p, hn::Sub(sum, q_part)), hn::Sub(q, q_part));
}

HWY_INLINE auto is_nonzero_number(Doubles v) { return hn::Gt(hn::Abs(v), doubles(0)); }

HWY_INLINE Doubles add_to_odd(Doubles p, Doubles q) {
  const Doubles sum = hn::Add(p, q);
  const Doubles error = sum_error(p, q, sum);
  const Longs truncated =
      hn::Add(bits_of(sum), hn::BroadcastSignBit(hn::Xor(bits_of(sum), bits_of(error))));
  return hn::IfThenElse(is_nonzero_number(error), as_doubles(hn::Or(truncated, longs(1))), sum);
}

// Boldo and Melquiond's sum of three: the two errors are so far below the last place of the sum
// that rounding their own sum to odd cannot show.
HWY_INLINE Doubles add_to_odd(Doubles p, Doubles q, Doubles r) {
  const Doubles partial = hn::Add(p, q);
  const Doubles sum = hn::Add(partial, r);
  const Doubles error = add_to_odd(sum_error(p, q, partial), sum_error(partial, r, sum));
  return hn::IfThenElse(is_nonzero_number(error), add_to_odd(sum, error), sum);
}

}  // namespace tilecheck::engine::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
