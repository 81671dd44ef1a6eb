#pragma once

#include <tilecheck_backend.h>

#include <cstdint>
#include <string>
#include <vector>

namespace tilecheck {

struct CheckSettings {
  std::string contract = "exact";  // A preset's name, or a file.
  uint64_t seed = 1;
  int64_t cases = 2000;
  double timeout = 5;      // Seconds, after which one call counts as a hang.
  std::string known{};     // A file of failures that do not fail the check.
  std::string failures{};  // A folder to save the shrunk cases in.
};

namespace conformance {

struct KernelVerdict {
  bool conforms = false;
  std::string text;
};

/// The work of `Conforms`. It runs the test named `test` again in a child process, where the same
/// call serves the kernels and never returns. `attempt` tells repeats of one test apart.
KernelVerdict check_kernels(const std::vector<tilecheck_kernel>& kernels,
                            const CheckSettings& settings, const std::string& test,
                            int64_t attempt);

}  // namespace conformance
}  // namespace tilecheck
