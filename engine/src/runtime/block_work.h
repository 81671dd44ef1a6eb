// What a pass does to each block of elements.
#pragma once

#include <bit>
#include <span>

#include "runtime/chain.h"
#include "runtime/setting.h"

namespace tilecheck::engine {

using StreamSet = uint32_t;

constexpr StreamSet only(int stream) { return StreamSet{1} << stream; }

template <class Visit>
void for_each_stream(StreamSet streams, Visit visit) {
  for (; streams != 0; streams &= streams - 1) visit(std::countr_zero(streams));
}

struct Streams {
  int count = 0;
  std::array<int, kMaxStreams> sizes = {};  // Of an element.
  // A stream that is in none of these lives only in scratch.
  StreamSet loaded = 0;
  StreamSet stored = 0;
  StreamSet indices = 0;
  // Whether the pass is too large for the cache. If so it prefetches, and a stream that is
  // stored without being loaded goes straight to memory.
  bool far = false;
};

// One thread's scratch. Passes share it, and keep nothing in it between runs.
struct Scratch {
  // A block of 8-byte elements for each register, and for each stream of the widest pass.
  Slots blocks = {};
  std::byte* squares = nullptr;
};

struct BlockWork {
  const Kernels& kernels;
  const Streams& streams;
  std::span<const Stage* const> stages;
  const Scratch& scratch;
  void* partial_result;
};

}  // namespace tilecheck::engine
