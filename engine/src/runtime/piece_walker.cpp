#include "runtime/piece_walker.h"

#include <algorithm>
#include <cstdlib>

#include "graph/storage.h"
#include "graph/variable.h"

namespace tilecheck::engine {
namespace {

// Rows this long are padded to an odd number of cache lines, so that they do not all fall in a few
// sets of the cache.
constexpr int64_t kLongRowBytes = 1024;
// Narrower rows would leave the transposing kernel too little to fill its squares of bytes.
constexpr int64_t kLeastTransposedColumns = 16;

int64_t pitch_of(int64_t columns, int size) {
  return columns * size < kLongRowBytes ? columns * size
                                        : round_up(columns * size, 2 * kCacheLine) + kCacheLine;
}

}  // namespace

PieceWalker::PieceWalker(Piece piece, const Streams& streams, const Setting& setting)
    : setting_(setting), piece_(std::move(piece)), blocks_(piece_.axes, streams, setting) {
  for_each_stream(streams.loaded | streams.stored,
                  [&](int s) { bases_[s] = piece_.variables[s]->data; });

  auto& axes = piece_.axes;
  const int64_t side = setting.thresholds.transpose_elements;
  if (axes.back().extent < std::min<int64_t>(side, kLeastTransposedColumns)) return;
  auto across = axes.end();
  for_each_stream(streams.loaded & ~streams.stored, [&](int s) {
    const auto closest = std::ranges::min_element(axes, {}, [&](const StreamAxis& axis) {
      return static_cast<uint64_t>(std::abs(axis.strides[s])) - 1;
    });
    if (axes.back().strides[s] == 0 || closest + 1 == axes.end()) return;
    if (across == axes.end()) across = closest;
    if (across == closest) transposed_ |= only(s);
  });
  if (transposed_ == 0) return;

  std::rotate(across, across + 1, axes.end() - 1);
  const int64_t rows = axes[axes.size() - 2].extent;
  square_columns_ = std::min(axes.back().extent, side / std::min(rows, side) * side);
  square_rows_ = std::min(rows, std::max<int64_t>(side / square_columns_, 1) * side);
  for_each_stream(transposed_, [&](int s) {
    square_bytes_ +=
        round_up(square_rows_ * pitch_of(square_columns_, streams.sizes[s]), kCacheLine);
  });
}

void PieceWalker::run(const BlockWork& work) const {
  if (transposed_ != 0) return run_squares(work, 0, piece_.start);
  run_blocks(work, blocks_, piece_.axes, bases_, piece_.start);
}

void PieceWalker::run_squares(const BlockWork& work, size_t axis, Offsets at) const {
  const StreamAxis& down = piece_.axes[axis];
  if (axis + 2 < piece_.axes.size()) {
    for (int64_t i = 0; i < down.extent; ++i, advance(at, down, 1)) run_squares(work, axis + 1, at);
    return;
  }
  const StreamAxis& along = piece_.axes.back();
  for (int64_t row = 0; row < down.extent; row += square_rows_) {
    for (int64_t column = 0; column < along.extent; column += square_columns_) {
      std::array square = {
          StreamAxis{std::min(square_rows_, down.extent - row), down.strides},
          StreamAxis{std::min(square_columns_, along.extent - column), along.strides}};
      Bases bases = bases_;
      Offsets start = at;
      advance(start, down, row);
      advance(start, along, column);

      std::byte* scratch = work.scratch.squares;
      for_each_stream(transposed_, [&](int s) {
        const int size = work.streams.sizes[s];
        const StridedGrid upright = {scratch, pitch_of(square_columns_, size), size};
        work.kernels.copy_grid[size](upright,
                                     {bases[s] + start[s], down.strides[s], along.strides[s]},
                                     square[0].extent, square[1].extent);
        bases[s] = scratch;
        start[s] = 0;
        square[0].strides[s] = upright.row_stride;
        square[1].strides[s] = size;
        scratch += round_up(square_rows_ * upright.row_stride, kCacheLine);
      });
      run_blocks(work, BlockShape(square, work.streams, setting_), square, bases, start);
    }
  }
}

}  // namespace tilecheck::engine
