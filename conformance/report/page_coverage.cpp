#include <fmt/format.h>

#include <set>

#include "conformance/report/markup.h"
#include "conformance/report/page_parts.h"
#include "reference/signatures/op.h"

namespace tilecheck::conformance {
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

std::string reach_row(std::string_view label, const Reach& reach) {
  std::string html = fmt::format("<tr><th scope=\"row\">{}</th><td>{}</td><td>{}</td><td>{}</td>",
                                 escaped(label), reach.cases > 0 ? grouped(reach.cases) : "",
                                 reach.forms.size(), grouped(reach.combinations));
  for (const int64_t count : reach.columns) {
    if (count == 0) {
      html += "<td class=\"h0\"></td>";
    } else if (count == reach.cells) {
      html += "<td class=\"h3\">✓</td>";
    } else {
      html += fmt::format("<td class=\"h{}\">{}</td>", 2 * count < reach.cells ? 1 : 2,
                          std::max<int64_t>(1, 100 * count / reach.cells));
    }
  }
  return html + "</tr>\n";
}

std::string reach_table(const std::string& rows) {
  std::string html = fmt::format(
      R"(<div class="wide"><table class="reach"><tr class="over"><td colspan="4"></td>)"
      R"(<th colspan="{}">Layout</th><th colspan="{}">Inputs</th><th colspan="{}">Exact result</th>)"
      "</tr>\n<tr><td></td><th>Cases</th><th>Forms</th><th>Reached</th>",
      kLayoutNames.size(), kInputClasses, kValueClassNames.size() - kInputClasses);
  for (const auto name : kLayoutNames) html += fmt::format("<th><span>{}</span></th>", name);
  for (const auto name : kValueClassNames) html += fmt::format("<th><span>{}</span></th>", name);
  return html + "</tr>\n" + rows + "</table></div>\n";
}

struct OpReach {
  Reach whole;
  std::map<std::string, Reach> by_form;
  std::string rows_by_types;

  void add(const Cell& cell, const Tally& tally) {
    whole.add(tally.coverage, tally.cases);
    Reach alone;
    alone.add(tally.coverage, tally.cases);
    rows_by_types += reach_row(cell.text(), alone);
    std::map<std::string, Coverage> parts;
    for (const auto& entry : tally.coverage) parts[entry.first.first].insert(entry);
    for (const auto& [form, part] : parts) by_form[form].add(part, 0);
  }
};

}  // namespace

std::string coverage_html(const Subject& subject) {
  std::map<Op, OpReach> ops;
  for (const auto& [cell, result] : subject.results) {
    if (result.is_regular && result.was_run() && result.tally != nullptr)
      ops[cell.op].add(cell, *result.tally);
  }
  std::string rows;
  std::string details;
  bool any = false;
  for (const auto& [op, reach] : ops) {
    any = any || !reach.by_form.empty();
    rows += reach_row(name_of(op), reach.whole);
    std::string form_rows;
    for (const auto& [form, part] : reach.by_form) form_rows += reach_row("form: " + form, part);
    details += fmt::format("<details><summary>{}</summary>\n{}</details>\n", name_of(op),
                           reach_table(form_rows + reach.rows_by_types));
  }
  if (!any) return "";
  return "<p class=\"note\">Of the combinations of types that were run, the percentage that met "
         "each layout "
         "and each class of values; a tick is all of them. Some never can: an "
         "integer has no NaN. <i>Reached</i> counts distinct combinations of types, form, layout "
         "and class; report.json lists them.</p>\n" +
         reach_table(rows) + "<details><summary>By form and by types</summary>\n" + details +
         "</details>\n";
}

}  // namespace tilecheck::conformance
