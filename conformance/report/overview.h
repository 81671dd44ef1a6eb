#pragma once

#include <array>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "conformance/report/record.h"

namespace tilecheck::conformance {

// What the summary, the page and JUnit all say about a record.

enum class Conclusion : uint8_t { conforms, known_failures, incomplete, nothing_checked, fails };
inline constexpr auto kConclusionNames = std::to_array<std::string_view>(
    {"conforms", "known_failures", "incomplete", "nothing_checked", "fails"});

Conclusion conclusion_of(const Record& record);

/// As in "torch does not conform to exact".
std::string verdict_text(const Record& record, std::string_view backend);

/// As in "41 failing combinations (3 causes, 2 unexplained) and 5 known". Empty if there are none.
std::string failures_text(const Record& record);

/// The ways in which the record is less than a whole run, a sentence each.
std::vector<std::string> caveats_of(const Record& record);

enum class CellStatus : uint8_t { pass, fail, known, unsupported, not_tested };
inline constexpr std::array kCellStatuses{CellStatus::pass, CellStatus::fail, CellStatus::known,
                                          CellStatus::unsupported, CellStatus::not_tested};

inline std::string_view status_text(CellStatus status) {
  return std::array{"pass", "fail", "known", "unsupported",
                    "not tested"}[static_cast<size_t>(status)];
}

struct CellResult {
  CellStatus status = CellStatus::not_tested;
  const properties::Tally* tally = nullptr;
  const FailureRecord* failure = nullptr;  // The first of `failures`.
  std::vector<const FailureRecord*> failures;
  /// False for a cell that `cells_of` lacks, such as that of a program which must be refused.
  bool is_regular = true;

  bool was_run() const { return status <= CellStatus::known; }
};

/// Every cell of the ops asked for, and any other that was run. It points into the record.
using CellResults = std::map<reference::Cell, CellResult>;
CellResults results_of(const Record& record);

int64_t count_of(const CellResults& results, CellStatus status);

/// As in "400 pass, 41 fail".
std::string statuses_text(const CellResults& results);

/// How many combinations of form, layout and value class were reached.
int64_t count_reached(const properties::Coverage& coverage);

/// Whether the seed decided the cases.
inline bool is_seeded(const Record& record) {
  return record.command == "fuzz" || record.command == "report" || record.command == "probe";
}

/// Failures with one cause. Unexplained ones are not known to share theirs, so each op has a group.
struct CauseGroup {
  std::vector<const FailureRecord*> failures;

  /// The one to show: a short case, in the types that people use most.
  const FailureRecord& example() const;
  std::vector<reference::Cell> cells() const;
};

/// New causes before known ones, and the gravest and widest first. They point into the record.
std::vector<CauseGroup> groups_of(const Record& record);

/// Cells in few lines, as in "cast {f64,i64} {f16,bf16}", which stands for all four pairs.
std::vector<std::string> cell_patterns(const std::vector<reference::Cell>& cells);

/// Indented lines with a label in front of the first. Empty lines are left out.
std::string labelled(std::string_view label, const std::vector<std::string>& lines);

/// As `--shard` takes it.
std::string shard_text(const Shard& shard);

std::vector<std::string> names_of(const reference::Features& features);

/// As in "cast f32 f16 on AVX2".
std::string place_text(const properties::Finding& finding);

/// The wrong element, the evidence, the file and the replay command, indented by two spaces.
std::string failure_text(const FailureRecord& failure);

/// As in "12,345".
std::string grouped(int64_t number);

/// As in "1 case" or "12,345 cases".
std::string counted(int64_t number, std::string_view noun);

}  // namespace tilecheck::conformance
