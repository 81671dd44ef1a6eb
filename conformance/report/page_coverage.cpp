#include <set>

#include "conformance/report/page_parts.h"
#include "reference/signatures/op.h"

namespace tilecheck::conformance {

using namespace reference;
using namespace properties;

namespace {

constexpr size_t kColumns = kLayoutNames.size() + kValueClassNames.size();
constexpr size_t kInputClasses = static_cast<size_t>(ValueClass::exact);

/// For some cells, how many reached each layout and each value class.
struct Reach {
  int64_t cells = 0;
  int64_t cases = 0;
  int64_t combinations = 0;
  std::set<std::string> forms;
  std::array<int64_t, kColumns> columns{};

  void add(const Coverage& coverage, int64_t cases_run) {
    uint64_t seen = 0;
    for (const auto& [key, classes] : coverage) {
      forms.insert(key.first);
      seen |= uint64_t{1} << static_cast<size_t>(key.second) | uint64_t{classes}
                                                                   << kLayoutNames.size();
    }
    for (size_t i = 0; i < kColumns; ++i) columns[i] += seen >> i & 1;
    ++cells;
    cases += cases_run;
    combinations += count_reached(coverage);
  }
};

/// One square of a table: how dark it is, from 0 to 3, and what it says.
Json share_data(int64_t count, int64_t cells) {
  if (count == 0) return {{"heat", 0}, {"text", ""}};
  if (count == cells) return {{"heat", 3}, {"text", "✓"}};
  return {{"heat", 2 * count < cells ? 1 : 2}, {"text", std::max<int64_t>(1, 100 * count / cells)}};
}

Json reach_row(std::string_view label, const Reach& reach) {
  Json row{{"label", label},
           {"cases", reach.cases > 0 ? grouped(reach.cases) : ""},
           {"forms", reach.forms.size()},
           {"reached", grouped(reach.combinations)}};
  for (const int64_t count : reach.columns) row["shares"].push_back(share_data(count, reach.cells));
  return row;
}

struct OpReach {
  Reach whole;
  std::map<std::string, Reach> by_form;
  std::vector<Json> rows_by_types;

  void add(const Cell& cell, const Tally& tally) {
    whole.add(tally.coverage, tally.cases);
    Reach alone;
    alone.add(tally.coverage, tally.cases);
    rows_by_types.push_back(reach_row(cell.text(), alone));
    std::map<std::string, Coverage> parts;
    for (const auto& entry : tally.coverage) parts[entry.first.first].insert(entry);
    for (const auto& [form, part] : parts) by_form[form].add(part, 0);
  }
};

}  // namespace

Json coverage_data(const ShownRun& run) {
  std::map<Op, OpReach> ops;
  for (const auto& [cell, result] : run.results) {
    if (result.is_regular && result.was_run() && result.tally != nullptr)
      ops[cell.op].add(cell, *result.tally);
  }
  if (std::ranges::all_of(ops, [](const auto& op) { return op.second.by_form.empty(); })) return {};
  Json data{{"columns", kLayoutNames},
            {"spans",
             {{{"name", "Layout"}, {"size", kLayoutNames.size()}},
              {{"name", "Inputs"}, {"size", kInputClasses}},
              {{"name", "Exact result"}, {"size", kValueClassNames.size() - kInputClasses}}}}};
  for (const auto name : kValueClassNames) data["columns"].push_back(name);
  for (const auto& [op, reach] : ops) {
    Json rows;
    for (const auto& [form, part] : reach.by_form) rows.push_back(reach_row("form: " + form, part));
    for (const Json& row : reach.rows_by_types) rows.push_back(row);
    data["rows"].push_back(reach_row(name_of(op), reach.whole));
    data["ops"].push_back({{"op", name_of(op)}, {"rows", rows}});
  }
  return data;
}

}  // namespace tilecheck::conformance
