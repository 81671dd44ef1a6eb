#include "conformance/report/known.h"

#include <algorithm>

#include "conformance/report/json_text.h"

namespace tilecheck::conformance {
namespace {

constexpr int kKnownFormat = 1;

std::string fixed_prefix(const Cell& cell) { return cell.text() + ": "; }

}  // namespace

KnownFailures read_known_failures(const Field& file) {
  file.require_format(kKnownFormat);
  file.allow_keys({"format", "note", "known"});
  KnownFailures known;
  for (const Field& entry : file.at("known").items()) {
    entry.allow_keys({"op", "types", "cause", "note"});
    known.emplace(read_cell(entry), entry.at("cause").string());
  }
  return known;
}

void apply_known_failures(const KnownFailures& known, Record& record) {
  std::set<Cell> failing;
  for (FailureRecord& failure : record.failures) {
    failure.known = known.contains({failure.finding.cell, valid_utf8(failure.cause)});
    failing.insert(failure.finding.cell);
  }
  record.fixed.clear();
  for (const auto& [cell, cause] : known) {
    const auto run = record.cells.find(cell);
    if (run != record.cells.end() && run->second.cases > 0 && !failing.contains(cell)) {
      record.fixed.push_back(fixed_prefix(cell) + cause);
    }
  }
  std::sort(record.fixed.begin(), record.fixed.end());
}

std::string known_failures_text(const Record& record) {
  const auto entries = texts_of(record.failures, [](const FailureRecord& failure) {
    return cell_json(failure.finding.cell, {{"cause", json_string(failure.cause)}});
  });
  return json_document({{"format", std::to_string(kKnownFormat)}, {"known", json_lines(entries)}});
}

bool is_fixed_entry_of(const Cell& cell, std::string_view line) {
  return line.starts_with(fixed_prefix(cell));
}

}  // namespace tilecheck::conformance
