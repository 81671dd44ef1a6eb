#include "runtime/pass.h"

#include <algorithm>
#include <cstring>

#include "graph/view.h"
#include "runtime/fork_join.h"
#include "runtime/traps.h"

namespace tilecheck::engine {
namespace {

// SplitMix64.
uint64_t random_key(uint64_t seed, uint64_t execution) {
  uint64_t key = seed + (execution + 1) * 0x9e3779b97f4a7c15;
  key = (key ^ key >> 30) * 0xbf58476d1ce4e5b9;
  key = (key ^ key >> 27) * 0x94d049bb133111eb;
  return key ^ key >> 31;
}

// The bytes that an op's plan depends on.
class PlanInputs {
 public:
  void add(const void* address, size_t bytes) {
    if (bytes == 0) return;
    places_.emplace_back(static_cast<const std::byte*>(address), bytes);
    seen_.resize(seen_.size() + bytes);
  }

  bool changed_since_last_look() {
    bool changed = false;
    std::byte* seen = seen_.data();
    for (const auto place : places_) {
      if (std::memcmp(seen, place.data(), place.size()) != 0) {
        std::memcpy(seen, place.data(), place.size());
        changed = true;
      }
      seen += place.size();
    }
    return changed;
  }

 private:
  std::vector<std::span<const std::byte>> places_;
  std::vector<std::byte> seen_;
};

struct Member {
  Member(PlacedOp op, const Kernels& kernels) : placed(std::move(op)), chain(kernels) {
    for (size_t i = 0; i < placed.tensors.size(); ++i) {
      const Operand& operand = placed.op->operands[i];
      const Tensor& tensor = operand.tensor;
      if (operand.whole && !operand.is_written()) {
        plan_inputs.add(placed.data[i], tensor.elements() * size_of(tensor.type()));
      }
      if (!is_scaled_float(tensor.type())) continue;
      for (const auto& variable : tensor.view().made_from)
        plan_inputs.add(&variable->format, sizeof(Format));
    }
  }

  PlacedOp placed;
  Chain chain;
  PlanInputs plan_inputs;
  bool planned = false;
  Streams streams;  // Of the pass, if it ended here.
};

class Pass final : public Node {
 public:
  Pass(std::vector<PlacedOp> ops, std::vector<Stream> streams, RunState& state) {
    const Setting& setting = state.setting;
    const Shape shape = streams[0].address_map.shape;
    Streams all;
    members_.reserve(ops.size());
    for (PlacedOp& op : ops) {
      if (op.mode.traps != 0 || op.mode.stochastic) {
        if (all.indices == 0) {
          all.indices = only(static_cast<int>(streams.size()));
          streams.push_back({strided_address_map(nullptr, shape, row_major_strides(shape), 0),
                             sizeof(int64_t), false});
        }
        op.index_stream = static_cast<int>(streams.size()) - 1;
      }
      members_.emplace_back(std::move(op), setting.kernels);
    }

    int64_t bytes = 0;
    std::array<const AddressMap*, kMaxStreams> address_maps = {};
    for (const Stream& stream : streams) {
      address_maps[all.count] = &stream.address_map;
      all.sizes[all.count++] = stream.element_size;
      if (stream.in_memory) bytes += count_of(shape) * stream.element_size;
    }
    all.far = bytes >= setting.thresholds.streaming_bytes;
    for (Member& member : members_) {
      note_uses(member.placed, streams, all);
      member.streams = all;
    }

    const int shares = setting.shares_for(bytes);
    const int lead = all.stored == 0 ? 0 : std::countr_zero(all.stored);
    const int64_t block = std::min(count_of(shape), setting.thresholds.block_elements);
    state.reserve(shares, all.count, block, 0);
    auto pieces = make_pieces(std::span(address_maps).first(all.count), lead);
    for (auto& share : deal(std::move(pieces), shares, lead, setting.target)) {
      auto& walkers = walkers_.emplace_back();
      for (Piece& piece : share) {
        const PieceWalker& walker = walkers.emplace_back(std::move(piece), all, setting);
        state.reserve(shares, all.count, block, walker.square_bytes());
      }
    }

    const PlacedOp& last = members_.back().placed;
    if (last.op->reduction) reduction_ = last.op->reduction(setting, shares);
    if (last.mode.traps != 0) traps_.resize(shares);
    stages_.reserve(members_.size() * kMaxStages);
  }

  void run(RunState& state) override {
    size_t ready = 0;
    uint64_t executions = state.executions;
    stages_.clear();
    try {
      for (; ready < members_.size(); ++ready) prepare(members_[ready], executions);
    } catch (const RunError&) {
      if (ready > 0) run_shares(state, members_[ready - 1].streams, executions);
      throw;
    }
    run_shares(state, members_.back().streams, executions);

    const PlacedOp& last = members_.back().placed;
    if (reduction_) {
      // Finishing can still refuse the op, and a refused op is not an execution.
      if (last.op->is_execution) --state.executions;
      reduction_->finish(last.data);
      state.executions = executions;
    }
    if (!traps_.empty()) {
      const FirstTrap& first = *std::ranges::min_element(traps_, {}, &FirstTrap::index);
      if (first.kind != 0) raise_trap(*last.op, first);
    }
  }

 private:
  static void note_uses(const PlacedOp& op, const std::vector<Stream>& streams, Streams& uses) {
    StreamSet written = 0;
    for (size_t i = 0; i < op.streams.size(); ++i) {
      const Operand& operand = op.op->operands[i];
      if (operand.whole || !streams[op.streams[i]].in_memory) continue;
      if (operand.is_read()) uses.loaded |= only(op.streams[i]) & ~uses.stored;
      if (operand.is_written()) written |= only(op.streams[i]);
    }
    uses.stored |= written;
  }

  void prepare(Member& member, uint64_t& executions) {
    PlacedOp& placed = member.placed;
    if (member.plan_inputs.changed_since_last_look() || !member.planned) {
      member.planned = false;
      OpPlanner planner(placed, member.chain);
      placed.op->reduction ? reduction_->plan(planner) : placed.op->plan(planner);
      member.planned = true;
    }
    if (placed.mode.stochastic) placed.random_key = random_key(placed.mode.seed, executions);
    if (placed.op->is_execution) ++executions;
    for (const Stage& stage : member.chain.stages()) stages_.push_back(&stage);
  }

  void run_shares(RunState& state, const Streams& streams, uint64_t executions) {
    state.executions = executions;
    const auto run_share = [&](int share) {
      void* partial_result = nullptr;
      if (reduction_) partial_result = reduction_->start(share);
      if (!traps_.empty()) partial_result = &(traps_[share] = {});
      const BlockWork work = {state.setting.kernels, streams, stages_, state.scratch[share],
                              partial_result};
      for (const PieceWalker& walker : walkers_[share]) walker.run(work);
      if (streams.far) state.setting.kernels.end_streaming();
    };
    if (walkers_.size() == 1) return run_share(0);
    fork_join(static_cast<int>(walkers_.size()), std::ref(run_share));
  }

  std::vector<Member> members_;
  std::vector<const Stage*> stages_;
  std::vector<std::vector<PieceWalker>> walkers_;  // By share.
  std::unique_ptr<Reduction> reduction_;
  std::vector<FirstTrap> traps_;  // By share.
};

}  // namespace

std::unique_ptr<Node> make_pass(std::vector<PlacedOp> ops, std::vector<Stream> streams,
                                RunState& state) {
  return std::make_unique<Pass>(std::move(ops), std::move(streams), state);
}

}  // namespace tilecheck::engine
