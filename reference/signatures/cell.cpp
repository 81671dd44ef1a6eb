#include "reference/signatures/cell.h"

#include <algorithm>

#include "reference/signatures/op.h"

namespace tilecheck::reference {

std::string Cell::text(char separator) const {
  std::string result(name_of(op));
  for (const Type type : types) result.append(1, separator).append(name_of(type));
  return result;
}

Type Cell::type_of(std::string_view operand) const {
  const OpDefinition& definition = definition_of(op);
  if (const auto own = definition.parameter(operand).type) return own(*this);
  const auto typed = std::ranges::find(definition.typed, operand);
  return types[typed == definition.typed.end() ? 0 : typed - definition.typed.begin()];
}

Type Cell::result_type() const { return type_of(definition_of(op).results.front()); }
Type Cell::operand_type() const { return type_of(definition_of(op).operand); }

Cell cell_of(const Step& step, std::span<const Tensor> tensors) {
  if (!step.body.empty()) return cell_of(step.body.back(), tensors);
  Cell cell{step.op};
  for (const std::string_view name : definition_of(step.op).typed)
    cell.types.push_back(tensors[step.view(name).tensor].array.type());
  return cell;
}

Cell cell_of(const Case& program) {
  return program.program.empty() ? Cell{parse_op("repeat")}
                                 : cell_of(program.program.back(), program.tensors);
}

}  // namespace tilecheck::reference
