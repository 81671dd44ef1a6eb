// Running stages over a rectangle, a block at a time. A stream that is dense over a block is used
// where it lies. Any other is gathered into scratch first, and scattered back afterwards.
#pragma once

#include "runtime/block_work.h"
#include "runtime/piece.h"

namespace tilecheck::engine {

// A block is some steps of one axis, with all of the axes inside that one.
struct BlockShape {
  BlockShape(std::span<const StreamAxis> axes, const Streams& streams, const Setting& setting);

  size_t axis;
  int64_t row = 1;  // The elements of one step.
  int64_t steps;    // At most.
  int64_t unit;     // The fewest steps that make whole granules.
  StreamSet dense = 0;
  // Streams that are only read, and the same at each step, so that scratch may hold them already.
  StreamSet repeating = 0;
};

using Bases = std::array<std::byte*, kMaxStreams>;

// Stream s starts at bases[s] + start[s].
void run_blocks(const BlockWork& work, const BlockShape& shape, std::span<const StreamAxis> axes,
                const Bases& bases, const Offsets& start);

}  // namespace tilecheck::engine
