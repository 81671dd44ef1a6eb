#pragma once

#include <string_view>

#include "conformance/record.h"

namespace tilecheck::conformance {

/// Reads `I/N`, or `auto` for the rank and size that Open MPI or Slurm set; empty is the whole
/// run. Throws InputError.
Shard parse_shard(std::string_view text);

}  // namespace tilecheck::conformance
