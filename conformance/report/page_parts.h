#pragma once

#include <nlohmann/json.hpp>
#include <span>
#include <string>
#include <vector>

#include "conformance/report/overview.h"
#include "reference/files/json.h"

namespace tilecheck::conformance {

/// One record as the page shows it. The record outlives this.
struct ShownRun {
  const Record& record;
  std::string label;  // The backend's name, with whatever tells it from the others on the page.
  std::string id;     // What its anchors begin with.
  CellResults results;
  std::vector<CauseGroup> groups;

  /// What a link to a group needs. Causes are numbered from 1.
  reference::Json cause_link(size_t group) const {
    return {{"id", id + "cause-" + std::to_string(group + 1)},
            {"number", group + 1},
            {"known", groups[group].example().known}};
  }
};

// Each of these gives the data for the file of its name in templates/, or null if it has none.

reference::Json matrix_data(std::span<const ShownRun> runs);
reference::Json causes_data(std::span<const ShownRun> runs);
reference::Json plots_data(const std::vector<properties::ErrorPoint>& points);
reference::Json coverage_data(const ShownRun& run);
reference::Json gaps_data(const ShownRun& run);
/// The cells as `cell_patterns` gives them, the later lines folded away.
reference::Json chips_data(const std::vector<reference::Cell>& cells);

/// Under "runs", the part of each run that has one, with its "run_label". Null if none has.
template <typename PartOf>
reference::Json parts_by_run(std::span<const ShownRun> runs, const PartOf& part_of) {
  reference::Json parts;
  for (const ShownRun& run : runs) {
    reference::Json part = part_of(run);
    if (part.is_null()) continue;
    part["run_label"] = run.label;
    parts["runs"].push_back(std::move(part));
  }
  return parts;
}

/// A status's CSS class and its name.
inline reference::Json status_data(CellStatus status) {
  return {{"class", status == CellStatus::not_tested ? "untested" : status_text(status)},
          {"status", status_text(status)}};
}

}  // namespace tilecheck::conformance
