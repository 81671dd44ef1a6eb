// The rules of an op that has no validation of its own.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "reference/programs/operands.h"
#include "reference/signatures/op.h"

namespace tilecheck::reference {
namespace {

void require_named_axes(const Operands& operands, std::string_view rule) {
  const OpDefinition& definition = definition_of(operands.step().op);
  std::map<std::string_view, Shape> extents;  // Several, for `kMoreAxes`.
  for (const Parameter& parameter : definition.parameters) {
    if (!operands.step().is_tensor(parameter.name)) continue;
    const Shape& own = operands.shape(parameter.name);
    if (parameter.role == Role::scalar) {
      operands.require(operands.size(parameter.name) == 1, rule, parameter.name, "one element");
      continue;
    }
    const std::string required =
        fmt::format("axes [{}] that agree with the others'", fmt::join(parameter.axes, ", "));
    if (parameter.role == Role::element) {
      operands.require(broadcasts_to(own, operands.shape(definition.results.front())), rule,
                       parameter.name, required);
      continue;
    }
    const int64_t named = parameter.least_rank();
    operands.require(
        parameter.has_fixed_rank() ? std::ssize(own) == named : std::ssize(own) >= named, rule,
        parameter.name, required);
    for (int64_t axis = 0; axis < std::ssize(parameter.axes); ++axis) {
      const Shape part(own.begin() + axis, axis < named ? own.begin() + axis + 1 : own.end());
      operands.require(extents.try_emplace(parameter.axes[axis], part).first->second == part, rule,
                       parameter.name, required);
    }
  }
}

}  // namespace

void require_signature(const Operands& operands) {
  const OpDefinition& definition = definition_of(operands.step().op);
  const Cell cell = operands.cell();
  const std::string rule = fmt::format("{}.type", definition.name);
  operands.require(std::ranges::count(definition.combinations, cell.types) > 0, rule,
                   definition.typed.front(), "a combination of types that the op has");
  for (const Parameter& parameter : definition.parameters) {
    const std::string_view name = parameter.name;
    if (!operands.step().is_tensor(name) || parameter.role == Role::scalar) continue;
    operands.require(same_type(operands.type(name), cell.type_of(name)), rule, name,
                     name_of(cell.type_of(name)));
  }
  require_named_axes(operands, fmt::format("{}.shape", definition.name));
}

}  // namespace tilecheck::reference
