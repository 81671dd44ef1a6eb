// The kernels of one instruction set, as a table. No other header of this folder leaves it.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "graph/storage.h"
#include "kernels/params.h"
#include "tilecheck/engine/types.h"

namespace tilecheck::engine {

// Where a kernel writes, and how. The flags are hints, which change only speed.
struct Output {
  void* array = nullptr;
  bool far = false;         // The inputs come from beyond the cache.
  bool past_cache = false;  // The array starts a cache line, and will not be read soon.
  // Other kernels run between its calls. If not, one that does next to nothing with f32s is quicker
  // left to the processor's own prefetching.
  bool fused = false;
  // For a kernel that allows it: y holds just this many elements, in whole granules, and they
  // repeat.
  uint32_t y_period = 0;
};

// Makes n elements of out from those of x, y and z. It may read and write up to the next multiple
// of Kernels::granule, so it has no tail loop. An input with out's element size may be out itself.
// It starts and ends in the default floating-point mode.
using Kernel = void (*)(const Params& params, Output out, const void* x, const void* y,
                        const void* z, size_t n);

// A granule is four vectors of f32, and vectors are capped at 512 bits.
inline constexpr int kMaxGranule = 64;
// How far ahead a loop prefetches: enough to hide a read from memory, and little enough that the
// lines stay in the nearest cache until they are used.
inline constexpr size_t kPrefetchBytes = 1536;

inline constexpr Type kSignedByteFloats[] = {
    Type::e5m2, Type::e4m3fn, Type::e4m3fnuz, Type::e5m2fnuz, Type::e2m1, Type::e2m3, Type::e3m2};

template <class T>
struct ByType {
  T& operator[](Type type) { return entries[static_cast<size_t>(type)]; }
  const T& operator[](Type type) const { return entries[static_cast<size_t>(type)]; }
  std::array<T, kTypeCount> entries = {};
};

// Indexed by an element size of 1, 2, 4 or 8.
template <class T>
using BySize = std::array<T, 9>;

enum class Arithmetic : uint8_t { add, subtract, multiply, divide };
inline constexpr size_t kArithmeticCount = 4;

// Rows and columns of elements, with strides in bytes.
struct StridedGrid {
  std::byte* data;
  int64_t row_stride;
  int64_t column_stride;
};

// A histogram's levels as keys: integers in the order of the values, with NaN above them all.
struct LevelTable {
  // How to make the key of a code.
  int32_t magnitude_mask;
  int32_t sign_mask;          // 0 to take magnitudes.
  int32_t largest_magnitude;  // That is not NaN.
  int32_t unordered_code;     // A NaN that has no magnitude above that one, or kNoCode.
  // Taken off each magnitude, though one above zero stays so. No level but zero lies that low, and
  // the keys' range is then far narrower.
  int32_t unused_magnitudes = 0;

  const int32_t* keys;
  int64_t count;

  // A key is held to [lowest, highest], and then its distance from lowest is d. Its bin is
  // (d + buckets[d >> shift]) >> shift, in 32 bits, unless that is above count. A bucket that
  // holds several levels gives such a bin, and the keys must be searched.
  int32_t lowest;
  int32_t highest;
  int shift;
  const uint32_t* buckets;
};

// Below this magnitude, an epsilon can neither overflow a sum in f32 nor bring a square that has
// overflowed f32 back into the range of a 16-bit type.
inline constexpr double kDirectEpsilonLimit = 0x1p100;

// These take a VarianceConversion. Each result rounds to its output as the exact one would.
struct VarianceKernels {
  Kernel in_f64 = nullptr;  // Of f32 values.
  // As [x][out], under Overflow::ieee, for an epsilon below kDirectEpsilonLimit in magnitude.
  ByType<ByType<Kernel>> direct;
};

// A histogram is counted this many times over, so that a run of equal values does not stall.
inline constexpr int kCountsPerBin = 4;

// "To odd" means truncated, with the last bit set if that lost anything. A value so rounded, with
// two bits to spare, rounds again as the exact one would. A null entry means no such kernel.
struct Kernels {
  std::string name;
  int64_t granule = 0;

  // [from][to], with CastCodecs.
  ByType<ByType<Kernel>> convert;
  ByType<ByType<Kernel>> convert_ieee;    // Faster, for Overflow::ieee only.
  ByType<ByType<Kernel>> convert_to_odd;  // f64 to f32, and 64-bit integers to f64.
  // Moves f64 x at random to a neighbour, with StochasticRounding. y holds u64 indices.
  Kernel round_stochastically = nullptr;
  // Whether |y - x| < |x| * RelativeTolerance, for f32. The tolerance is 0, or from 2^-60 to 2.
  Kernel within_tolerance = nullptr;

  // Floats follow Overflow::ieee. Those narrower than f64 allow Output::y_period.
  std::array<ByType<Kernel>, kArithmeticCount> arithmetic;
  ByType<Kernel> clamp;        // x, lo, hi.
  ByType<Kernel> clamp_fixed;  // With ClampCodes.
  BySize<Kernel> select = {};  // x, y, condition.
  BySize<Kernel> copy = {};
  BySize<Kernel> fill = {};  // With FillCode.

  // These take FloatScales.
  Kernel scaled_sum_to_odd = nullptr;  // In f64, of f32 values.
  // Under Overflow::ieee. The terms in x must have an exact sum in f64. For a 16-bit type
  // each scale must be zero or a normal f32.
  ByType<Kernel> scaled_sum;
  // x + b * y, as [x][y], under Overflow::ieee.
  ByType<ByType<Kernel>> add_scaled;
  Kernel add_scaled_f32_to_odd = nullptr;
  Kernel scale_f16 = nullptr;  // b * x, under Overflow::ieee.
  // With IntegerScales.
  BySize<Kernel> scaled_sum_wrapping = {};

  VarianceKernels to_inv_std_dev;
  VarianceKernels to_variance;

  // These add exactly n elements of x to the u64 counts in out, which has kCountsPerBin for each
  // bin. They take a pointer to a LevelTable.
  BySize<Kernel> count_by_comparing = {};
  BySize<Kernel> count_by_searching = {};
  // Adds exactly n values to their sums.
  void (*accumulate)(double* sums, const float* values, size_t n) = nullptr;

  // Copies between grids that do not overlap. It has ways for broadcast, reversed and transposed
  // ones.
  BySize<void (*)(StridedGrid to, StridedGrid from, int64_t rows, int64_t columns)> copy_grid = {};
  // A thread that has written past the cache calls this before another reads the result.
  void (*end_streaming)() = nullptr;
};

// An empty name means the best. Throws BuildError for one that this machine cannot run.
const Kernels& kernels_for(std::string_view instruction_set);

}  // namespace tilecheck::engine
