#pragma once

#include <string>
#include <vector>

#include "properties/backend.h"

namespace tilecheck::properties {

/// An op and a combination of types: those of the op's `typed` operands.
struct Cell {
  Op op = Op::cast;
  std::vector<Type> types;

  /// As in "cast f32 f16".
  std::string text(char separator = ' ') const;

  auto operator<=>(const Cell&) const = default;
};

/// The cell of a step, or of the last op in its body.
Cell cell_of(const Step& step, const Case& within);

/// The cell of a program's last step.
Cell cell_of(const Case& program);

/// The combinations that the semantics allow, the likeliest to hold a fault first.
std::vector<Cell> cells_of(Op op);

/// How many times more often than the plainest cell this one deserves a visit.
int interest_of(const Cell& cell);

}  // namespace tilecheck::properties
