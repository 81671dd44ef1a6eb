#include <fmt/format.h>

#include <algorithm>

#include "reference/errors.h"
#include "reference/ops/definitions.h"

namespace tilecheck::reference {
namespace {

void fill_in_defaults(OpDefinition& definition) {
  for (const Parameter& parameter : definition.parameters) {
    if (parameter.is_written()) definition.results.push_back(parameter.name);
  }
  if (definition.operand.empty()) definition.operand = definition.parameters.front().name;
  if (definition.validate != nullptr || definition.bind == nullptr) return;
  definition.validate = require_signature;
  for (const char* kind : {"type", "shape"})
    definition.rules.push_back(fmt::format("{}.{}", definition.name, kind));
}

}  // namespace

Op::Op(const OpDefinition& definition) : definition_(&definition), name_(definition.name) {}

const std::vector<Op>& all_ops() {
  static const std::vector<OpDefinition> definitions = [] {
    std::vector<OpDefinition> all = ops::from_every_file();
    std::ranges::for_each(all, fill_in_defaults);
    std::ranges::sort(all, {}, &OpDefinition::name);
    return all;
  }();
  static const std::vector<Op> handles(definitions.begin(), definitions.end());
  return handles;
}

Op parse_op(std::string_view name) {
  std::vector<std::string_view> names;
  for (const Op op : all_ops()) names.push_back(name_of(op));
  return all_ops()[find_name("op", name, names)];
}

}  // namespace tilecheck::reference
