#pragma once

#include <vector>

#include "properties/generators/generate.h"
#include "properties/generators/ladder.h"

namespace tilecheck::properties {

/// Which case has which index. It goes in rounds, each of which visits every supported cell, the
/// more interesting ones more often, with the ops interleaved. So few cells mean deep runs. Among
/// the early cases, every op climbs the ladder of sizes.
class Schedule {
 public:
  /// With `programs`, some cases have several steps, and some are invalid. Rungs of more than
  /// `largest` elements are left out, as are the huge ones.
  Schedule(const Support& support, bool programs, uint64_t seed,
           int64_t largest = reference::limits::kStretchedElements);

  int64_t round_length() const { return std::ssize(slots_); }

  /// Requires some supported cell.
  Recipe at(int64_t index) const;

  /// The huge rungs of each op, in the cell that needs the least memory and in the likeliest one.
  std::vector<Recipe> huge() const;

 private:
  struct Slot {
    Recipe recipe;        // As in the first round.
    uint64_t visits = 1;  // By such slots to its cell in one round.
    double position = 0;
  };

  void plan_rounds(bool programs);
  void plan_climb(int64_t largest);
  Recipe seeded(Recipe recipe, Prng& prng) const;

  Support support_;
  uint64_t seed_;
  std::vector<reference::Op> ops_;
  std::vector<Slot> slots_;
  int64_t large_odds_ = 0;
  std::vector<Recipe> climb_;
  std::vector<int64_t> climb_indices_;
};

}  // namespace tilecheck::properties
