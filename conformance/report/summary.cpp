#include <fmt/core.h>

#include <bit>

#include "conformance/output.h"
#include "conformance/report/json_text.h"
#include "conformance/report/overview.h"
#include "conformance/report/report.h"

namespace tilecheck::conformance {
namespace {

constexpr size_t kListedLines = 8;

/// A line for each item, up to a screenful.
std::string listed(const std::vector<std::string>& items, std::string_view label) {
  std::string text;
  for (size_t i = 0; i < items.size(); ++i) {
    if (i == kListedLines && items.size() > i + 1) {
      return text +
             fmt::format("  {:<10}and {} more lines; --json has them all\n", "", items.size() - i);
    }
    text += fmt::format("  {:<10}{}\n", i == 0 ? label : "", items[i]);
  }
  return text;
}

std::string group_text(const Record& record, const CauseGroup& group) {
  const FailureRecord& example = group.example();
  const Finding& finding = example.finding;
  std::string text =
      fmt::format("{} {}: {}\n", example.known ? "KNOWN" : "FAIL", record.backend, example.cause);
  if (group.failures.size() > 1 || example.known) {
    text += listed(cell_patterns(group.cells()), "in");
  }
  if (example.known) return text;
  return text + fmt::format("  {:<10}{}{}\n{}", "case", finding.cell.text(),
                            finding.instruction_set.empty() ? "" : " on " + finding.instruction_set,
                            failure_text(example));
}

std::string counts_text(const Record& record) {
  const Tally total = record.total();
  std::string text = fmt::format("Checked {} and {} in {:.1f} s", counted(total.cases, "case"),
                                 counted(total.elements, "element"), record.seconds);
  if (record.generator_version > 0 && (record.command == "fuzz" || record.command == "report")) {
    text += fmt::format(", seed {}", record.seed);
  }
  if (total.unsupported > 0) text += "; the backend declined " + grouped(total.unsupported);
  return text + ".\n";
}

std::string coverage_text(const Record& record) {
  const CellResults results = results_of(record);
  std::vector<std::string> counts;
  for (size_t status = 0; status < kCellStatusNames.size(); ++status) {
    const int64_t count = count_of(results, static_cast<CellStatus>(status));
    if (count > 0) counts.push_back(fmt::format("{} {}", count, kCellStatusNames[status]));
  }
  if (counts.empty()) return "";
  int64_t reached = 0;
  for (const auto& [cell, tally] : record.cells) {
    for (const auto& [key, classes] : tally.coverage) reached += std::popcount(classes);
  }
  std::string text = "Combinations of op and types: " + joined(counts, ", ");
  if (reached > 0) text += fmt::format("; {} with form, layout and value class", grouped(reached));
  return text + ".\n";
}

}  // namespace

std::string summary_text(const Record& record) {
  std::string text;
  for (const CauseGroup& group : groups_of(record)) text += group_text(record, group) + "\n";
  if (!record.fixed.empty()) {
    text += "FIXED: these known failures were not seen, though their op and types were run\n" +
            listed(record.fixed, "") + "\n";
  }
  text += counts_text(record) + coverage_text(record);
  for (const std::string& caveat : caveats_of(record)) text += caveat + "\n";
  text += verdict_text(record);
  if (const std::string failures = failures_text(record); !failures.empty()) {
    text += ": " + failures;
  }
  return printable(text + ".\n");
}

}  // namespace tilecheck::conformance
