#include "tilecheck/engine/program.h"

#include <algorithm>

#include "graph/overlap.h"
#include "graph/step.h"
#include "graph/view.h"

namespace tilecheck::engine {
namespace {

void require_independent(const ComputeSet& set) {
  if (set.steps().size() < 2) return;
  ByteSet read;
  ByteSet written;
  for (const auto& step : set.steps()) {
    const Op& op = std::get<Op>(step->action);
    for (const Operand& operand : op.operands) {
      const AddressMap& address_map = address_map_of(operand.tensor);
      // The two halves of an op pass results through the engine's own temporaries.
      if (operand.tensor.view().made_from.front()->position < 0) continue;
      if (written.meets(address_map) || (operand.is_written() && read.meets(address_map))) {
        refuse("compute_set.conflict", op.name, operand.name,
               "no element that one member of " + set.name() + " writes and another uses", "one");
      }
    }
    for (const Operand& operand : op.operands) {
      (operand.is_written() ? written : read).insert(address_map_of(operand.tensor));
    }
  }
}

}  // namespace

void Steps::append(Step step) { steps_.push_back(std::make_shared<Step>(std::move(step))); }

void Program::add(const Program& body) {
  Body added = body.steps();  // A copy, since the body may be this program.
  std::ranges::move(added, std::back_inserter(steps_));
}

void Program::add(const ComputeSet& set) {
  require_independent(set);
  append({Together{set.name(), set.steps()}});
}

void Program::repeat(uint64_t times, const Program& body) { append({Repeat{times, body.steps()}}); }

void Program::counted_loop(const Tensor& counter, Constant initial, const Scalar& limit,
                           Constant step, const Program& body) {
  const Rule operands = {"loop.counter", "counted_loop"};
  const Type type = counter.type();
  operands.type("counter", counter, is_integer(type) && (size_of(type) == 2 || size_of(type) == 4),
                "i16, u16, i32 or u32");
  operands.one_element("counter", counter);
  const Tensor* limit_tensor = std::get_if<Tensor>(&limit);
  if (limit_tensor != nullptr) {
    operands.type_as("limit", *limit_tensor, counter);
    operands.one_element("limit", *limit_tensor);
  }

  const auto whole = [&](std::string_view name, Constant constant, Type range) {
    return static_cast<int64_t>(
        require_whole({"loop.constant", operands.op}, name, constant, range));
  };
  using Limit = decltype(CountedLoop::limit);
  CountedLoop loop = {counter, whole("initial", initial, type),
                      limit_tensor != nullptr
                          ? Limit(*limit_tensor)
                          : Limit(whole("limit", std::get<Constant>(limit), type)),
                      whole("step", step, Type::i64), body.steps()};
  require_writable(operands.op, "counter", counter);
  append({std::move(loop)});
}

void Program::with_behaviour(const Behaviour& behaviour, const Program& body) {
  append({WithBehaviour{behaviour, body.steps()}});
}

}  // namespace tilecheck::engine
