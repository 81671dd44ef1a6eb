#include "properties/support/cell.h"

#include <algorithm>

#include "properties/generators/ops/steps.h"
#include "reference/signatures/op.h"

namespace tilecheck::properties {

std::string Cell::text(char separator) const {
  std::string result(name_of(op));
  for (const Type type : types) result.append(1, separator).append(name_of(type));
  return result;
}

Cell cell_of(const Step& step, const Case& within) {
  if (!step.body.empty()) return cell_of(step.body.back(), within);
  Cell cell{step.op};
  for (const std::string_view name : definition_of(step.op).typed) {
    cell.types.push_back(within.tensors[step.view(name).tensor].array.type());
  }
  return cell;
}

Cell cell_of(const Case& program) {
  return program.program.empty() ? Cell{Op::repeat} : cell_of(program.program.back(), program);
}

std::vector<Cell> cells_of(Op op) {
  std::vector<Cell> cells;
  for (const Types& types : generator_of(op).combinations) cells.push_back({op, types});
  std::ranges::stable_sort(cells, std::greater(), interest_of);
  return cells;
}

// Kernels for the types that models compute in are the hand-tuned ones, with the most paths.
int interest_of(const Cell& cell) {
  const auto all = [&](auto test) { return std::ranges::all_of(cell.types, test); };
  const bool touches_arithmetic = std::ranges::any_of(cell.types, is_arithmetic);
  if (cell.op == Op::cast) {
    const Type from = cell.types[0];
    const Type to = cell.types[1];
    const bool narrows = is_arithmetic(to) ? from == Type::f64 || is_arithmetic(from)
                                           : is_scalable(to) && from == Type::f32;
    if (narrows && from != to) return 10;
    if (touches_arithmetic && all([](Type t) { return is_arithmetic(t) || is_scalable(t); }))
      return 4;
    return touches_arithmetic || from == Type::f64 ? 2 : 1;
  }
  if (cell.op == Op::histogram) return is_arithmetic(cell.types[0]) ? 10 : 3;
  if (cell.op == Op::check_accuracy) return 8;
  const bool one_type = cell.types.front() == cell.types.back();
  if (!all(is_arithmetic))
    return cell.op == Op::scaled_add && one_type ? 6 : touches_arithmetic || one_type ? 3 : 1;
  if (cell.op != Op::scaled_add) return one_type ? 10 : 4;
  return one_type ? 40 : 12;
}

}  // namespace tilecheck::properties
