// Whole cases of one op.
#include "properties/gen/drawn.h"
#include "properties/gen/smaller_cases.h"
#include "properties/generators/generate.h"
#include "properties/generators/machine.h"
#include "reference/errors.h"
#include "reference/signatures/op.h"

namespace tilecheck::gen {
namespace {

using properties::Draw;
using reference::Case;
using reference::Cell;

// This is more turns than any op has combinations of options.
constexpr int64_t kTurns = 1000;

properties::Support support_of(reference::Op op) {
  if (!computes_elements(op))
    throw reference::InputError("cases", "an op that computes elements", name_of(op));
  return properties::full_support({op});
}

/// The cells are among those of `support`, and one that is listed twice is twice as likely.
rc::Gen<Case> cases_in(const std::vector<Cell>& cells, const properties::Support& support) {
  const auto make = [=](Draw& draw, int size) {
    const Cell cell = draw.pick(cells);
    const properties::Plan plan{.support = support.at(cell),
                                .turn = static_cast<uint64_t>(draw.between(0, kTurns)),
                                .layout = static_cast<properties::Layout>(
                                    draw.between(0, std::ssize(properties::kLayoutNames) - 1)),
                                .texture = draw_texture(draw),
                                .count = draw_count(draw, size)};
    Case single = generate(cell, plan, draw.bulk().next());
    draw_machine(draw, {}, single);
    return single;
  };
  return drawn(make, &smaller_cases);
}

}  // namespace

rc::Gen<Case> cases(std::string_view op) {
  const properties::Support support = support_of(reference::parse_op(op));
  std::vector<Cell> cells;
  for (const auto& entry : support)
    cells.insert(cells.end(), properties::interest_of(entry.first), entry.first);
  return cases_in(cells, support);
}

rc::Gen<Case> cases(std::string_view op, const std::vector<reference::Type>& types) {
  const Cell cell{reference::parse_op(op), types};
  const properties::Support support = support_of(cell.op);
  if (!support.contains(cell))
    throw reference::InputError("cases", "an op and types that go together", cell.text());
  return cases_in({cell}, {*support.find(cell)});
}

}  // namespace tilecheck::gen
