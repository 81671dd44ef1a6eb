#pragma once

#include <span>
#include <string>
#include <vector>

#include "reference/programs/case.h"

namespace tilecheck::reference {

using Types = std::vector<Type>;

/// An op and a combination of types: those of the op's `typed` operands.
struct Cell {
  Op op;
  Types types;

  /// As in "cast f32 f16".
  std::string text(char separator = ' ') const;

  /// The type that a tensor operand has here.
  Type type_of(std::string_view operand) const;
  /// That of the first result.
  Type result_type() const;
  /// The one that the precision `operand` stands for.
  Type operand_type() const;

  auto operator<=>(const Cell&) const = default;
};

/// The cell of a step, or of the last op in its body.
Cell cell_of(const Step& step, std::span<const Tensor> tensors);

/// The cell of a program's last step.
Cell cell_of(const Case& program);

}  // namespace tilecheck::reference
