#pragma once

#include <string>
#include <vector>

#include "conformance/record.h"

namespace tilecheck::conformance {

struct Part {
  std::string source;  // For messages.
  Record record;
};

/// The record that the run would have given in one piece, whatever the order of the parts. It
/// started with the first shard and took as long as the slowest. Throws InputError unless there is
/// exactly one part for each shard of one run.
Record merge_parts(const std::vector<Part>& parts);

}  // namespace tilecheck::conformance
