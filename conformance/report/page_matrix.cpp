#include <fmt/core.h>

#include <set>

#include "conformance/report/markup.h"
#include "conformance/report/page_parts.h"
#include "reference/op.h"

namespace tilecheck::conformance {
namespace {

/// One table. The columns are a cell's last type, and each row is the rest of a cell.
struct Grid {
  std::set<Cell> rows;
  std::set<Type> columns;
};

/// An op with two types has a grid of its own. The others share the last.
constexpr int kSharedGrid = 256;

std::map<int, Grid> grids_of(std::span<const Subject> subjects) {
  std::map<int, Grid> grids;
  for (const Subject& subject : subjects) {
    for (const auto& [cell, result] : subject.results) {
      if (cell.types.empty()) continue;
      Grid& grid = grids[cell.types.size() == 2 ? static_cast<int>(cell.op) : kSharedGrid];
      grid.rows.insert({cell.op, {cell.types.begin(), cell.types.end() - 1}});
      grid.columns.insert(cell.types.back());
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
  for (const Cell& row : grid.rows) {
    html += fmt::format("</tr>\n<tr><th scope=\"row\">{}</th>",
                        shared ? row.text() : std::string(name_of(row.types[0])));
    for (const Type type : grid.columns) {
      Cell cell = row;
      cell.types.push_back(type);
      html += square_html(cell, subject);
    }
  }
  return html + "</tr>\n</table></figure>\n";
}

std::string grid_title(int key) {
  if (key == kSharedGrid) return "<b>Ops of one type</b>";
  const OpDefinition& op = definition_of(static_cast<Op>(key));
  if (op.typed.size() != 2) return fmt::format("<b>{}</b>", op.name);
  return fmt::format("<b>{}</b> <span>{} ↓ {} →</span>", op.name, op.typed[0], op.typed[1]);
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
      "<li class=\"note\">A number links to the cause. The semantics rule out a blank.</li></ul>\n";
  if (subjects.size() == 1) {
    html += "<div class=\"grids\">\n";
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
