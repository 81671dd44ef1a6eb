#pragma once

#include <span>
#include <string>
#include <vector>

#include "conformance/report/overview.h"

namespace tilecheck::conformance {

/// One record as the page shows it. The record outlives this.
struct Subject {
  const Record& record;
  std::string label;  // The backend's name, with whatever tells it from the others on the page.
  std::string id;     // What its anchors begin with.
  CellResults results;
  std::vector<CauseGroup> groups;

  /// The anchor of a group. Causes are numbered from 1.
  std::string cause_id(size_t group) const { return id + "cause-" + std::to_string(group + 1); }
};

// Each of these gives HTML.

/// Ops by types, with each failure linked to its cause.
std::string matrix_html(std::span<const Subject> subjects);

/// A table of the causes, with a column for each subject.
std::string cause_index_html(std::span<const Subject> subjects);

/// Each cause with its minimal cases and plots.
std::string causes_html(const Subject& subject);

/// Error against input magnitude and against position. Empty if there are no points.
std::string plots_html(const std::vector<ErrorPoint>& points);

std::string coverage_html(const Subject& subject);

/// The cells, features and ops about which the record says nothing.
std::string gaps_html(const Subject& subject);

/// The cells as `cell_patterns` gives them, the later lines folded away.
std::string cells_html(const std::vector<Cell>& cells);

/// The CSS class of a status.
inline std::string_view class_of(CellStatus status) {
  return status == CellStatus::not_tested ? "untested" : status_text(status);
}

}  // namespace tilecheck::conformance
