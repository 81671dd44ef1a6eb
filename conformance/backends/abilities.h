#pragma once

#include <optional>
#include <string>
#include <vector>

#include "conformance/backends/protocol.h"
#include "reference/programs/case.h"

namespace tilecheck::conformance {

bool has_tensor_scalar(const reference::Step& step);

/// For a valid case of one op: something that it needs and a kernel has not declared.
std::optional<Ability> missing_ability(const reference::Case& single, Abilities declared);

/// The names of the abilities that would let more of an op be tested, and are not declared.
std::vector<std::string> undeclared_abilities(reference::Op op, Abilities declared);

}  // namespace tilecheck::conformance
