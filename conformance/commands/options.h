#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "conformance/backends/open.h"

namespace tilecheck::conformance {

struct SweepOptions {
  std::string op = "cast";
  std::string from;
  std::string to;
  std::string type;  // Of both operands, for an op other than cast.
  std::string overflow = "ieee";
  int from_scale = 0;
  int to_scale = 0;
  std::string a;
  std::string b;
  std::string form;
  std::string tolerance = "0";
};

/// The command line. Each command reads the members that it has flags for.
struct Options {
  std::string program = "tilecheck";  // As it was invoked, for the commands that we print.
  BackendOptions backend;
  std::string contract = "exact";
  bool json = false;

  std::vector<std::string> inputs;  // The positional arguments.
  std::string out;
  std::string report;  // A folder for the three report files.
  std::string known;
  std::string write_known;

  std::optional<uint64_t> seed;
  std::optional<int64_t> cases;
  std::optional<double> time;
  std::vector<std::string> ops;
  int jobs = 0;  // 0: one for each processor.
  std::string shard;
  std::string instruction_set;

  bool explain = false;
  int64_t index = 0;
  int seeds = 3;
  SweepOptions sweep;

  std::vector<std::string> types;
  std::vector<std::string> limits;
  bool large = false;
  std::vector<std::string> features;
  std::string testfloat;  // The name of a function.
};

}  // namespace tilecheck::conformance
