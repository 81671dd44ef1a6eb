// Counting and summing.

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/reduce.cpp"
#include <hwy/foreach_target.h>

#include "kernels/loops-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tilecheck::engine::HWY_NAMESPACE {
namespace {

// Keys are made this many at a time, so that they stay in the nearest cache.
constexpr size_t kChunk = 1024;

template <class Code, bool kCloseUp = false, class D>
HWY_INLINE hn::Vec<D> load_keys(D d, const LevelTable& table, const void* x, size_t i) {
  using Key = hn::TFromD<D>;
  const auto lanes = [&](int32_t value)
                         TILECHECK_INLINED { return hn::Set(d, static_cast<Key>(value)); };
  const auto code = load_extended<Code>(d, x, i);
  auto magnitude = hn::And(code, lanes(table.magnitude_mask));
  if constexpr (sizeof(Code) == 1) {
    // A NaN whose code is that of -0 gets a magnitude that sorts it last.
    constexpr int32_t kAboveEveryByte = 256;
    magnitude = hn::IfThenElse(hn::Eq(code, lanes(table.unordered_code)), lanes(kAboveEveryByte),
                               magnitude);
  }
  const auto stays =
      hn::VecFromMask(d, hn::Or(hn::Eq(hn::And(code, lanes(table.sign_mask)), hn::Zero(d)),
                                hn::Gt(magnitude, lanes(table.largest_magnitude))));
  if constexpr (kCloseUp) {
    magnitude =
        hn::Max(hn::Sub(magnitude, lanes(table.unused_magnitudes)), hn::Min(magnitude, lanes(1)));
  }
  return hn::Sub(stays, hn::Xor(magnitude, stays));
}

template <class D>
HWY_INLINE int64_t sum_of_lanes(D d, hn::Vec<D> v) {
  hn::TFromD<D> lanes[kMaxGranule / 2];
  store_at(d, lanes, 0, v);
  hn::TFromD<D> sum = 0;
  for (size_t i = 0; i < hn::Lanes(d); ++i) sum += lanes[i];
  return sum;
}

// Counts the keys below each level, four levels at a time. A bin is the difference of two counts.
template <class Code>
HWY_FLATTEN void count_by_comparing(const Params& params, Output out, const void* x, const void*,
                                    const void*, size_t n) {
  using Key = std::conditional_t<sizeof(Code) == 4, int32_t, int16_t>;
  const Tag<Key> d;
  const LevelTable table = *std::get<const LevelTable*>(params);
  auto* counts = static_cast<uint64_t*>(out.array);
  alignas(kCacheLine) Key keys[2 * kChunk];
  for (size_t start = 0; start < n; start += std::size(keys)) {
    const size_t size = std::min(n - start, std::size(keys));
    size_t padded = 0;
    for (; padded < size; padded += hn::Lanes(d)) {
      store_at(d, keys, padded, load_keys<Code>(d, table, x, start + padded));
    }
    std::fill(keys + size, keys + padded, hwy::LimitsMax<Key>());

    int64_t counted = 0;
    for (int64_t first = 0; first < table.count; first += 4) {
      const auto level = [&](int64_t k) TILECHECK_INLINED {
        return hn::Set(d, static_cast<Key>(table.keys[std::min(first + k, table.count - 1)]));
      };
      const auto level0 = level(0), level1 = level(1), level2 = level(2), level3 = level(3);
      auto below0 = hn::Zero(d), below1 = below0, below2 = below0, below3 = below0;
#pragma GCC unroll 2
      for (size_t i = 0; i < padded; i += hn::Lanes(d)) {
        const auto key = load_at(d, keys, i);
        below0 = hn::Sub(below0, hn::VecFromMask(d, hn::Lt(key, level0)));
        below1 = hn::Sub(below1, hn::VecFromMask(d, hn::Lt(key, level1)));
        below2 = hn::Sub(below2, hn::VecFromMask(d, hn::Lt(key, level2)));
        below3 = hn::Sub(below3, hn::VecFromMask(d, hn::Lt(key, level3)));
      }
      const int64_t below[] = {sum_of_lanes(d, below0), sum_of_lanes(d, below1),
                               sum_of_lanes(d, below2), sum_of_lanes(d, below3)};
      for (int64_t bin = first; bin < std::min(first + 4, table.count); ++bin) {
        counts[bin * kCountsPerBin] += below[bin - first] - counted;
        counted = below[bin - first];
      }
    }
    counts[table.count * kCountsPerBin] += size - counted;
  }
}

HWY_NOINLINE uint32_t search(const LevelTable& table, uint32_t distance) {
  const auto key = static_cast<int32_t>(distance + table.lowest);
  const int32_t* first = table.keys;
  for (int64_t left = table.count; left > 1; left -= left / 2) {
    first += first[left / 2 - 1] <= key ? left / 2 : 0;
  }
  return first - table.keys + (*first <= key ? 1 : 0);
}

template <class Code>
HWY_FLATTEN void count_by_searching(const Params& params, Output out, const void* x, const void*,
                                    const void*, size_t n) {
  const Tag<uint32_t> du;
  const LevelTable* shared_table = std::get<const LevelTable*>(params);
  // The copy stays in registers only for as long as its address is not taken.
  const LevelTable table = *shared_table;
  auto* counts = static_cast<uint64_t*>(out.array);
  alignas(kCacheLine) uint32_t distances[kChunk];
  const auto bin_of = [&](size_t i) -> size_t {
    const uint32_t distance = distances[i];
    const uint32_t bin = (distance + table.buckets[distance >> table.shift]) >> table.shift;
    return HWY_LIKELY(bin <= table.count) ? bin : search(*shared_table, distance);
  };
  for (size_t start = 0; start < n; start += kChunk) {
    const size_t size = std::min(n - start, kChunk);
    for (size_t i = 0; i < size; i += hn::Lanes(kInts)) {
      if (out.far) __builtin_prefetch(static_cast<const Code*>(x) + start + i + kChunk);
      const Ints key = hn::Clamp(load_keys<Code, true>(kInts, table, x, start + i),
                                 ints(table.lowest), ints(table.highest));
      store_at(du, distances, i,
               hn::Sub(hn::BitCast(du, key), hn::BitCast(du, ints(table.lowest))));
    }
    // Where a load must wait for the address of every earlier store, this waits once for a batch.
    constexpr size_t kBatch = 8;
    size_t i = 0;
    for (; i + kBatch <= size; i += kBatch) {
      size_t bins[kBatch];
#pragma GCC unroll 8
      for (size_t k = 0; k < kBatch; ++k) bins[k] = bin_of(i + k);
#pragma GCC unroll 8
      for (size_t k = 0; k < kBatch; ++k) ++counts[bins[k] * kCountsPerBin + k % kCountsPerBin];
    }
    for (; i < size; ++i) ++counts[bin_of(i) * kCountsPerBin];
  }
}

void accumulate(double* sums, const float* values, size_t n) {
  size_t i = 0;
#pragma GCC unroll 4
  for (; i + hn::Lanes(kDoubles) <= n; i += hn::Lanes(kDoubles)) {
    store_at(kDoubles, sums, i, hn::Add(load_at(kDoubles, sums, i), load_widened(values, i)));
  }
  for (; i < n; ++i) sums[i] += values[i];
}

template <class... Code>
void install_counting(Kernels& kernels) {
  ((kernels.count_by_comparing[sizeof(Code)] = count_by_comparing<Code>), ...);
  ((kernels.count_by_searching[sizeof(Code)] = count_by_searching<Code>), ...);
}

}  // namespace

void install_reductions(Kernels& kernels) {
  install_counting<uint8_t, uint16_t, uint32_t>(kernels);
  kernels.accumulate = accumulate;
}

}  // namespace tilecheck::engine::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
