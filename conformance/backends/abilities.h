// What a kernel can declare that it handles. Most abilities are those of an op's features, and a
// case that needs one is not offered without it. The ones named here choose how operands are laid
// out.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "reference/signatures/features.h"

namespace tilecheck::conformance {

inline constexpr std::string_view kStrides = "strides";
inline constexpr std::string_view kForwardStrides = "forward_strides";
inline constexpr std::string_view kOverlap = "overlap";
inline constexpr std::string_view kMapping = "mapping";

using Abilities = std::set<std::string_view>;

/// Those of all ops. A kernel may declare one that means nothing to its own.
const std::vector<std::string_view>& ability_names();

/// For a valid case of one op: something that it needs and a kernel has not declared.
std::optional<std::string_view> missing_ability(const reference::Case& single,
                                                const Abilities& declared);

/// The abilities that would let more of an op be tested, and are not declared.
std::vector<std::string> undeclared_abilities(reference::Op op, Abilities declared);

}  // namespace tilecheck::conformance
