#pragma once

#include <string>
#include <vector>

#include "conformance/backends/open.h"

namespace tilecheck::conformance {

/// What a run is to check, and where its results go.
struct Settings {
  BackendOptions backend;
  std::string contract = "exact";
  std::vector<std::string> ops;     // Empty: all.
  std::vector<std::string> types;   // Empty: all.
  std::vector<std::string> limits;  // In the words of `parse_limits`.
  bool large = false;
  int jobs = 0;  // 0: one for each processor.
  std::string shard;
  std::string instruction_set;

  std::string out;     // A folder for the failing cases.
  std::string report;  // A folder for the three report files.
  std::string known;
  std::string write_known;
  bool json = false;
  std::string program = "tilecheck";  // As it was invoked, for the commands that we print.
};

}  // namespace tilecheck::conformance
