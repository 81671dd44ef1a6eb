#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "conformance/report/record.h"

namespace tilecheck::conformance {

struct Part {
  std::string source;  // For messages.
  Record record;
};

/// The record of the whole run, whatever the order of the parts. Each failure keeps its own shard's
/// diagnosis. The run started with the first shard and took as long as the slowest. Throws
/// InputError unless there is exactly one part for each shard of one run.
Record merge_parts(const std::vector<Part>& parts);

/// Saves each failure's case in the folder and points its replay command there, since a shard's
/// files may be on another machine. A case too long to be in the record stays where it was.
void save_cases_again(Record& record, const std::filesystem::path& folder);

}  // namespace tilecheck::conformance
