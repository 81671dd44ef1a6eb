#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "conformance/report/page_parts.h"
#include "conformance/report/text.h"
#include "reference/signatures/op.h"

namespace tilecheck::conformance {

using namespace reference;
using namespace properties;

namespace {

/// The cause, which for an unexplained group needs its op to tell it from the others.
std::string cause_title(const CauseGroup& group) {
  const FailureRecord& example = group.example();
  if (example.cause != kUnexplained) return example.cause;
  return fmt::format("{} results from {}", kUnexplained, name_of(example.finding.cell.op));
}

Json element_data(const Mismatch& mismatch) {
  Json rows;
  const auto add = [&](std::string_view kind, std::string_view name, const Shown& shown) {
    rows.push_back({{"class", kind}, {"name", name}, {"bits", shown.bits}, {"value", shown.value}});
  };
  for (const Shown& input : mismatch.inputs) add("input", input.name, input);
  if (!mismatch.exact.empty()) add("exact", "exact", {.value = mismatch.exact});
  add("expected", "expected", mismatch.expected);
  add("actual", "actual", mismatch.actual);
  return {{"position", mismatch.index},
          {"tensor", mismatch.tensor},
          {"shape", shape_text(mismatch.shape)},
          {"wrong", grouped(mismatch.wrong)},
          {"rows", rows}};
}

Json failure_data(const FailureRecord& failure) {
  const Finding& finding = failure.finding;
  return {{"place", place_text(finding)},
          // The message is often the cause over again.
          {"message", finding.message == failure.cause ? "" : finding.message},
          {"element", finding.mismatch ? element_data(*finding.mismatch) : Json()},
          {"evidence", failure.evidence},
          {"replay", failure.replay},
          {"case_file", failure.case_text}};
}

Json article_data(const ShownRun& run, size_t number) {
  const CauseGroup& group = run.groups[number];
  const FailureRecord& example = group.example();
  std::vector<ErrorPoint> points;
  Json others;
  for (const FailureRecord* failure : group.failures) {
    points.insert(points.end(), failure->errors.begin(), failure->errors.end());
    if (failure != &example) others.push_back(failure_data(*failure));
  }
  Json data = run.cause_link(number);
  data.update({{"title", cause_title(group)},
               {"cells", chips_data(group.cells())},
               {"example", failure_data(example)},
               {"errors", plots_data(points)},
               {"others", others},
               {"other_count", others.empty() ? "" : counted(std::ssize(others), "more case")}});
  return data;
}

/// A row for each cause, with a column for each run.
Json index_data(std::span<const ShownRun> runs) {
  Json rows = Json::array();
  std::map<std::string, std::set<Op>> ops;
  for (size_t column = 0; column < runs.size(); ++column) {
    for (size_t number = 0; number < runs[column].groups.size(); ++number) {
      const CauseGroup& group = runs[column].groups[number];
      const std::string title = cause_title(group);
      if (!ops.contains(title))
        rows.push_back({{"title", title}, {"columns", std::vector<Json>(runs.size())}});
      Json& row = *std::find_if(rows.begin(), rows.end(),
                                [&](const Json& r) { return r["title"] == title; });
      Json link = runs[column].cause_link(number);
      link["failures"] = counted(std::ssize(group.failures), "failure");
      row["columns"][column]["links"].push_back(link);
      std::set<Op>& own = ops[title];
      for (const Cell& cell : group.cells()) own.insert(cell.op);
      row["ops"] = joined(texts_of(own, [](Op op) { return name_of(op); }), ", ");
    }
  }
  return rows;
}

}  // namespace

Json chips_data(const std::vector<Cell>& cells) {
  constexpr size_t kShown = 6;
  const std::vector<std::string> patterns = cell_patterns(cells);
  const bool folds = patterns.size() > kShown + 1;
  Json data{{"more", folds ? Json(patterns.size() - kShown) : Json()}};
  for (size_t i = 0; i < patterns.size(); ++i) {
    std::string spaced;
    for (const char c : patterns[i]) spaced += c == ',' ? ", " : std::string(1, c);
    data[folds && i >= kShown ? "folded" : "shown"].push_back(spaced);
  }
  return data;
}

Json causes_data(std::span<const ShownRun> runs) {
  Json data = parts_by_run(runs, [](const ShownRun& run) {
    Json part;
    for (size_t number = 0; number < run.groups.size(); ++number)
      part["articles"].push_back(article_data(run, number));
    return part;
  });
  if (data.is_null()) return data;
  data["runs_compared"] = texts_of(runs, [](const ShownRun& run) { return run.label; });
  data["index"] = index_data(runs);
  return data;
}

}  // namespace tilecheck::conformance
