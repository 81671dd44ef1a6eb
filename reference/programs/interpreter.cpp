#include "reference/programs/interpreter.h"

#include <fmt/format.h>

#include <algorithm>

#include "reference/errors.h"
#include "reference/limits.h"
#include "reference/ops/definitions.h"
#include "reference/oracle/evaluator.h"
#include "reference/programs/stretch.h"

namespace tilecheck::reference {
namespace {

std::string metadata_text(Encoding encoding) {
  return fmt::format("{} at scale {}", name_of(encoding.type), encoding.scale);
}

void require_agreeing_metadata(const Step& step, std::span<const Array> memory) {
  const auto require_equal = [&](std::string_view name, size_t tensor, size_t like) {
    if (memory[tensor].encoding == memory[like].encoding) return;
    throw Refusal("operand.metadata", name, metadata_text(memory[like].encoding),
                  metadata_text(memory[tensor].encoding));
  };
  for (const auto& [name, argument] : step.arguments) {
    if (const auto* view = std::get_if<View>(&argument)) {
      for (const size_t source : view->sources()) require_equal(name, source, view->tensor);
    }
  }
  const auto& sharing = definition_of(step.op).share_metadata;
  for (const std::string_view name : sharing) {
    require_equal(name, step.view(name).tensor, step.view(sharing.front()).tensor);
  }
}

Call read_call(const Operands& operands, std::span<const Array> memory) {
  const Step& step = operands.step();
  const OpDefinition& definition = definition_of(step.op);
  Call call{.step = step};
  for (const std::string_view name : definition.results) {
    const Placement& placement = operands.placement(name);
    call.results.push_back({name, memory[placement.tensor].encoding, placement});
  }
  for (const Parameter& parameter : definition.parameters) {
    if (!step.is_tensor(parameter.name) || parameter.role == Role::output) continue;
    const Placement& placement = operands.placement(parameter.name);
    call.inputs.emplace(parameter.name,
                        parameter.role == Role::element
                            ? placement.broadcast_to(call.written().shape).gather(memory)
                            : placement.gather(memory));
  }
  return call;
}

/// How many different results a call has: one, if nothing tells its elements apart.
int64_t distinct_elements(const Call& call) {
  const bool uniform = std::ranges::all_of(call.inputs, [](const auto& input) {
    return input.second.size() <= 1 || input.second.is_uniform();
  });
  const bool repeats =
      uniform && !definition_of(call.step.op).counts() && !call.behaviour.stochastic;
  return repeats ? std::min<int64_t>(call.written().size(), 1) : call.written().size();
}

std::vector<Array> initial_memory(const Case& program) {
  std::vector<Array> memory;
  for (const Tensor& tensor : program.tensors) memory.push_back(tensor.array);
  return memory;
}

class Interpreter {
 public:
  Interpreter(const Case& program, const Kernel& kernel) : case_(program), kernel_(kernel) {
    state_.tensors = initial_memory(program);
    for (const Array& array : state_.tensors) {
      state_.computed.push_back(Array::zeros({Type::boolean}, array.shape));
    }
  }

  Execution run() && {
    for (size_t i = 0; i < case_.program.size(); ++i) {
      const Step& step = case_.program[i];
      running_ = &step;
      try {
        validate(step, case_.tensors);
        run_step(step, {}, 1);
      } catch (const Refusal& refusal) {
        state_.refusal = refusal.at(fmt::format("{} at program[{}]", name_of(running_->op), i));
        break;
      }
    }
    return std::move(state_);
  }

 private:
  /// `enclosing` is the product of the turns of the loops round the step.
  void run_step(const Step& step, const Behaviour& outer, uint64_t enclosing) {
    running_ = &step;
    const Behaviour behaviour = outer.within(step);
    const Operands operands(step, case_.tensors);
    if (computes_elements(step.op)) return run_op(operands, behaviour);
    if (definition_of(step.op).retag != nullptr) return retag(operands);
    if (step.op == "counted_loop") return run_counted_loop(operands, behaviour, enclosing);
    const uint64_t turns = step.op == "repeat" ? wrap(step.constant("n"), Type::u64) : 1;
    require_within_limit(turns, enclosing);
    for (uint64_t turn = 0; turn < turns; ++turn) run_body(step, behaviour, enclosing * turns);
  }

  void run_body(const Step& step, const Behaviour& behaviour, uint64_t enclosing) {
    for (const Step& inner : step.body) run_step(inner, behaviour, enclosing);
  }

  static void require_within_limit(uint64_t turns, uint64_t enclosing) {
    if (turns <= limits::kLoopTurns / enclosing) return;
    throw InputError("loop",
                     fmt::format("at most {} turns, counting enclosing loops", limits::kLoopTurns),
                     fmt::format("{} within {}", turns, enclosing));
  }

  void run_counted_loop(const Operands& operands, const Behaviour& behaviour, uint64_t enclosing) {
    const Step& loop = operands.step();
    const uint64_t turns = ops::loop_turns(
        loop, loop.is_tensor("limit") ? operands.placement("limit").gather(state_.tensors).value(0)
                                      : loop.constant("limit"));
    require_within_limit(turns, enclosing);
    const Type type = operands.type("counter");
    Real count = loop.constant("initial");
    for (uint64_t turn = 0; turn <= turns; ++turn, count = count + loop.constant("step")) {
      operands.placement("counter").scatter(Array::vector_of({type}, {wrap(count, type)}),
                                            state_.tensors);
      if (turn < turns) run_body(loop, behaviour, enclosing * turns);
    }
  }

  void retag(const Operands& operands) {
    ++state_.calls;
    const OpDefinition& definition = definition_of(operands.step().op);
    const Encoding encoding = definition.retag(
        operands.placement(definition.parameters.back().name).gather(state_.tensors).get(0));
    for (const size_t tensor : operands.step().view(definition.results.front()).sources()) {
      Array& array = state_.tensors[tensor];
      for (int64_t i = 0; encoding.type != array.type() && i < array.size(); ++i) {
        state_.indeterminate |= state_.computed[tensor].get(i) != 0 && array.value(i).is_nan();
      }
      if (encoding.type != array.type()) state_.computed[tensor].fill(0);
      array.encoding = encoding;
    }
  }

  void run_op(const Operands& operands, const Behaviour& behaviour) {
    require_agreeing_metadata(operands.step(), state_.tensors);
    Call& call = state_.last_call.emplace(read_call(operands, state_.tensors));
    call.behaviour = behaviour;
    call.execution = state_.calls++;
    // Nothing is written until every result is known, since any of them may be refused.
    std::vector<Array> outputs;
    for (size_t i = 0; i < call.results.size(); ++i) {
      call.asked = i;
      outputs.push_back(kernel_(call));
    }
    for (size_t i = outputs.size(); i-- > 0;) {
      call.asked = i;
      // Marks matter only to NaNs.
      if (call.out().format().has_nan())
        call.written().scatter(computed_marks(operands, call), state_.computed);
      call.written().scatter(outputs[i], state_.tensors);
      state_.elements += distinct_elements(call);
    }
  }

  /// An op that moves bits moves their marks the same way.
  Array computed_marks(const Operands& operands, const Call& call) const {
    if (!definition_of(call.step.op).moves_bits) {
      Array marks = Array::zeros({Type::boolean}, call.written().shape);
      marks.fill(1);
      return marks;
    }
    Call on_marks = read_call(operands, state_.computed);
    on_marks.asked = call.asked;
    // An input of another type, such as a condition, steers the bits and is not moved itself.
    for (const auto& [name, array] : call.inputs) {
      if (array.type() != call.out().type) on_marks.inputs[name] = array;
    }
    return exact_kernel(on_marks);
  }

  const Case& case_;
  const Kernel& kernel_;
  const Step* running_ = nullptr;
  Execution state_;
};

}  // namespace

Array exact_kernel(const Call& call) { return Evaluator(call).all(); }

void validate(const Step& step, std::span<const Tensor> tensors) {
  const OpDefinition& definition = definition_of(step.op);
  const Operands operands(step, tensors);
  if (definition.validate != nullptr) definition.validate(operands);
  operands.require_writable_results();
  for (const Step& inner : step.body) validate(inner, tensors);
}

Execution execute(const Case& program, const Kernel& kernel) {
  return Interpreter(program, kernel).run();
}

Call first_call(const Case& program) {
  const Step& step = program.program.front();
  Call call = read_call(Operands(step, program.tensors), initial_memory(program));
  call.behaviour = Behaviour().within(step);
  for (const Parameter& parameter : definition_of(step.op).parameters) {
    if (!step.is_tensor(parameter.name) || !is_stretched(program)) continue;
    // An element-wise input has been broadcast to the output's shape.
    const std::string_view like =
        parameter.role == Role::element ? call.result().name : parameter.name;
    call.stretched.emplace(parameter.name,
                           stretched_placement(step.view(like), program.tensors).shape);
  }
  return call;
}

}  // namespace tilecheck::reference
