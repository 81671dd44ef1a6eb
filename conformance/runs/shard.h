#pragma once

#include <string_view>

#include "conformance/report/record.h"

namespace tilecheck::conformance {

/// Reads `I/N`, or `auto` for this process's place in a Slurm array and among the ranks of `srun`
/// or MPI. `auto/N` and `auto/TASKS` say what the whole run is, where the launcher cannot; TASKS is
/// written as for `sbatch --array`. Empty is the whole run. Throws InputError.
Shard parse_shard(std::string_view text);

}  // namespace tilecheck::conformance
