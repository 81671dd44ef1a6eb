#include "reference/signatures/op.h"

#include <algorithm>

#include "reference/errors.h"
#include "reference/ops/definitions.h"

namespace tilecheck::reference {

Parameter overflow_parameter() {
  return {"overflow", Role::choice, true, std::string("ieee"), kOverflowNames};
}

Parameter tolerance_parameter() {
  return {"tolerance", Role::constant, true, Constant::parse("1e-6")};
}

const Parameter& OpDefinition::parameter(std::string_view parameter_name) const {
  const auto found = std::ranges::find(parameters, parameter_name, &Parameter::name);
  if (found == parameters.end()) throw unknown_name("parameter", parameter_name, {});
  return *found;
}

std::string_view OpDefinition::written() const {
  const auto found = std::ranges::find_if(parameters, &Parameter::is_written);
  return found == parameters.end() ? "" : found->name;
}

const Parameter& OpDefinition::principal() const {
  const Parameter& output = parameter(written());
  return output.axes.back() == "..." ? output : parameters.front();
}

std::vector<Op> all_ops() {
  std::vector<Op> ops;
  for (int i = 0; i <= static_cast<int>(Op::behaviour); ++i) ops.push_back(static_cast<Op>(i));
  return ops;
}

const OpDefinition& definition_of(Op op) {
#define TILECHECK_DEFINITION(name) ops::name(),
  static const std::vector<OpDefinition> definitions{TILECHECK_ALL_OPS(TILECHECK_DEFINITION)};
#undef TILECHECK_DEFINITION
  return definitions[static_cast<size_t>(op)];
}

Op parse_op(std::string_view name) {
  std::vector<std::string_view> names;
  for (const Op op : all_ops()) names.push_back(name_of(op));
  return static_cast<Op>(find_name("op", name, names));
}

}  // namespace tilecheck::reference
