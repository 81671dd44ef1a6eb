// One thread's way through one piece.
#pragma once

#include "runtime/blocks.h"

namespace tilecheck::engine {

class PieceWalker {
 public:
  // The setting must outlive it.
  PieceWalker(Piece piece, const Streams& streams, const Setting& setting);

  // What it needs of Scratch::squares.
  int64_t square_bytes() const { return square_bytes_; }
  void run(const BlockWork& work) const;

 private:
  void run_squares(const BlockWork& work, size_t axis, Offsets at) const;

  const Setting& setting_;
  Piece piece_;
  Bases bases_ = {};
  BlockShape blocks_;

  // Streams that are closer together along the last axis but one than along the last. They are
  // transposed into scratch, a square at a time.
  StreamSet transposed_ = 0;
  int64_t square_rows_ = 0;
  int64_t square_columns_ = 0;
  int64_t square_bytes_ = 0;
};

}  // namespace tilecheck::engine
