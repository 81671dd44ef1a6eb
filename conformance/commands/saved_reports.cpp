#include "conformance/commands/commands.h"
#include "conformance/report/diff.h"
#include "conformance/report/merge.h"
#include "conformance/report/report.h"
#include "conformance/runs/run.h"
#include "conformance/system/output.h"
#include "reference/files/json_writer.h"

// The commands that start from saved reports and need no backend.

namespace tilecheck::conformance::commands {

using namespace reference;

namespace fs = std::filesystem;

int diff(const Options& options) {
  const Record old_record = load_record(options.inputs.at(0));
  const Difference difference = difference_of(old_record, load_record(options.inputs.at(1)));
  print(options.json ? difference_json(difference) : difference_text(difference));
  return difference.exit_status();
}

int merge(const Options& options) {
  std::vector<Part> parts;
  parts.reserve(options.inputs.size());
  // A missing shard must not leave an earlier verdict behind, but a part is not ours to remove.
  const auto holds_the_output = [&](const fs::path& input) {
    std::error_code missing;
    return fs::equivalent(fs::is_directory(input) ? input : fs::absolute(input).parent_path(),
                          options.report, missing);
  };
  if (std::ranges::none_of(options.inputs, holds_the_output)) remove_report(options.report);
  for (const std::string& input : options.inputs) parts.push_back({input, load_record(input)});
  Record whole = merge_parts(parts);
  if (!options.known.empty())
    apply_known_failures(read_known_failures(Field::load(options.known)), whole);
  save_cases_again(whole, fs::path(options.report) / "failures");
  return publish(whole, options);
}

int compare(const Options& options) {
  std::vector<Record> records;
  records.reserve(options.inputs.size());
  for (const std::string& input : options.inputs) records.push_back(load_record(input));
  prepare_folder(fs::path(options.out).parent_path());
  write_file(options.out, report_html(records));
  print(options.json ? JsonValue::object({{"file", options.out}}).document()
                     : "Report: " + printable(options.out) + "\n");
  return 0;
}

}  // namespace tilecheck::conformance::commands
