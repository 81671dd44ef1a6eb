#pragma once

#include <string>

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

}  // namespace tilecheck::conformance
