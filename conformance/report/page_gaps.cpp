#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "conformance/report/gaps.h"
#include "conformance/report/markup.h"
#include "conformance/report/page_parts.h"
#include "conformance/report/text.h"
#include "reference/signatures/op.h"

namespace tilecheck::conformance {
namespace {

std::string gap_row(std::string_view what, std::string_view why, std::string_view which) {
  if (which.empty()) return "";
  return fmt::format("<tr><td><b>{}</b><div class=\"note\">{}</div></td><td>{}</td></tr>\n", what,
                     why, which);
}

std::string ops_html(const std::vector<Op>& ops) {
  if (ops.empty()) return "";
  const auto code = [](Op op) { return fmt::format("<code>{}</code>", name_of(op)); };
  return "<div class=\"cells\">" + joined(texts_of(ops, code), " ") + "</div>";
}

/// Some of the cells in `among`; an op's name stands for all of its own.
std::string subset_html(const std::vector<Cell>& cells, const std::vector<Cell>& among) {
  std::map<Op, int64_t> left_out;
  for (const Cell& cell : among) ++left_out[cell.op];
  for (const Cell& cell : cells) --left_out[cell.op];
  std::vector<Op> whole_ops;
  for (const auto& [op, count] : left_out) {
    if (count == 0) whole_ops.push_back(op);
  }
  std::vector<Cell> rest = cells;
  std::erase_if(rest, [&](const Cell& cell) { return left_out[cell.op] == 0; });
  return ops_html(whole_ops) + (rest.empty() ? "" : cells_html(rest));
}

std::string status_row(const Subject& subject, CellStatus status, std::string_view why) {
  std::vector<Cell> all;
  std::vector<Cell> cells;
  for (const auto& [cell, result] : subject.results) {
    all.push_back(cell);
    if (result.status == status) cells.push_back(cell);
  }
  return gap_row(
      fmt::format("{} {}", counted(std::ssize(cells), "combination"), status_text(status)), why,
      subset_html(cells, all));
}

}  // namespace

std::string gaps_html(const Subject& subject) {
  const Record& record = subject.record;
  std::vector<Op> other_ops = all_ops();
  std::erase_if(other_ops, [&](Op op) {
    const auto first = subject.results.lower_bound(Cell{op});
    return !computes_elements(op) || (first != subject.results.end() && first->first.op == op);
  });
  std::string others;
  for (const Gap& gap : gaps_of(record)) {
    if (gap.kind != "not reached") others += gap_row(gap.kind, "", escaped(gap.text));
  }
  const std::string rows =
      status_row(subject, CellStatus::unsupported, "The backend declined these.") +
      status_row(subject, CellStatus::not_tested, "The run did not reach these.") + others +
      gap_row(counted(std::ssize(other_ops), "other op"), "These were not asked for.",
              ops_html(other_ops));
  if (rows.empty()) return "<p>Every op was run with every combination of types.</p>\n";
  return "<table class=\"list gaps\">\n" + rows + "</table>\n";
}

}  // namespace tilecheck::conformance
