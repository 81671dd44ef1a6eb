// Moving elements without looking at them.

#include <hwy/cache_control.h>

#include <algorithm>
#include <bit>
#include <cstring>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/move.cpp"
#include <hwy/foreach_target.h>

#include "kernels/loops-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tilecheck::engine::HWY_NAMESPACE {
namespace {

template <class T>
void copy(const Params&, Output out, const void* x, const void*, const void*, size_t n) {
  const Tag<T> d;
#pragma GCC unroll 4
  for (size_t i = 0; i < n; i += hn::Lanes(d)) store_at(d, out, i, load_at(d, x, i));
}

template <class T>
void fill(const Params& params, Output out, const void*, const void*, const void*, size_t n) {
  const Tag<T> d;
  const auto value = hn::Set(d, static_cast<T>(std::get<FillCode>(params).code));
#pragma GCC unroll 4
  for (size_t i = 0; i < n; i += hn::Lanes(d)) store_at(d, out, i, value);
}

StridedGrid moved(StridedGrid grid, int64_t rows, int64_t columns) {
  grid.data += rows * grid.row_stride + columns * grid.column_stride;
  return grid;
}

StridedGrid transposed(StridedGrid grid) {
  return {grid.data, grid.column_stride, grid.row_stride};
}

template <class T>
void copy_one_by_one(StridedGrid to, StridedGrid from, int64_t rows, int64_t columns) {
  if (columns < std::min<int64_t>(rows, 8)) {
    copy_one_by_one<T>(transposed(to), transposed(from), columns, rows);
    return;
  }
  for (int64_t row = 0; row < rows; ++row) {
    const StridedGrid to_row = moved(to, row, 0);
    const StridedGrid from_row = moved(from, row, 0);
#pragma GCC unroll 4
    for (int64_t column = 0; column < columns; ++column) {
      std::memcpy(moved(to_row, 0, column).data, moved(from_row, 0, column).data, sizeof(T));
    }
  }
}

// Fills dense rows of at least a vector with read(row, column). The last vector of a row overlaps
// the one before it.
template <class D, class Read>
HWY_INLINE void fill_rows(D d, StridedGrid to, int64_t rows, int64_t columns, Read read) {
  const int64_t lanes = hn::Lanes(d);
  for (int64_t row = 0; row < rows; ++row) {
    std::byte* start = moved(to, row, 0).data;
    for (int64_t column = 0; column < columns - lanes; column += lanes) {
      store_at(d, start, column, read(row, column));
    }
    store_at(d, start, columns - lanes, read(row, columns - lanes));
  }
}

#if HWY_TARGET != HWY_SCALAR
// Highway interleaves lanes only within blocks of 128 bits.
constexpr int64_t kSquareRowBytes = 16;
// The processor does not prefetch from one page into another.
constexpr int64_t kPageBytes = 4096;

// Transposes a square of 128-bit rows by interleaving its two halves once for each bit of a lane's
// number. The rounds are arrays, since vectors of unknown size cannot be.
template <class T>
HWY_INLINE void transpose_square(StridedGrid to, StridedGrid from) {
  constexpr size_t kLanes = kSquareRowBytes / sizeof(T);
  const hn::FixedTag<T, kLanes> d;
  constexpr size_t kRounds = std::countr_zero(kLanes);
  T rounds[kRounds][kLanes][kLanes];
#pragma GCC unroll 4
  for (size_t round = 0; round < kRounds; ++round) {
    const auto source = [&](size_t i) TILECHECK_INLINED {
      return round == 0 ? load_at(d, moved(from, 0, i).data, 0)
                        : hn::LoadU(d, rounds[round - 1][i]);
    };
    const auto target = [&](size_t i) -> void* {
      return round + 1 == kRounds ? static_cast<void*>(moved(to, i, 0).data) : rounds[round][i];
    };
#pragma GCC unroll 8
    for (size_t i = 0; i < kLanes / 2; ++i) {
      const auto first = source(i);
      const auto second = source(i + kLanes / 2);
      store_at(d, target(2 * i), 0, hn::InterleaveLower(d, first, second));
      store_at(d, target(2 * i + 1), 0, hn::InterleaveUpper(d, first, second));
    }
  }
}

// From dense columns to dense rows.
template <class T>
HWY_FLATTEN void transpose(StridedGrid to, StridedGrid from, int64_t rows, int64_t columns) {
  constexpr int64_t kSide = kSquareRowBytes / sizeof(T);
  constexpr int64_t kLine = kCacheLine / sizeof(T);
  // It goes by squares of whole cache lines, and uses up each source line at once, since with a
  // stride that is a power of two they all compete for one set.
  for (int64_t left = 0; left < columns; left += kLine) {
    for (int64_t top = 0; top < rows; top += kLine) {
      for (int64_t next_column = left; next_column < std::min(left + kLine, columns);
           next_column += kSide) {
        const int64_t column = std::min(next_column, columns - kSide);
        if (from.column_stride >= kPageBytes) {
#pragma GCC unroll 16
          for (int64_t i = 0; i < kSide; ++i)
            __builtin_prefetch(moved(from, top, column + kLine + i).data, 0, 2);
        }
#pragma GCC unroll 4
        for (int64_t i = 0; i < kLine; i += kSide) {
          const int64_t row = std::min(top + i, rows - kSide);
          transpose_square<T>(moved(to, row, column), moved(from, row, column));
        }
      }
    }
  }
}
#endif

template <class T>
HWY_FLATTEN bool copy_by_vectors(StridedGrid to, StridedGrid from, int64_t rows, int64_t columns) {
  constexpr int64_t kSize = sizeof(T);
  const Tag<T> d;
  const int64_t lanes = hn::Lanes(d);
  if (to.column_stride != kSize || columns < lanes) return false;
  const auto source = [&](int64_t row, int64_t column) { return moved(from, row, column).data; };
  if (from.column_stride == kSize) {
    fill_rows(d, to, rows, columns, [&](int64_t row, int64_t column) TILECHECK_INLINED {
      return load_at(d, source(row, 0), column);
    });
  } else if (from.column_stride == 0) {
    fill_rows(d, to, rows, columns, [&](int64_t row, int64_t) TILECHECK_INLINED {
      T value;
      std::memcpy(&value, source(row, 0), kSize);
      return hn::Set(d, value);
    });
  } else if (from.column_stride == -kSize) {
    fill_rows(d, to, rows, columns, [&](int64_t row, int64_t column) TILECHECK_INLINED {
      return reversed(d, load_at(d, source(row, 0) - (column + lanes - 1) * kSize, 0));
    });
#if HWY_TARGET != HWY_SCALAR
  } else if (from.column_stride == 2 * kSize && columns > lanes) {
    // The last element goes alone, since a pair of vectors would reach past it.
    fill_rows(d, to, rows, columns - 1, [&](int64_t row, int64_t column) TILECHECK_INLINED {
      const std::byte* pairs = source(row, 0) + 2 * column * kSize;
      return hn::ConcatEven(d, load_at(d, pairs, lanes), load_at(d, pairs, 0));
    });
    copy_one_by_one<T>(moved(to, 0, columns - 1), moved(from, 0, columns - 1), rows, 1);
#endif
  } else {
    return false;
  }
  return true;
}

template <class T>
void copy_grid(StridedGrid to, StridedGrid from, int64_t rows, int64_t columns) {
  constexpr int64_t kSize = sizeof(T);
  const int64_t row_bytes = columns * kSize;
  if (rows > 1 && from.row_stride == 0 && to.column_stride == kSize && to.row_stride == row_bytes) {
    copy_grid<T>(to, from, 1, columns);
    for (int64_t done = 1; done < rows; done *= 2) {
      std::memcpy(moved(to, done, 0).data, to.data, std::min(done, rows - done) * row_bytes);
    }
    return;
  }
  if (to.column_stride == -kSize) {
    const auto backwards = [&](StridedGrid grid) {
      return StridedGrid{moved(grid, 0, columns - 1).data, grid.row_stride, -grid.column_stride};
    };
    to = backwards(to);
    from = backwards(from);
  }
#if HWY_TARGET != HWY_SCALAR
  if (to.column_stride == kSize && from.row_stride == kSize && from.column_stride != 0 &&
      std::min(rows, columns) * kSize >= kSquareRowBytes) {
    transpose<T>(to, from, rows, columns);
    return;
  }
#endif
  if (!copy_by_vectors<T>(to, from, rows, columns)) copy_one_by_one<T>(to, from, rows, columns);
}

template <class... T>
void install_sizes(Kernels& kernels) {
  ((kernels.copy[sizeof(T)] = copy<T>), ...);
  ((kernels.fill[sizeof(T)] = fill<T>), ...);
  ((kernels.copy_grid[sizeof(T)] = copy_grid<T>), ...);
}

}  // namespace

void install_moves(Kernels& kernels) {
  install_sizes<uint8_t, uint16_t, uint32_t, uint64_t>(kernels);
  kernels.granule = static_cast<int64_t>(granule());

  kernels.end_streaming = hwy::FlushStream;
}

}  // namespace tilecheck::engine::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
