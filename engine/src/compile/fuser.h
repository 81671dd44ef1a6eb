// Gathers neighbouring ops into one pass, for as long as that cannot change a result.
#pragma once

#include <map>
#include <vector>

#include "runtime/pass.h"

namespace tilecheck::engine {

// How many operands in the whole program are made from each temporary.
using UseCounts = std::map<const Variable*, int>;

class Fuser {
 public:
  bool empty() const { return ops_.empty(); }

  // `address_maps` goes by operand. Those of streamed operands are strided, and of one shape. The
  // first op is always taken, and a later one only if it shares a stream.
  bool try_add(PlacedOp op, const std::vector<AddressMap>& address_maps);

  // Leaves it empty.
  std::unique_ptr<Node> finish(const UseCounts& uses, RunState& state);

 private:
  struct Use {
    bool written = false;
    // The temporary that the stream is a view of, if the pass writes it before reading it.
    const Variable* temporary = nullptr;
    int count = 0;
  };

  bool admits(const PlacedOp& op, const std::vector<AddressMap>& address_maps) const;
  // The stream with these elements, or the number of streams.
  size_t find(const AddressMap& address_map) const;

  std::vector<PlacedOp> ops_;
  std::vector<Stream> streams_;
  std::vector<Use> uses_;  // By stream.
};

}  // namespace tilecheck::engine
