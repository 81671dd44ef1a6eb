// The loops over granules that kernels share. It is included once for each target.
#if defined(TILECHECK_LOOPS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TILECHECK_LOOPS_INL_H
#undef TILECHECK_LOOPS_INL_H
#else
#define TILECHECK_LOOPS_INL_H
#endif

#include "kernels/readers_and_writers-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tilecheck::engine::HWY_NAMESPACE {

// An input to prefetch. A loop that computes much would otherwise leave memory idle meanwhile.
template <class Reader>
struct Ahead {
  HWY_INLINE void fetch(size_t i) const {
    constexpr size_t kSize = sizeof(typename Reader::Code);
    const char* start = static_cast<const char*>(array) + i * kSize + kPrefetchBytes;
    for (size_t at = 0; at < granule() * kSize; at += kCacheLine) __builtin_prefetch(start + at);
  }

  const void* array;
};

// Calls body(output, i) for the first element of each granule.
template <class Body, class... Inputs>
HWY_INLINE void for_each_granule(Output out, size_t n, Body body, Inputs... inputs) {
  if (!out.far) {
    for (size_t i = 0; i < n; i += granule()) body(Output{out.array}, i);
    return;
  }
  for (size_t i = 0; i < n; i += granule()) {
    (inputs.fetch(i), ...);
    body(out, i);
  }
}

// Calls body(output, i, v0 ... v3), where vk is begin(i, k). That is worked out a granule early,
// for work whose chain of dependent steps is longer than the processor looks ahead.
template <class Begin, class Body, class... Inputs>
HWY_INLINE void for_each_granule_in_two_stages(Output out, size_t n, Begin begin, Body body,
                                               Inputs... inputs) {
  if (n == 0) return;
  Floats v0 = begin(0, 0), v1 = begin(0, 1), v2 = begin(0, 2), v3 = begin(0, 3);
  const size_t last = (n - 1) & -granule();
  const auto both = [&](Output to, size_t i) TILECHECK_INLINED {
    const Floats w0 = v0, w1 = v1, w2 = v2, w3 = v3;
    const size_t next = HWY_MIN(i + granule(), last);
    v0 = begin(next, 0), v1 = begin(next, 1), v2 = begin(next, 2), v3 = begin(next, 3);
    body(to, i, w0, w1, w2, w3);
  };
  for_each_granule(out, n, both, inputs...);
}

// Stores formula(i, k) for each vector k of the granule at i.
template <class Writer, class Formula>
HWY_INLINE void store_granule(const Writer& writer, Output out, size_t i, Formula formula) {
  // In order of address, which the arguments of a call are not.
  const Floats v0 = formula(i, 0), v1 = formula(i, 1), v2 = formula(i, 2), v3 = formula(i, 3);
  writer.store(out, i, v0, v1, v2, v3);
}

template <class Writer, class Formula, class... Inputs>
HWY_INLINE void transform(const Writer& writer, Output out, size_t n, Formula formula,
                          Inputs... inputs) {
  for_each_granule(
      out, n, [&](Output to, size_t i) TILECHECK_INLINED { store_granule(writer, to, i, formula); },
      inputs...);
}

// Estimates are quick but leave a few results in doubt. A Formula has these members:
//
//   Floats seed(i, k)                          The first steps of an estimate.
//   Floats estimate(i, k, seed, Ints& doubt)   Stores as the exact result would, in the lanes
//                                              where it leaves `doubt` zero.
//   Floats exact(i, k)                         Does so in every lane.
template <class Writer, class Formula>
HWY_NOINLINE HWY_FLATTEN void store_doubtful_granule(Formula formula, Output out, size_t i) {
  float results[kMaxGranule];
  for (size_t k = 0; k < 4; ++k) {
    Ints doubt = ints(0);
    const Floats estimate = formula.estimate(i, k, formula.seed(i, k), doubt);
    store_at(kFloats, results, start_of(0, k), any_bit(doubt) ? formula.exact(i, k) : estimate);
  }
  store_granule(Writer(), out, i,
                [&](size_t, size_t k) TILECHECK_INLINED { return F32::load(results, 0, k); });
}

template <class Writer, class Formula, class... Inputs>
HWY_INLINE void transform_by_estimates(Output out, size_t n, const Formula& formula,
                                       Inputs... inputs) {
  const auto seed = [&](size_t i, size_t k) TILECHECK_INLINED { return formula.seed(i, k); };
  const auto body = [&](Output to, size_t i, Floats s0, Floats s1, Floats s2,
                        Floats s3) TILECHECK_INLINED {
    Ints doubt = ints(0);
    const Floats v0 = formula.estimate(i, 0, s0, doubt), v1 = formula.estimate(i, 1, s1, doubt);
    const Floats v2 = formula.estimate(i, 2, s2, doubt), v3 = formula.estimate(i, 3, s3, doubt);
    if (HWY_UNLIKELY(any_bit(doubt))) return store_doubtful_granule<Writer>(formula, to, i);
    Writer::store(to, i, v0, v1, v2, v3);
  };
  for_each_granule_in_two_stages(out, n, seed, body, inputs...);
}

}  // namespace tilecheck::engine::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
