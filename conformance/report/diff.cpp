#include "conformance/report/diff.h"

#include <fmt/format.h>

#include "conformance/report/cell_json.h"
#include "conformance/report/overview.h"
#include "conformance/system/output.h"

namespace tilecheck::conformance {

using namespace reference;

namespace {

/// Each cause in a cell, with the failure that shows it or that it goes with.
std::map<std::string, const FailureRecord*> causes_in(const CellResult& result) {
  std::map<std::string, const FailureRecord*> causes;
  for (const FailureRecord* failure : result.failures) causes.emplace(failure->cause, failure);
  for (const FailureRecord* failure : result.failures) {
    for (const std::string& cause : failure->also) causes.emplace(cause, failure);
  }
  return causes;
}

/// Failures that no model explains are alike only if the new one shows no new symptom and, for a
/// crash or the like, no new size.
bool has_spread(const FailureRecord& then, const FailureRecord& now) {
  if (!then.footprint) return false;
  const Footprint reach = now.footprint.value_or(Footprint{});
  return now.finding.is_about_values()
             ? !std::ranges::includes(then.footprint->symptoms, reach.symptoms)
             : !then.footprint->sizes.includes(reach.sizes);
}

bool is_reworded(const FailureRecord& then, const FailureRecord& now) {
  return then.cause != kUnexplained && now.cause != kUnexplained &&
         lists(then.departures, now.departures) && lists(now.departures, then.departures);
}

void add_changes(const Cell& cell, const CellResult& then, const CellResult& now,
                 Difference& difference) {
  auto gone = causes_in(then);
  std::vector<Change> fresh;
  for (const auto& [cause, failure] : causes_in(now)) {
    auto old = gone.find(cause);
    if (old == gone.end()) {
      old = std::ranges::find_if(gone, [found = failure](const auto& entry) {
        return is_reworded(*entry.second, *found);
      });
    }
    if (old != gone.end() && !has_spread(*old->second, *failure)) {
      gone.erase(old);
      ++difference.unchanged;
    } else {
      fresh.push_back({cell, std::nullopt, cause, then.was_run(), failure->replay});
    }
  }
  // A cause that comes as another goes has taken its place.
  for (Change& change : fresh) {
    if (!gone.empty()) change.old_cause = gone.extract(gone.begin()).key();
    (change.old_cause ? difference.changed : difference.added).push_back(change);
  }
  for (const auto& entry : gone)
    difference.fixed.push_back({cell, entry.first, std::nullopt, true});
}

std::vector<std::string> comparison_caveats(const Record& old_record, const Record& new_record) {
  std::vector<std::string> caveats;
  if (old_record.contract != new_record.contract) {
    caveats.push_back(fmt::format("The contract was {} and is now {}.", old_record.contract,
                                  new_record.contract));
  }
  if (old_record.seed != new_record.seed || old_record.settings != new_record.settings ||
      old_record.generator_version != new_record.generator_version) {
    caveats.emplace_back(
        "The seeds, settings or generators differ, so a rare fault may come or go.");
  }
  for (const std::string& caveat : caveats_of(old_record)) caveats.push_back("OLD: " + caveat);
  for (const std::string& caveat : caveats_of(new_record)) caveats.push_back("NEW: " + caveat);
  if (new_record.total().cases == 0) caveats.emplace_back("NEW: Nothing was checked.");
  return caveats;
}

std::string change_heading(const Change& change) {
  if (!change.new_cause) return change.old_cause.value_or("passed before");
  if (change.old_cause == change.new_cause) return *change.new_cause + ", in more ways or sizes";
  if (change.old_cause) return *change.new_cause + "\n  was       " + *change.old_cause;
  return *change.new_cause + (change.was_run ? "" : " (not tested before)");
}

std::string changes_text(std::string_view kind, const std::vector<Change>& changes) {
  struct Group {
    std::vector<Cell> cells;
    std::string replay;
  };
  std::map<std::string, Group> groups;
  for (const Change& change : changes) {
    Group& group = groups[change_heading(change)];
    group.cells.push_back(change.cell);
    if (group.replay.empty()) group.replay = change.replay;
  }
  std::string text;
  for (const auto& [heading, group] : groups) {
    text += fmt::format("{}: {}\n{}{}\n", kind, heading, labelled("in", cell_patterns(group.cells)),
                        labelled("replay", {group.replay}));
  }
  return text;
}

JsonValue change_json(const Change& change) {
  JsonValue json = cell_json(change.cell, {{"tested_before", change.was_run}});
  if (change.old_cause) json.add("old_cause", *change.old_cause);
  if (change.new_cause) {
    json.add("cause", *change.new_cause);
    json.add("replay", change.replay);
  }
  return json;
}

}  // namespace

Difference difference_of(const Record& old_record, const Record& new_record) {
  CellResults before = results_of(old_record);
  CellResults after = results_of(new_record);
  for (const auto& [cell, result] : before) after.try_emplace(cell);
  Difference difference{.caveats = comparison_caveats(old_record, new_record),
                        .inconclusive = !new_record.is_whole() || new_record.total().cases == 0};
  for (const auto& [cell, now] : after) {
    const CellResult& then = before[cell];
    if (now.was_run()) {
      add_changes(cell, then, now, difference);
    } else if (then.was_run()) {
      difference.no_longer_tested.push_back(
          {cell, then.failure != nullptr ? std::optional(then.failure->cause) : std::nullopt,
           std::nullopt, true});
    }
  }
  return difference;
}

std::string difference_text(const Difference& difference) {
  std::string text = changes_text("NEW", difference.added) +
                     changes_text("CHANGED", difference.changed) +
                     changes_text("FIXED", difference.fixed) +
                     changes_text("NO LONGER TESTED", difference.no_longer_tested);
  for (const std::string& caveat : difference.caveats) text += caveat + "\n";
  text += fmt::format("{}, {} with a changed cause, {} fixed, {} as before; {} no longer tested.\n",
                      counted(std::ssize(difference.added), "new failure"),
                      difference.changed.size(), difference.fixed.size(), difference.unchanged,
                      counted(std::ssize(difference.no_longer_tested), "combination"));
  return printable(text);
}

std::string difference_json(const Difference& difference) {
  const auto list = [](const auto& changes) {
    return JsonValue::list_of(changes, change_json).on_lines();
  };
  return JsonValue::object({{"format", 1},
                            {"new", list(difference.added)},
                            {"changed", list(difference.changed)},
                            {"fixed", list(difference.fixed)},
                            {"no_longer_tested", list(difference.no_longer_tested)},
                            {"unchanged", difference.unchanged},
                            {"caveats", JsonValue::list_of(difference.caveats).on_lines()}})
      .document();
}

}  // namespace tilecheck::conformance
