#pragma once

#include <filesystem>
#include <vector>

#include "conformance/offline/answer.h"
#include "conformance/offline/manifest.h"

// A folder of inputs to run elsewhere, as docs/backends.md describes. These throw InputError.
namespace tilecheck::conformance {

class ExportWriter {
 public:
  /// Refuses a folder that holds anything: results from an earlier export would be judged
  /// against the new inputs.
  explicit ExportWriter(std::filesystem::path folder);

  /// Adds each op that the program runs, with the inputs that the reference gives it.
  void add(const reference::Case& program);

  /// Writes the manifest, without which the folder is no export. Gives the number of calls.
  size_t finish();

 private:
  std::filesystem::path folder_;
  std::vector<ManifestEntry> entries_;
};

/// Reads an export, given its folder or its manifest. A call with no result file is unsupported.
void read_answers(const std::filesystem::path& path, const AnswerSink& sink);

}  // namespace tilecheck::conformance
