#pragma once

#include <map>
#include <string>
#include <string_view>

#include "reference/programs/placement.h"
#include "reference/signatures/cell.h"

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

/// Where one of an op's results goes.
struct Result {
  std::string_view name;
  Encoding encoding;
  Placement placement;
};

/// One execution of an op, with its inputs read: all that its results depend on. A call asks for
/// one of them, so that each is evaluated and judged as an array of its own.
struct Call {
  Step step;
  std::map<std::string, Array, std::less<>> inputs;  // Element-wise ones have been broadcast.
  std::vector<Result> results;
  Behaviour behaviour;
  uint64_t execution = 0;
  /// In a stretched case, the true shape of each operand; the arrays are then their cores.
  std::map<std::string, Shape, std::less<>> stretched;
  size_t asked = 0;  // A position in `results`.

  const Result& result() const { return results[asked]; }
  Result& result() { return results[asked]; }
  Encoding out() const { return result().encoding; }
  const Placement& written() const { return result().placement; }

  const Array& input(std::string_view name) const { return inputs.find(name)->second; }

  /// Of any tensor operand.
  Type type_of(std::string_view name) const;
  Cell cell() const;

  const Shape& full_shape(std::string_view name) const {
    const auto found = stretched.find(name);
    return found != stretched.end() ? found->second : input(name).shape;
  }

  /// A constant's value, or a one-element tensor's.
  Real scalar(std::string_view name) const {
    return step.is_tensor(name) ? input(name).value(0) : step.constant(name);
  }
};

/// The call as it asks for each of its results in turn.
std::vector<Call> for_each_result(Call call);

}  // namespace tilecheck::reference
