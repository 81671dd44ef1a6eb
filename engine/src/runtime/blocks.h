// The inner loops of a sweep.
#pragma once

#include <bit>

#include "runtime/sweep.h"

namespace tilecheck::engine {

// Stream s starts at bases[s] + start[s].
void run_blocks(const Work& work, std::span<const Axis> axes,
                const std::array<std::byte*, kMaxStreams>& bases, const Offsets& start);

template <class Visit>
void for_each_stream(StreamSet streams, Visit visit) {
  for (; streams != 0; streams &= streams - 1) visit(std::countr_zero(streams));
}

}  // namespace tilecheck::engine
