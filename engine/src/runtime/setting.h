// What the compiler has decided for a whole executable, and for one op.
#pragma once

#include <algorithm>

#include "kernels/kernels.h"
#include "tilecheck/engine/executable.h"

namespace tilecheck::engine {

struct Setting {
  // How many threads to give work of this size.
  int shares_for(int64_t bytes) const {
    return static_cast<int>(std::clamp<int64_t>(bytes / thresholds.bytes_per_thread, 1, threads));
  }

  const Kernels& kernels;
  Target target;
  int threads;
  Thresholds thresholds;
};

enum TrapKind : uint8_t { kTrapInvalid = 1, kTrapDivideByZero = 2, kTrapOverflow = 4 };

// A Behaviour with nothing left to inherit.
struct Mode {
  Overflow overflow = Overflow::ieee;
  uint8_t traps = 0;  // The enabled TrapKinds.
  bool stochastic = false;
  uint64_t seed = 0;
};

}  // namespace tilecheck::engine
