#include "reference/programs/call.h"

#include <algorithm>

#include "reference/errors.h"
#include "reference/signatures/op.h"

namespace tilecheck::reference {

Behaviour Behaviour::within(const Step& step) const {
  Behaviour inner = *this;
  if (step.has("overflow")) {
    inner.overflow =
        static_cast<Overflow>(find_name("overflow", step.choice("overflow"), kOverflowNames));
  }
  if (step.op != "behaviour") return inner;
  if (step.has("trap_invalid")) inner.trap_invalid = step.flag("trap_invalid");
  if (step.has("trap_divide_by_zero")) inner.trap_divide_by_zero = step.flag("trap_divide_by_zero");
  if (step.has("trap_overflow")) inner.trap_overflow = step.flag("trap_overflow");
  if (step.has("rounding")) inner.stochastic = step.choice("rounding") == "stochastic";
  if (step.has("seed")) inner.seed = wrap(step.constant("seed"), Type::u64);
  return inner;
}

Type Call::type_of(std::string_view name) const {
  const auto written = std::ranges::find(results, name, &Result::name);
  return written != results.end() ? written->encoding.type : input(name).type();
}

Cell Call::cell() const {
  Cell cell{step.op};
  for (const std::string_view name : definition_of(step.op).typed)
    cell.types.push_back(type_of(name));
  return cell;
}

std::vector<Call> for_each_result(Call call) {
  std::vector<Call> calls(call.results.size() - 1, call);
  calls.push_back(std::move(call));
  for (size_t i = 0; i < calls.size(); ++i) calls[i].asked = i;
  return calls;
}

}  // namespace tilecheck::reference
