#include <fmt/format.h>

#include <utility>

#include "conformance/report/gaps.h"
#include "conformance/report/overview.h"
#include "conformance/report/report.h"
#include "conformance/system/output.h"

namespace tilecheck::conformance {
namespace {

/// Keeps a long list from pushing the rest off the screen.
std::vector<std::string> shortened(std::vector<std::string> lines) {
  constexpr size_t kShown = 8;
  if (lines.size() <= kShown + 1) return lines;
  lines[kShown] = fmt::format("and {} more lines; --json has them all", lines.size() - kShown);
  lines.resize(kShown + 1);
  return lines;
}

std::string group_text(const Record& record, const CauseGroup& group) {
  const FailureRecord& example = group.example();
  std::string text =
      fmt::format("{} {}: {}\n", example.known ? "KNOWN" : "FAIL", record.backend, example.cause);
  if (group.failures.size() > 1 || example.known) {
    text += labelled("in", shortened(cell_patterns(group.cells())));
  }
  if (example.known) return text;
  return text + labelled("case", {place_text(example.finding)}) + failure_text(example);
}

std::string counts_text(const Record& record) {
  return fmt::format("{} That took {:.1f} s{}.\n", scope_text(record), record.seconds,
                     is_seeded(record) ? fmt::format(", with seed {}", record.seed) : "");
}

std::string gaps_text(const Record& record) {
  const auto by_kind = gaps_by_kind(record);
  std::string text = by_kind.empty() ? "" : "Not checked:\n";
  for (const auto& [kind, lines] : by_kind) {
    std::string_view label = kind;
    for (const std::string& line : shortened(lines))
      text += fmt::format("  {:<14}{}\n", std::exchange(label, ""), line);
  }
  return text;
}

std::string coverage_text(const Record& record) {
  const CellResults results = results_of(record);
  if (results.empty()) return "";
  int64_t reached = 0;
  for (const auto& [cell, tally] : record.cells) reached += count_reached(tally.coverage);
  std::string text = "Combinations of op and types: " + statuses_text(results);
  if (reached > 0)
    text +=
        ".\nCombinations with form, layout and value class too: " + grouped(reached) + " reached";
  return text + ".\n";
}

}  // namespace

std::string summary_text(const Record& record) {
  std::string text;
  for (const CauseGroup& group : groups_of(record)) text += group_text(record, group) + "\n";
  if (!record.fixed.empty()) {
    text += "FIXED: these known failures were not seen, though their op and types were run\n" +
            labelled("", shortened(record.fixed)) + "\n";
  }
  text += counts_text(record) + coverage_text(record) + gaps_text(record);
  for (const std::string& caveat : caveats_of(record)) text += caveat + "\n";
  text += verdict_text(record, record.backend);
  if (const std::string failures = failures_text(record); !failures.empty()) {
    text += ": " + failures;
  }
  return printable(text + ".\n");
}

}  // namespace tilecheck::conformance
