#include <fmt/format.h>

#include <algorithm>
#include <climits>
#include <set>

#include "conformance/report/page_parts.h"
#include "reference/signatures/op.h"

namespace tilecheck::conformance {

using namespace reference;

namespace {

/// One table. A column is a cell's last type, and a row is what else it takes to name the cell.
struct Grid {
  std::map<Cell, std::map<Type, Cell>> rows;
  std::set<Type> columns;
};

/// Grids are keyed by their op, but for one that the ops share which would not fill their own.
constexpr int kSharedGrid = INT_MAX;

bool is_mixed(const Cell& cell) { return cell.types.front() != cell.types.back(); }

int grid_key(Op op) {
  const std::vector<Cell> cells = properties::cells_of(op);
  const bool fills =
      std::count_if(cells.begin(), cells.end(), is_mixed) > (std::ssize(cells) + 1) / 2;
  return fills ? static_cast<int>(std::ranges::find(all_ops(), op) - all_ops().begin())
               : kSharedGrid;
}

std::map<int, Grid> grids_of(std::span<const ShownRun> runs) {
  std::map<Op, int> keys;
  std::map<int, Grid> grids;
  for (const ShownRun& run : runs) {
    for (const auto& [cell, result] : run.results) {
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

size_t group_of(const FailureRecord* failure, const ShownRun& run) {
  for (size_t group = 0;; ++group) {
    for (const FailureRecord* member : run.groups.at(group).failures) {
      if (member == failure) return group;
    }
  }
}

Json square_data(const Cell& cell, const ShownRun& run) {
  const auto found = run.results.find(cell);
  if (found == run.results.end()) return {};
  const CellResult& result = found->second;
  std::string title = fmt::format("{}: {}", cell.text(), status_text(result.status));
  if (result.tally != nullptr && result.was_run()) {
    title += ", " + counted(result.tally->cases, "case");
  }
  Json square = status_data(result.status);
  if (result.failure != nullptr) {
    title += "\n" + result.failure->cause;
    square["cause"] = run.cause_link(group_of(result.failure, run));
  }
  square["tip"] = title;
  return square;
}

Json grid_data(const Grid& grid, bool shared, const ShownRun& run) {
  Json data;
  for (const Type type : grid.columns) data["columns"].push_back(name_of(type));
  for (const auto& [row, cells] : grid.rows) {
    std::string label = row.types.empty() ? "" : std::string(name_of(row.types[0]));
    if (shared) label = row.text() + (row.types.empty() ? "" : " ×");
    Json squares;
    for (const Type type : grid.columns)
      squares.push_back(cells.contains(type) ? square_data(cells.at(type), run) : Json());
    data["rows"].push_back({{"label", label}, {"squares", squares}});
  }
  return data;
}

Json grid_title(int key) {
  if (key == kSharedGrid) return {{"op", "Other ops"}};
  const OpDefinition& op = definition_of(all_ops()[key]);
  return {{"op", op.name},
          {"axes", fmt::format("{} by row, {} by column", op.typed.front(), op.typed.back())}};
}

}  // namespace

Json matrix_data(std::span<const ShownRun> runs) {
  Json data;
  for (const auto& entry : grids_of(runs)) {
    data["grids"].push_back(grid_title(entry.first));
    data["grids"].back().update(parts_by_run(runs, [&](const ShownRun& run) {
      return grid_data(entry.second, entry.first == kSharedGrid, run);
    }));
  }
  if (data.is_null()) return data;
  for (const CellStatus status : kCellStatuses) data["statuses"].push_back(status_data(status));
  return data;
}

}  // namespace tilecheck::conformance
