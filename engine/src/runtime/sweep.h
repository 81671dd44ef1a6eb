// Running stages over a piece, a block at a time. A stream that is dense over a block is used where
// it lies. Any other is gathered into scratch first, and scattered back afterwards.
#pragma once

#include <span>

#include "runtime/piece.h"
#include "runtime/setting.h"

namespace tilecheck::engine {

using StreamSet = uint32_t;

constexpr StreamSet only(int stream) { return StreamSet{1} << stream; }

struct Streams {
  int count = 0;
  std::array<int, kMaxStreams> sizes = {};  // Of an element.
  // A stream that is in none of these lives only in scratch.
  StreamSet loaded = 0;
  StreamSet stored = 0;
  StreamSet indices = 0;
  // Those stored streams that go past the cache.
  StreamSet streaming = 0;
};

// One thread's scratch. Passes share it, and keep nothing in it between runs.
struct Scratch {
  // A block of 8-byte elements for each stream, and then for each register.
  std::byte* block(int number) const { return blocks + number * block_bytes; }

  std::byte* blocks;
  int64_t block_bytes;
  std::byte* squares;
};

// What to do to each block.
struct Work {
  const Setting& setting;
  const Streams& streams;
  std::span<const Stage* const> stages;
  Scratch scratch;
  void* partial_result;
};

class Sweep {
 public:
  Sweep(Piece piece, const Streams& streams, const Thresholds& thresholds);

  // What it needs of Scratch::squares.
  int64_t square_bytes() const { return square_bytes_; }
  void run(const Work& work) const;

 private:
  using Bases = std::array<std::byte*, kMaxStreams>;

  void run_squares(const Work& work, size_t axis, Offsets at) const;

  Piece piece_;
  Bases bases_ = {};

  // Streams that are closer together along the last axis but one than along the last. They are
  // transposed into scratch, a square at a time.
  StreamSet transposed_ = 0;
  int64_t square_rows_ = 0;
  int64_t square_columns_ = 0;
  int64_t square_bytes_ = 0;
};

}  // namespace tilecheck::engine
