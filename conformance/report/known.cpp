#include "conformance/report/known.h"
#include "conformance/report/cell_json.h"
#include "conformance/report/text.h"

#include <algorithm>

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
    entry.allow_keys({"op", "types", "cause", "note", "symptoms", "sizes", "most_wrong"});
    known.push_back({read_cell(entry), entry.at("cause").string(), read_footprint(entry)});
  }
  return known;
}

bool is_known(const KnownFailures& known, const Cell& cell, std::string_view cause,
              const std::optional<Footprint>& footprint) {
  if (cause.empty() || cause == kNotDiagnosed) return false;
  const std::string text = valid_utf8(cause);
  return std::ranges::any_of(known, [&](const KnownFailure& entry) {
    return entry.cell == cell && entry.cause == text &&
           (cause != kUnexplained ||
            (entry.footprint && footprint && entry.footprint->covers(*footprint)));
  });
}

void apply_known_failures(const KnownFailures& known, Record& record) {
  std::set<Cell> failing;
  for (FailureRecord& failure : record.failures) {
    const Cell& cell = failure.finding.cell;
    const auto is_listed = [&](const std::string& cause) {
      return is_known(known, cell, cause, failure.footprint);
    };
    failure.known = (is_listed(failure.cause) || is_listed(failure.full_cause)) &&
                    std::ranges::all_of(failure.also, is_listed);
    failing.insert(cell);
    const auto is_bare = [&](const KnownFailure& entry) {
      return entry.cell == cell && entry.cause == failure.cause && !entry.footprint;
    };
    if (!failure.known && failure.cause == kUnexplained && std::ranges::any_of(known, is_bare))
      failure.evidence +=
          " Its known failure lists no symptoms, so it excuses nothing; write it again with "
          "--write-known.";
  }
  record.sort_failures();
  record.fixed.clear();
  for (const auto& [cell, cause, footprint] : known) {
    const auto run = record.cells.find(cell);
    if (run != record.cells.end() && run->second.cases > 0 && !failing.contains(cell)) {
      record.fixed.push_back(fixed_prefix(cell) + cause);
    }
  }
  std::sort(record.fixed.begin(), record.fixed.end());
}

std::string known_failures_text(const Record& record) {
  auto entries = JsonValue::list().on_lines();
  std::set<std::string> written;
  const auto add = [&](const Cell& cell, const std::string& cause,
                       const std::optional<Footprint>& footprint) {
    JsonValue entry = cell_json(cell, {{"cause", cause}});
    add_footprint(footprint, entry);
    if (written.insert(entry.text()).second) entries.push(std::move(entry));
  };
  for (const FailureRecord& failure : record.failures) {
    add(failure.finding.cell, failure.cause, failure.footprint);
    for (const std::string& cause : failure.also) add(failure.finding.cell, cause, {});
  }
  return JsonValue::object({{"format", kKnownFormat}, {"known", entries}}).document();
}

bool is_fixed_entry_of(const Cell& cell, std::string_view line) {
  return line.starts_with(fixed_prefix(cell));
}

}  // namespace tilecheck::conformance
