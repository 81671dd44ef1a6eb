// Counting what the mappings put on each tile.
#pragma once

#include <span>

#include "compile/lowering.h"
#include "tilecheck/engine/profile.h"

namespace tilecheck::engine {

std::vector<int64_t> bytes_per_tile(std::span<const std::shared_ptr<Variable>> variables,
                                    const Target& target);

ComputeSetProfile profile_of(const LoweredSet& set, const Target& target);

}  // namespace tilecheck::engine
