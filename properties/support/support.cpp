#include "properties/support/support.h"

#include <algorithm>

#include "properties/generators/op_generator.h"
#include "reference/programs/interpreter.h"

namespace tilecheck::properties {

using namespace reference;

std::vector<Cell> cells_of(Op op) {
  std::vector<Cell> cells;
  for (const Types& types : definition_of(op).combinations) cells.push_back({op, types});
  std::ranges::stable_sort(cells, std::greater(), interest_of);
  return cells;
}

int interest_of(const Cell& cell) {
  const auto own = generator_of(cell.op).interest;
  return (own != nullptr ? own : usual_interest)(cell);
}

bool needs_tolerance(const Case& single) {
  const Step& step = single.program.front();
  if (definition_of(step.op).find(kToleranceName) == nullptr ||
      step.constant("tolerance").is_zero())
    return false;
  Call call = first_call(single);
  const Array as_given = exact_kernel(call);
  call.step.arguments["tolerance"] = Constant::of(0);
  return exact_kernel(call) != as_given;
}

Support full_support(const std::vector<Op>& ops) {
  Support support;
  for (const Op op : ops) {
    for (const Cell& cell : cells_of(op)) support[cell].features = names_in(features_of(cell));
  }
  return support;
}

}  // namespace tilecheck::properties
