#include "conformance/report/known.h"

#include <algorithm>

#include "conformance/report/cell_json.h"
#include "conformance/report/text.h"
#include "properties/campaign/campaign.h"

namespace tilecheck::conformance {

using namespace reference;
using namespace properties;

namespace {

constexpr int kKnownFormat = 1;

std::string fixed_prefix(const Cell& cell) { return cell.text() + ": "; }

}  // namespace

KnownFailures read_known_failures(const Field& file) {
  file.require_format(kKnownFormat);
  file.allow_keys({"format", "note", "known"});
  KnownFailures known;
  for (const Field& entry : file.at("known").items()) {
    entry.allow_keys(
        {"op", "types", "cause", "note", "symptoms", "sizes", "most_wrong", "departures"});
    known.push_back({read_cell(entry), entry.at("cause").string(), read_footprint(entry),
                     departures_of_entry(entry)});
  }
  return known;
}

const KnownFailure* entry_for(const KnownFailures& known, const KnownFailure& found) {
  if (found.cause.empty() || found.cause == kNotDiagnosed) return nullptr;
  const std::string text = valid_utf8(found.cause);
  const bool is_model = !found.departures.empty() && found.cause != kUnexplained;
  const auto excuses = [&](const KnownFailure& entry) {
    if (entry.cell != found.cell) return false;
    if (is_model && !entry.departures.empty()) return lists(entry.departures, found.departures);
    return entry.cause == text &&
           (entry.footprint ? entry.footprint->covers(found.footprint.value_or(Footprint{}))
                            : found.cause != kUnexplained);
  };
  const auto entry = std::ranges::find_if(known, excuses);
  return entry == known.end() ? nullptr : &*entry;
}

KnownFailure as_found(const Finding& finding, const Case& program) {
  const std::optional<int64_t> size = size_if_single(program);
  return {finding.cell, finding.headline(),
          Footprint{.sizes = size ? Sizes::of({*size}) : Sizes()}};
}

void apply_known_failures(const KnownFailures& known, Record& record) {
  std::set<Cell> failing;
  for (FailureRecord& failure : record.failures) {
    const Cell& cell = failure.finding.cell;
    const auto is_listed = [&](const std::string& cause, const Departures& departures) {
      return entry_for(known, {cell, cause, failure.footprint, departures}) != nullptr;
    };
    failure.known = (is_listed(failure.cause, failure.departures) ||
                     is_listed(failure.full_cause, failure.full_departures)) &&
                    std::ranges::all_of(failure.also, [&](const std::string& cause) {
                      return is_listed(cause, failure.departures);
                    });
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
  for (const auto& [cell, cause, footprint, departures] : known) {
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
  const auto add = [&](const KnownFailure& one) {
    JsonValue entry = cell_json(one.cell, {{"cause", one.cause}});
    if (one.cause != kUnexplained)
      entry.add_unless_empty({{"departures", departures_json(one.departures)}});
    add_footprint(one.footprint, entry);
    if (written.insert(entry.text()).second) entries.push(std::move(entry));
  };
  for (const FailureRecord& failure : record.failures) {
    const Cell& cell = failure.finding.cell;
    add({cell, failure.cause, failure.footprint, failure.departures});
    for (const std::string& cause : failure.also) add({cell, cause, {}, failure.departures});
  }
  return JsonValue::object({{"format", kKnownFormat}, {"known", entries}}).document();
}

bool is_fixed_entry_of(const Cell& cell, std::string_view line) {
  return line.starts_with(fixed_prefix(cell));
}

}  // namespace tilecheck::conformance
