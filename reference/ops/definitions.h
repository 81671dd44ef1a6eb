// What an op's file needs. The build collects every ops/NAME.cpp, which defines
// `Definitions define_NAME()`.
#pragma once

#include "reference/oracle/element.h"
#include "reference/oracle/summation.h"
#include "reference/programs/operands.h"
#include "reference/programs/refusal.h"
#include "reference/signatures/op.h"

namespace tilecheck::reference::ops {

using Definitions = std::vector<OpDefinition>;
Definitions from_every_file();

/// A tensor parameter with named axes.
inline Parameter tensor(std::string_view name, Role role, std::vector<std::string_view> axes) {
  return {.name = name, .role = role, .axes = std::move(axes)};
}

// These build lists of combinations of types.
inline std::vector<Types> pairs(const Types& firsts, const Types& seconds) {
  std::vector<Types> result;
  for (const Type first : firsts) {
    for (const Type second : seconds) result.push_back({first, second});
  }
  return result;
}

/// Each type, as that of so many operands at once.
inline std::vector<Types> repeated(const Types& types, size_t times = 1) {
  std::vector<Types> result;
  for (const Type type : types) result.emplace_back(times, type);
  return result;
}

inline std::vector<Types> joined(std::vector<Types> first, const std::vector<Types>& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

/// The accuracy test, at the step's tolerance.
bool is_accurate(const Real& s, const Step& step);

/// The type that tolerance selection narrows a scalar to, if it is selected.
inline std::optional<Type> half_if(bool selected) {
  return selected ? std::optional(Type::f16) : std::nullopt;
}

/// For a scalar's site: kernels may narrow it, or leave it alone where the semantics might not.
bool scalar_matters(Departure departure, const Cell& cell);
std::string scalar_phrase(const Wording& wording);

/// How many times a counted loop runs its body. Throws Refusal.
uint64_t loop_turns(const Step& loop, const Real& limit);

}  // namespace tilecheck::reference::ops
