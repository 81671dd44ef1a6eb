#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "reference/signatures/cell.h"

namespace tilecheck::reference {

enum class Role : uint8_t {
  element,   // A tensor with one element for each of the first result's, once broadcast.
  whole,     // A tensor that is read in some other pattern.
  scalar,    // A constant, or a tensor of one element.
  output,    // A result.
  updated,   // A result that is read too.
  constant,  //
  count,     // A constant that is a u64.
  flag,
  choice,
};

/// Among the names of axes, this stands for any number more, which line up from the last as in
/// broadcasting.
inline constexpr std::string_view kMoreAxes = "...";

struct Parameter {
  std::string_view name;
  Role role;
  bool optional = false;
  std::optional<Argument> fallback;
  std::span<const std::string_view> choices;
  /// A tensor's axes. Operands line up along those that have the same name.
  std::vector<std::string_view> axes{kMoreAxes};
  bool can_stretch = true;   // False if repeating its elements would change their meaning.
  std::string_view read_if;  // The flag without which an updated tensor is only written.
  /// A tensor's type, if it is not `typed` and need not have the first typed operand's.
  Type (*type)(const Cell&) = nullptr;
  /// For an optional parameter that matters only in some cells: whether this is one.
  bool (*matters_in)(const Cell&) = nullptr;
  /// For an element-wise input that some cells require to be a single value: whether this is one.
  bool (*single_in)(const Cell&) = nullptr;

  bool is_written() const { return role == Role::output || role == Role::updated; }
  bool takes_tensor() const {
    return is_written() || role == Role::element || role == Role::whole || role == Role::scalar;
  }
  bool is_single(const Cell& cell) const { return single_in != nullptr && single_in(cell); }

  bool has_fixed_rank() const { return axes.empty() || axes.back() != kMoreAxes; }
  int64_t least_rank() const { return std::ssize(axes) - (has_fixed_rank() ? 0 : 1); }
  /// The position of a named axis, if it has that one.
  std::optional<int64_t> axis(std::string_view axis_name) const;
};

// The parameters that mean the same in every op that has them.
inline constexpr std::string_view kOverflowName = "overflow";
inline constexpr std::string_view kToleranceName = "tolerance";
Parameter overflow_parameter();
Parameter tolerance_parameter(bool (*matters_in)(const Cell&) = nullptr);

}  // namespace tilecheck::reference
