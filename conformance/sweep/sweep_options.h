#pragma once

#include <algorithm>
#include <string>

#include "reference/signatures/op.h"

namespace tilecheck::conformance {

struct SweepOptions {
  /// By default, the op that converts.
  std::string op{name_of(*std::ranges::find_if(
      reference::all_ops(), [](reference::Op one) { return definition_of(one).converts; }))};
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
