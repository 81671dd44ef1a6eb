#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "conformance/report/markup.h"
#include "conformance/report/page_parts.h"
#include "reference/signatures/op.h"

namespace tilecheck::conformance {
namespace {

/// One table. A column is a cell's last type, and a row is what else it takes to name the cell.
struct Grid {
  std::map<Cell, std::map<Type, Cell>> rows;
  std::set<Type> columns;
};

/// Grids are keyed by their op, but for one that the ops share which would not fill their own.
constexpr int kSharedGrid = 256;

bool is_mixed(const Cell& cell) { return cell.types.front() != cell.types.back(); }

int grid_key(Op op) {
  const std::vector<Cell> cells = cells_of(op);
  const bool fills =
      std::count_if(cells.begin(), cells.end(), is_mixed) > (std::ssize(cells) + 1) / 2;
  return fills ? static_cast<int>(op) : kSharedGrid;
}

std::map<int, Grid> grids_of(std::span<const Subject> subjects) {
  std::map<Op, int> keys;
  std::map<int, Grid> grids;
  for (const Subject& subject : subjects) {
    for (const auto& [cell, result] : subject.results) {
      if (cell.types.empty() || (!result.is_regular && result.failure == nullptr)) continue;
      if (!keys.contains(cell.op)) keys[cell.op] = grid_key(cell.op);
      const int key = keys[cell.op];
      Cell row{cell.op};
      if (key != kSharedGrid || is_mixed(cell)) row.types = {cell.types.front()};
      grids[key].rows[row][cell.types.back()] = cell;
      grids[key].columns.insert(cell.types.back());
    }
  }
  return grids;
}

size_t group_of(const FailureRecord* failure, const Subject& subject) {
  for (size_t group = 0;; ++group) {
    for (const FailureRecord* member : subject.groups.at(group).failures) {
      if (member == failure) return group;
    }
  }
}

std::string square_html(const Cell& cell, const Subject& subject) {
  const auto found = subject.results.find(cell);
  if (found == subject.results.end()) return "<td></td>";
  const CellResult& result = found->second;
  std::string title = fmt::format("{}: {}", cell.text(), status_text(result.status));
  if (result.tally != nullptr && result.was_run()) {
    title += ", " + counted(result.tally->cases, "case");
  }
  std::string content;
  if (result.failure != nullptr) {
    const size_t group = group_of(result.failure, subject);
    title += "\n" + result.failure->cause;
    content = fmt::format(R"(<a href="#{}">{}</a>)", subject.cause_id(group), group + 1);
  }
  return fmt::format(R"(<td class="{}" title="{}">{}</td>)", class_of(result.status),
                     escaped(title), content);
}

std::string grid_html(const Grid& grid, bool shared, const Subject& subject,
                      const std::string& caption) {
  std::string html = fmt::format(
      "<figure><figcaption>{}</figcaption><table class=\"grid\">\n<tr><td></td>", caption);
  for (const Type type : grid.columns) {
    html += fmt::format("<th scope=\"col\"><span>{}</span></th>", name_of(type));
  }
  for (const auto& [row, cells] : grid.rows) {
    std::string label = row.types.empty() ? "" : std::string(name_of(row.types[0]));
    if (shared) label = row.text() + (row.types.empty() ? "" : " ×");
    html += fmt::format("</tr>\n<tr><th scope=\"row\">{}</th>", label);
    for (const Type type : grid.columns) {
      html += cells.contains(type) ? square_html(cells.at(type), subject) : "<td></td>";
    }
  }
  return html + "</tr>\n</table></figure>\n";
}

std::string grid_title(int key) {
  if (key == kSharedGrid) return "<b>Other ops</b>";
  const OpDefinition& op = definition_of(static_cast<Op>(key));
  return fmt::format("<b>{}</b> <span>{} by row, {} by column</span>", op.name, op.typed.front(),
                     op.typed.back());
}

}  // namespace

std::string matrix_html(std::span<const Subject> subjects) {
  const std::map<int, Grid> grids = grids_of(subjects);
  if (grids.empty()) return "";
  std::string html = "<ul class=\"legend\">";
  for (const CellStatus status : kCellStatuses) {
    html += fmt::format(R"(<li><i class="square {}"></i>{}</li>)", class_of(status),
                        status_text(status));
  }
  html +=
      "<li class=\"note\">A number links to the cause. Blanks are outside the "
      "semantics.</li></ul>\n";
  if (subjects.size() == 1) {
    html += "<div class=\"grids packed\">\n";
    for (const auto& [key, grid] : grids) {
      html += grid_html(grid, key == kSharedGrid, subjects[0], grid_title(key));
    }
    return html + "</div>\n";
  }
  for (const auto& [key, grid] : grids) {
    html += "<h3 class=\"op\">" + grid_title(key) + "</h3>\n<div class=\"grids\">\n";
    for (const Subject& subject : subjects) {
      html += grid_html(grid, key == kSharedGrid, subject, escaped(subject.label));
    }
    html += "</div>\n";
  }
  return html;
}

}  // namespace tilecheck::conformance
