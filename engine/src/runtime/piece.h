// Cutting the streams of a pass into rectangles that have one stride for each stream and axis.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "graph/address_map.h"
#include "runtime/chain.h"
#include "tilecheck/engine/graph.h"

namespace tilecheck::engine {

// By stream, in bytes.
using Offsets = std::array<int64_t, kMaxStreams>;

struct StreamAxis {
  int64_t extent;
  Offsets strides;
};

inline void advance(Offsets& at, const StreamAxis& axis, int64_t steps) {
  for (int s = 0; s < kMaxStreams; ++s) at[s] += steps * axis.strides[s];
}

struct Piece {
  int64_t elements() const;

  // At least one. They follow the lead stream's memory order, outermost first.
  std::vector<StreamAxis> axes;
  // Null for a stream that is not in memory. Its offsets count elements.
  std::array<const Variable*, kMaxStreams> variables = {};
  Offsets start = {};
};

// The address maps are strided, and of one shape. A box may have no variable.
std::vector<Piece> make_pieces(std::span<const AddressMap* const> streams, int lead);

// Deals the pieces into even shares. Where the lead stream is dense the cuts fall between the
// vertices of its mapping, so a share is whole vertices, coalesced.
std::vector<std::vector<Piece>> deal(std::vector<Piece> pieces, int shares, int lead,
                                     const Target& target);

}  // namespace tilecheck::engine
