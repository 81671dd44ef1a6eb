#include "compile/fuser.h"

#include <utility>

#include "graph/overlap.h"
#include "graph/view.h"

namespace tilecheck::engine {

size_t Fuser::find(const AddressMap& address_map) const {
  size_t s = 0;
  while (s < streams_.size() && !same_elements(streams_[s].address_map, address_map)) ++s;
  return s;
}

bool Fuser::admits(const PlacedOp& op, const std::vector<AddressMap>& address_maps) const {
  const PlacedOp& last = ops_.back();
  if (last.op->reduction || last.mode.traps != 0 || op.mode.traps != 0) return false;

  bool shares_a_stream = false;
  size_t streams = streams_.size();
  for (size_t i = 0; i < address_maps.size(); ++i) {
    const Operand& operand = op.op->operands[i];
    const size_t same = operand.whole ? streams_.size() : find(address_maps[i]);
    shares_a_stream |= same < streams_.size();
    if (!operand.whole && same == streams_.size()) ++streams;
    for (size_t s = 0; s < streams_.size(); ++s) {
      if (s != same && (uses_[s].written || operand.is_written()) &&
          may_overlap(streams_[s].address_map, address_maps[i])) {
        return false;
      }
    }
  }
  // One stream is kept free for indices.
  return shares_a_stream && streams < kMaxStreams;
}

bool Fuser::try_add(PlacedOp op, const std::vector<AddressMap>& address_maps) {
  if (!empty() && !admits(op, address_maps)) return false;
  op.streams.resize(address_maps.size());
  for (size_t i = 0; i < address_maps.size(); ++i) {
    const Operand& operand = op.op->operands[i];
    if (operand.whole) continue;
    const size_t s = find(address_maps[i]);
    if (s == streams_.size()) {
      streams_.push_back({address_maps[i], size_of(operand.tensor.type())});
      const auto& variables = op.tensors[i].view().made_from;
      const bool is_scratch = !operand.is_read() && variables.size() == 1 &&
                              variables[0]->lifetime == Lifetime::temporary;
      uses_.push_back({.temporary = is_scratch ? variables[0].get() : nullptr});
    }
    op.streams[i] = static_cast<int>(s);
    uses_[s].written |= operand.is_written();
    if (op.op->is_execution) ++uses_[s].count;
  }
  ops_.push_back(std::move(op));
  return true;
}

std::unique_ptr<Node> Fuser::finish(const UseCounts& uses, RunState& state) {
  for (size_t s = 0; s < streams_.size(); ++s) {
    const Use& use = uses_[s];
    streams_[s].in_memory = use.temporary == nullptr || uses.at(use.temporary) != use.count;
  }
  uses_.clear();
  return make_pass(std::exchange(ops_, {}), std::exchange(streams_, {}), state);
}

}  // namespace tilecheck::engine
