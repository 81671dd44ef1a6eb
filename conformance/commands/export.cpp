#include <fmt/format.h>

#include <algorithm>

#include "conformance/commands/commands.h"
#include "conformance/offline/export_folder.h"
#include "conformance/runs/case_files.h"
#include "conformance/runs/testbed.h"
#include "conformance/system/console.h"
#include "conformance/system/output.h"
#include "properties/campaign/schedule.h"
#include "reference/files/json_writer.h"
#include "reference/programs/stretch.h"

namespace tilecheck::conformance::commands {

using namespace reference;
using namespace properties;

namespace {

constexpr int64_t kExportedCases = 500;
constexpr int64_t kLargestExported = 1 << 18;  // In elements, unless large files are asked for.

/// The cells of the chosen ops and types, each with those of the chosen features that it has.
Support chosen_support(const Options& options) {
  const Limits limits = given_limits(options);
  Features wanted;
  for (const std::string& name : options.features) {
    wanted.emplace(feature_names()[find_name("feature", name, feature_names())]);
  }
  Support support;
  for (auto& [cell, all] : full_support(chosen_ops(options))) {
    std::erase_if(all.features, [&](const std::string& name) { return !wanted.contains(name); });
    // Files hold contiguous arrays.
    if (limits.allows(cell.types)) support[cell] = {all.features, {}, limits, limits, false};
  }
  if (support.empty()) {
    throw InputError("--types", "all the types of some form of the ops, outputs included", "none");
  }
  return support;
}

size_t export_generated(const Options& options) {
  const Support support = chosen_support(options);
  const Schedule schedule(support, false, options.seed.value_or(1),
                          options.large ? limits::kElements : kLargestExported);
  ExportWriter writer(options.out);
  for (int64_t i = 0; i < options.cases.value_or(kExportedCases); ++i) {
    const Recipe recipe = schedule.at(i);
    writer.add(unfolded(generate(recipe, Description(), support.at(recipe.cell))));
  }
  return writer.finish();
}

size_t export_files(const Options& options) {
  std::vector<std::filesystem::path> files;
  for (const std::string& input : options.inputs) {
    std::ranges::copy(case_files_in(input), std::back_inserter(files));
  }
  ExportWriter writer(options.out);
  for (const auto& file : files) {
    const Trial trial = load_trial(file);
    try {
      writer.add(unfolded(trial.program));
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}: {}", file.string(), error.what()));
    }
  }
  return writer.finish();
}

}  // namespace

int export_inputs(const Options& options) {
  const size_t calls = options.inputs.empty() ? export_generated(options) : export_files(options);
  const std::string manifest = std::filesystem::path(options.out) / kManifestName;
  const std::array<std::string, 3> next{options.program, "verify", manifest};
  print(options.json
            ? JsonValue::object({{"manifest", manifest}, {"calls", calls}}).text() + "\n"
            : printable(fmt::format("Exported {} call(s). Write each result where the manifest "
                                    "says, then run\n  {}\n",
                                    calls, shell_command(next))));
  return 0;
}

}  // namespace tilecheck::conformance::commands
