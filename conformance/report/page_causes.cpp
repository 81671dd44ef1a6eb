#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "conformance/report/markup.h"
#include "conformance/report/page_parts.h"
#include "conformance/report/text.h"
#include "reference/signatures/op.h"

namespace tilecheck::conformance {
namespace {

std::string badge_html(const Subject& subject, size_t group) {
  return fmt::format(R"(<a class="square {}" href="#{}">{}</a>)",
                     subject.groups[group].example().known ? "known" : "fail",
                     subject.cause_id(group), group + 1);
}

/// The cause, which for an unexplained group needs its op to tell it from the others.
std::string cause_title(const CauseGroup& group) {
  const FailureRecord& example = group.example();
  if (example.cause != kUnexplained) return example.cause;
  return fmt::format("{} results from {}", kUnexplained, name_of(example.finding.cell.op));
}

std::string element_html(const Mismatch& mismatch) {
  const auto row = [](std::string_view kind, std::string_view name, const Shown& shown) {
    return fmt::format("<tr class=\"{}\"><th scope=\"row\">{}</th><td>{}</td><td>{}</td></tr>\n",
                       kind, escaped(name), escaped(shown.bits), escaped(shown.value));
  };
  std::string rows;
  for (const Shown& input : mismatch.inputs) rows += row("input", input.name, input);
  if (!mismatch.exact.empty()) rows += row("exact", "exact", {.value = mismatch.exact});
  rows += row("expected", "expected", mismatch.expected) + row("actual", "actual", mismatch.actual);
  return fmt::format(
      "<table class=\"element\"><caption>Element {} of {}, shape {}; {} "
      "wrong</caption>\n{}</table>\n",
      mismatch.index, escaped(mismatch.tensor), shape_text(mismatch.shape), grouped(mismatch.wrong),
      rows);
}

std::string case_html(const FailureRecord& failure) {
  const Finding& finding = failure.finding;
  std::string html = "<h4>" + escaped(place_text(finding)) + "</h4>\n";
  // The first line is often the cause over again.
  if (finding.message != failure.cause) {
    html += "<p class=\"message\">" + escaped(finding.message) + "</p>\n";
  }
  if (finding.mismatch) html += element_html(*finding.mismatch);
  if (!failure.evidence.empty()) {
    html += "<p class=\"note\">" + escaped(failure.evidence) + "</p>\n";
  }
  return html;
}

std::string replay_html(const FailureRecord& failure) {
  std::string html;
  if (!failure.replay.empty())
    html += "<pre class=\"command\">" + escaped(failure.replay) + "</pre>\n";
  if (!failure.case_text.empty()) {
    html += "<details><summary>Case file</summary><pre>" + escaped(failure.case_text) +
            "</pre></details>\n";
  }
  return html;
}

std::string cause_html(const Subject& subject, size_t number) {
  const CauseGroup& group = subject.groups[number];
  const FailureRecord& example = group.example();
  std::vector<ErrorPoint> points;
  std::string others;
  for (const FailureRecord* failure : group.failures) {
    points.insert(points.end(), failure->errors.begin(), failure->errors.end());
    if (failure == &example) continue;
    others += "<div class=\"other\">" + case_html(*failure) + replay_html(*failure) + "</div>\n";
  }
  std::string html = fmt::format(
      "<article id=\"{}\"><h3>{}<span>{}{}</span></h3>\n{}"
      "<div class=\"case\"><div>{}</div>{}</div>\n{}",
      subject.cause_id(number), badge_html(subject, number), escaped(cause_title(group)),
      example.known ? " <em>known</em>" : "", cells_html(group.cells()), case_html(example),
      plots_html(points), replay_html(example));
  if (!others.empty()) {
    html += fmt::format("<details><summary>{} with this cause</summary>\n{}</details>\n",
                        counted(std::ssize(group.failures) - 1, "more case"), others);
  }
  return html + "</article>\n";
}

}  // namespace

std::string cells_html(const std::vector<Cell>& cells) {
  constexpr size_t kShown = 6;
  const std::vector<std::string> patterns = cell_patterns(cells);
  const bool folds = patterns.size() > kShown + 1;
  std::string html = "<div class=\"cells\">";
  for (size_t i = 0; i < patterns.size(); ++i) {
    if (folds && i == kShown) {
      html += fmt::format("<details><summary>{} more</summary>", patterns.size() - i);
    }
    html += "<code>";
    for (const char c : patterns[i]) html += c == ',' ? ", " : std::string(1, c);
    html += "</code> ";
  }
  return html + (folds ? "</details></div>\n" : "</div>\n");
}

std::string cause_index_html(std::span<const Subject> subjects) {
  struct Row {
    std::string title;
    std::vector<std::string> links;  // For each subject.
    std::set<Op> ops;
  };
  std::vector<Row> rows;
  for (size_t column = 0; column < subjects.size(); ++column) {
    const Subject& subject = subjects[column];
    for (size_t number = 0; number < subject.groups.size(); ++number) {
      const CauseGroup& group = subject.groups[number];
      const std::string title = cause_title(group);
      auto row =
          std::find_if(rows.begin(), rows.end(), [&](const Row& r) { return r.title == title; });
      if (row == rows.end())
        row = rows.insert(row, {title, std::vector<std::string>(subjects.size())});
      row->links[column] += fmt::format("<div>{} {}</div>", badge_html(subject, number),
                                        counted(std::ssize(group.failures), "failure"));
      for (const Cell& cell : group.cells()) row->ops.insert(cell.op);
    }
  }
  if (rows.empty()) return "";
  std::string html = "<div class=\"wide\"><table class=\"list\">\n<tr>";
  for (const Subject& subject : subjects) html += "<th>" + escaped(subject.label) + "</th>";
  html += "<th>Cause</th><th>Ops</th></tr>\n";
  for (const Row& row : rows) {
    html += "<tr>";
    for (const std::string& links : row.links) html += "<td class=\"links\">" + links + "</td>";
    html += fmt::format("<td>{}</td><td class=\"note\">{}</td></tr>\n", escaped(row.title),
                        joined(texts_of(row.ops, [](Op op) { return name_of(op); }), ", "));
  }
  return html + "</table></div>\n";
}

std::string causes_html(const Subject& subject) {
  std::string html;
  for (size_t number = 0; number < subject.groups.size(); ++number) {
    html += cause_html(subject, number);
  }
  return html;
}

}  // namespace tilecheck::conformance
