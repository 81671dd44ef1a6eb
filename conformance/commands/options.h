#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "conformance/runs/settings.h"
#include "conformance/sweep/sweep_options.h"

namespace tilecheck::conformance {

/// The command line. Each command reads the members that it has flags for.
struct Options : Settings {
  std::vector<std::string> inputs;  // The positional arguments.

  std::optional<uint64_t> seed;
  std::optional<int64_t> cases;
  std::optional<double> time;

  bool explain = false;
  int64_t index = 0;
  int seeds = 3;
  SweepOptions sweep;
  std::vector<std::string> features;
  std::string testfloat;  // The name of a function.
};

}  // namespace tilecheck::conformance
