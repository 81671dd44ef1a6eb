#include "conformance/runs/case_files.h"

#include <algorithm>

#include "reference/files/case_file.h"

namespace tilecheck::conformance {

namespace fs = std::filesystem;

std::vector<fs::path> case_files_in(const fs::path& path) {
  if (!fs::is_directory(path)) return {path};
  std::vector<fs::path> files;
  for (const auto& entry : fs::recursive_directory_iterator(path)) {
    const fs::path& file = entry.path();
    const bool hidden = file.filename().string().starts_with('.');
    const bool is_json = file.extension() == ".json" || file.extension() == ".JSON";
    if (is_json && !hidden && file.filename() != "report.json" && !entry.is_directory())
      files.push_back(file);
  }
  std::ranges::sort(files);
  return files;
}

properties::Trial load_trial(const fs::path& file) {
  reference::Case program = reference::load_case(file);
  try {
    const auto refusal = reference::execute(program).refusal;
    if (refusal && program.refused.empty() && !program.expect.empty())
      throw reference::InputError(refusal->what());
  } catch (const reference::InputError& error) {
    throw reference::InputError(file.string() + ": " + error.what());
  }
  return {std::move(program), "", file.string()};
}

}  // namespace tilecheck::conformance
