#include "compile/lowering.h"

#include <fmt/format.h>

#include <algorithm>

#include "compile/fuser.h"
#include "graph/overlap.h"
#include "graph/view.h"

namespace tilecheck::engine {
namespace {

Mode changed(Mode mode, const Behaviour& behaviour) {
  const auto set_trap = [&](TrapKind kind, std::optional<bool> enabled) {
    if (enabled) mode.traps = *enabled ? mode.traps | kind : mode.traps & ~kind;
  };
  set_trap(kTrapInvalid, behaviour.trap_invalid);
  set_trap(kTrapDivideByZero, behaviour.trap_divide_by_zero);
  set_trap(kTrapOverflow, behaviour.trap_overflow);
  mode.overflow = behaviour.overflow.value_or(mode.overflow);
  if (behaviour.rounding) mode.stochastic = behaviour.rounding == Rounding::stochastic;
  mode.seed = behaviour.seed.value_or(mode.seed);
  return mode;
}

Mode mode_of(const Op& op, Mode around) {
  return {op.overflow.value_or(around.overflow), op.can_trap ? around.traps : uint8_t{0},
          op.can_round_stochastically && around.stochastic, around.seed};
}

std::vector<AddressMap> address_maps_of(const PlacedOp& placed) {
  std::vector<AddressMap> address_maps;
  address_maps.reserve(placed.tensors.size());
  for (size_t i = 0; i < placed.tensors.size(); ++i) {
    const AddressMap& address_map = address_map_of(placed.tensors[i]);
    address_maps.push_back(placed.op->operands[i].whole ? address_map
                                                        : address_map.broadcast(placed.op->shape));
  }
  return address_maps;
}

// Element-wise work needs only the row-major order, so a reshape that strides cannot express may
// be undone on all the streamed operands instead. Returns whether they are now all strided.
bool make_strided(const Op& op, std::vector<AddressMap>& address_maps) {
  const auto all_strided = [&](const std::vector<AddressMap>& of) {
    for (size_t i = 0; i < of.size(); ++i) {
      if (!op.operands[i].whole && !of[i].is_strided()) return false;
    }
    return true;
  };
  if (all_strided(address_maps)) return true;
  for (size_t i = 0; i < address_maps.size(); ++i) {
    const AddressMap* source = address_maps[i].reshape_source();
    if (op.operands[i].whole || source == nullptr) continue;
    std::vector<AddressMap> reshaped = address_maps;
    for (size_t j = 0; j < address_maps.size(); ++j) {
      if (!op.operands[j].whole) reshaped[j] = address_maps[j].reshape(source->shape);
    }
    if (!all_strided(reshaped)) continue;
    address_maps = std::move(reshaped);
    return true;
  }
  return false;
}

// Whether operand i is whole but scattered, or could be written before all of it has been read.
bool needs_temporary(const Op& op, const std::vector<AddressMap>& address_maps, size_t i) {
  if (op.operands[i].whole && !address_maps[i].is_dense() && address_maps[i].elements() > 1)
    return true;
  if (op.operands[i].is_written()) return false;
  for (size_t w = 0; w < address_maps.size(); ++w) {
    if (w == i || !op.operands[w].is_written()) continue;
    const bool in_step = !op.operands[i].whole && !op.operands[w].whole &&
                         same_elements(address_maps[i], address_maps[w]);
    if (!in_step && may_overlap(address_maps[i], address_maps[w])) return true;
  }
  return false;
}

class Lowering {
 public:
  Lowering(const Graph& graph, bool fuse, RunState& state)
      : graph_(graph), fuse_(fuse), state_(state) {}

  Lowered run(const Body& program) {
    survey(program);
    lowered_.nodes = lower_apart(program, {});
    return std::move(lowered_);
  }

 private:
  void survey(const Tensor& tensor, std::string_view op, std::string_view operand) {
    graph_.require_own(tensor, op, operand);
    for (const auto& variable : tensor.view().made_from) {
      if (variable->lifetime == Lifetime::temporary) ++uses_[variable.get()];
    }
  }

  void survey(const Op& op) {
    for (const Operand& operand : op.operands) survey(operand.tensor, op.name, operand.name);
    if (op.tile && (*op.tile < 0 || *op.tile >= graph_.target().tiles)) {
      refuse("mapping.range", op.name, "tile", fmt::format("0 to {}", graph_.target().tiles - 1),
             describe(*op.tile));
    }
  }

  void survey(const CountedLoop& loop) {
    survey(loop.counter, "counted_loop", "counter");
    if (const auto* limit = std::get_if<Tensor>(&loop.limit))
      survey(*limit, "counted_loop", "limit");
    survey(loop.body);
  }

  void survey(const auto& step_with_body) { survey(step_with_body.body); }

  void survey(const Body& body) {
    for (const auto& step : body)
      std::visit([&](const auto& action) { survey(action); }, step->action);
  }

  // Into nodes of its own, which share no pass with those around them.
  Nodes lower_apart(const Body& body, Mode mode) {
    end_pass();
    Nodes outer = std::exchange(nodes_, {});
    lower_body(body, mode);
    end_pass();
    return std::exchange(nodes_, std::move(outer));
  }

  void lower_body(const Body& body, Mode mode) {
    for (const auto& step : body) {
      std::visit([&](const auto& action) { lower_step(action, step, mode); }, step->action);
    }
  }

  using Owner = std::shared_ptr<const Step>;

  void lower_step(const Op& op, const Owner& step, Mode mode) { lower_set(op.name, {step}, mode); }
  void lower_step(const Together& set, const Owner&, Mode mode) {
    lower_set(set.name, set.body, mode);
  }
  void lower_step(const Repeat& loop, const Owner&, Mode mode) {
    add_node(make_repeat(loop.times, lower_apart(loop.body, mode)));
  }
  void lower_step(const CountedLoop& loop, const Owner&, Mode mode) {
    add_node(make_counted_loop(loop, lower_apart(loop.body, mode)));
  }
  void lower_step(const WithBehaviour& stretch, const Owner&, Mode mode) {
    lower_body(stretch.body, changed(mode, stretch.behaviour));
  }

  void lower_set(const std::string& name, const Body& ops, Mode mode) {
    LoweredSet set = {name, {}};
    std::vector<Task> vertices;
    std::vector<std::pair<Tensor, Tensor>> copies_back;
    for (const auto& step : ops) {
      const std::shared_ptr<const Op> op(step, &std::get<Op>(step->action));
      LoweredSet::Member& member = set.members.emplace_back(LoweredSet::Member{op, 0, {}});
      PlacedOp placed = place(op, mode);
      std::vector<AddressMap> address_maps = address_maps_of(placed);

      const auto use_temporary = [&](size_t i) {
        const Operand& operand = op->operands[i];
        const Tensor& tensor = operand.tensor;
        placed.tensors[i] = make_variable(tensor.type(), tensor.shape(), graph_.target());
        if (operand.is_read()) add_copy(tensor, placed.tensors[i]);
        if (operand.is_written()) copies_back.emplace_back(placed.tensors[i], tensor);
        member.copied_operands.push_back(operand.name);
        address_maps = address_maps_of(placed);
      };
      for (size_t i = 0; i < address_maps.size(); ++i) {
        if (needs_temporary(*op, address_maps, i)) use_temporary(i);
      }
      for (size_t i = 0; !make_strided(*op, address_maps); ++i) {
        if (!op->operands[i].whole && !address_maps[i].is_strided()) use_temporary(i);
      }
      for (size_t i = 0; i < address_maps.size(); ++i) {
        placed.data.push_back(op->operands[i].whole ? address_maps[i].data() : nullptr);
      }

      if (!op->task) {
        add_to_pass(placed, address_maps);
        member.pass = passes_;
        continue;
      }
      end_pass();
      member.pass = passes_++;
      Task task = {op->task(state_.setting, placed.data), op->tile.value_or(0), placed.tensors};
      if (op->tile) {
        vertices.push_back(std::move(task));
      } else {
        add_node(make_tasks({task}, 1, op->is_execution));
      }
    }
    if (!vertices.empty()) add_node(make_tasks(std::move(vertices), state_.setting.threads, false));
    for (const auto& [from, to] : copies_back) add_copy(from, to);
    lowered_.sets.push_back(std::move(set));
  }

  static PlacedOp place(const std::shared_ptr<const Op>& op, Mode mode) {
    PlacedOp placed = {op, mode_of(*op, mode)};
    for (const Operand& operand : op->operands) placed.tensors.push_back(operand.tensor);
    return placed;
  }

  // One of the two is a fresh temporary.
  void add_copy(const Tensor& from, const Tensor& to) {
    const PlacedOp copy = place(std::make_shared<Op>(raw_copy(from, to)), {});
    std::vector<AddressMap> address_maps = address_maps_of(copy);
    if (make_strided(*copy.op, address_maps)) {
      add_to_pass(copy, address_maps);
    } else {
      add_node(make_gather(from, to));
    }
  }

  void add_to_pass(const PlacedOp& op, const std::vector<AddressMap>& address_maps) {
    if (fuse_ && fuser_.try_add(op, address_maps)) return;
    end_pass();
    fuser_.try_add(op, address_maps);
  }

  void end_pass() {
    if (fuser_.empty()) return;
    nodes_.push_back(fuser_.finish(uses_, state_));
    ++passes_;
  }

  void add_node(std::unique_ptr<Node> node) {
    end_pass();
    nodes_.push_back(std::move(node));
  }

  const Graph& graph_;
  bool fuse_;
  RunState& state_;
  UseCounts uses_;
  Fuser fuser_;
  int passes_ = 0;
  Nodes nodes_;
  Lowered lowered_;
};

}  // namespace

Lowered lower(const Graph& graph, const Program& program, bool fuse, RunState& state) {
  return Lowering(graph, fuse, state).run(program.steps());
}

}  // namespace tilecheck::engine
