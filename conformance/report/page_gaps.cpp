#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "conformance/report/gaps.h"
#include "conformance/report/page_parts.h"
#include "conformance/report/text.h"
#include "reference/signatures/op.h"

namespace tilecheck::conformance {

using namespace reference;

namespace {

/// A title and an explanation for a kind of gap, which the terminal has room only to name.
Json kind_row(const std::string& kind) {
  constexpr auto kKinds = std::to_array<std::array<std::string_view, 3>>(
      {{"declined", "Cases declined",
        "The backend takes their types, but turned these cases down."},
       {"declines", "Features and types declined", "The backend turned these down before the run."},
       {"not declared", "Abilities not declared",
        "The kernel does not claim these, so no case used them."},
       {"sizes", "Sizes not reached", "A fault that needs a larger tensor would not have shown."},
       {"skipped", "Cases skipped", "These were not judged."},
       {"takes only", "Limits", "No case went outside these."}});
  for (const auto& [name, what, why] : kKinds) {
    if (name == kind) return {{"what", what}, {"why", why}};
  }
  return {{"what", kind}};
}

Json op_chips(const std::vector<Op>& ops) {
  return {{"shown", texts_of(ops, [](Op op) { return name_of(op); })}};
}

/// Some of the cells in `among`; an op's name stands for all of its own.
Json subset_chips(const std::vector<Cell>& cells, const std::vector<Cell>& among) {
  std::map<Op, int64_t> left_out;
  for (const Cell& cell : among) ++left_out[cell.op];
  for (const Cell& cell : cells) --left_out[cell.op];
  std::vector<Op> whole_ops;
  for (const auto& [op, count] : left_out) {
    if (count == 0) whole_ops.push_back(op);
  }
  std::vector<Cell> rest = cells;
  std::erase_if(rest, [&](const Cell& cell) { return left_out[cell.op] == 0; });
  return Json::array({op_chips(whole_ops), chips_data(rest)});
}

void add_status_row(const ShownRun& run, CellStatus status, std::string_view why, Json& rows) {
  std::vector<Cell> all;
  std::vector<Cell> cells;
  for (const auto& [cell, result] : run.results) {
    all.push_back(cell);
    if (result.status == status) cells.push_back(cell);
  }
  if (cells.empty()) return;
  const std::string what =
      fmt::format("{} {}", counted(std::ssize(cells), "combination"), status_text(status));
  rows.push_back({{"what", what}, {"why", why}, {"chips", subset_chips(cells, all)}});
}

}  // namespace

Json gaps_data(const ShownRun& run) {
  std::vector<Op> other_ops = all_ops();
  std::erase_if(other_ops, [&](Op op) {
    const auto first = run.results.lower_bound(Cell{op});
    return !computes_elements(op) || (first != run.results.end() && first->first.op == op);
  });
  Json rows;
  add_status_row(run, CellStatus::unsupported, "The backend declined these.", rows);
  add_status_row(run, CellStatus::not_tested, "The run did not reach these.", rows);
  for (const auto& [kind, lines] : gaps_by_kind(run.record)) {
    if (kind == "not reached") continue;  // The row above lists those in full.
    rows.push_back(kind_row(kind));
    rows.back()["lines"] = lines;
  }
  if (!other_ops.empty()) {
    rows.push_back({{"what", counted(std::ssize(other_ops), "other op")},
                    {"why", "These were not asked for."},
                    {"chips", op_chips(other_ops)}});
  }
  return {{"rows", rows}};
}

}  // namespace tilecheck::conformance
