#pragma once

#include <map>
#include <string>
#include <string_view>

#include "reference/programs/case.h"
#include "reference/programs/placement.h"

namespace tilecheck::reference {

/// The floating-point behaviour in force.
struct Behaviour {
  Overflow overflow = Overflow::ieee;
  bool trap_invalid = false;
  bool trap_divide_by_zero = false;
  bool trap_overflow = false;
  bool stochastic = false;
  uint64_t seed = 0;

  /// This behaviour, with what a `behaviour` step or an op's `overflow` overrides.
  Behaviour within(const Step& step) const;
};

/// One execution of an op, with its inputs read: all that its result depends on.
struct Call {
  Step step;
  std::map<std::string, Array, std::less<>> inputs;  // Element-wise ones have the output's shape.
  Encoding out;
  Placement written;
  Behaviour behaviour;
  uint64_t execution = 0;
  /// In a stretched case, the true shape of each operand; the arrays are then their cores.
  std::map<std::string, Shape, std::less<>> stretched;

  const Array& input(std::string_view name) const { return inputs.find(name)->second; }

  const Shape& full_shape(std::string_view name) const {
    const auto found = stretched.find(name);
    return found != stretched.end() ? found->second : input(name).shape;
  }

  /// A constant's value, or a one-element tensor's.
  Real scalar(std::string_view name) const {
    return step.is_tensor(name) ? input(name).value(0) : step.constant(name);
  }
};

}  // namespace tilecheck::reference
