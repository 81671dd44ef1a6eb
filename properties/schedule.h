#pragma once

#include <vector>

#include "properties/generators/generate.h"

namespace tilecheck::properties {

/// Which case has which index. It goes in rounds, each of which visits every supported cell, the
/// more interesting ones more often, with the ops interleaved. So few cells mean deep runs.
class Schedule {
 public:
  /// With `programs`, some cases have several steps, and some are invalid.
  Schedule(const Support& support, bool programs, uint64_t seed);

  int64_t round_length() const { return std::ssize(slots_); }

  /// Requires some supported cell.
  Recipe at(int64_t index) const;

 private:
  struct Slot {
    Recipe recipe;        // As in the first round.
    uint64_t visits = 1;  // By such slots to its cell in one round.
    double position = 0;
  };

  std::vector<Slot> slots_;
  uint64_t seed_;
  int64_t large_odds_;
};

}  // namespace tilecheck::properties
