#include <fmt/format.h>

#include "conformance/report/gaps.h"
#include "conformance/report/markup.h"
#include "conformance/report/page_parts.h"
#include "conformance/report/page_style.h"
#include "conformance/report/report.h"
#include "conformance/report/text.h"

namespace tilecheck::conformance {
namespace {

std::vector<Subject> subjects_of(std::span<const Record> records) {
  std::map<std::string, int> with_name;
  for (const Record& record : records) ++with_name[record.backend];
  std::vector<Subject> subjects;
  for (const Record& record : records) {
    const size_t number = subjects.size() + 1;
    const bool ambiguous = with_name[record.backend] > 1;
    subjects.push_back(
        {record, ambiguous ? fmt::format("{} (run {})", record.backend, number) : record.backend,
         records.size() > 1 ? fmt::format("run-{}-", number) : "", results_of(record),
         groups_of(record)});
  }
  return subjects;
}

std::string versions_text(const Record& record) {
  const auto text_of = [](const auto& entry) { return entry.first + " " + entry.second; };
  return joined(texts_of(record.backend_versions, text_of), ", ");
}

/// The share of the cells that has each status, as a bar and its legend.
std::string shares_html(const CellResults& results) {
  std::string bar;
  std::string legend;
  for (const CellStatus status : kCellStatuses) {
    const int64_t count = count_of(results, status);
    if (count == 0) continue;
    bar += fmt::format(R"(<i class="{}" style="flex:{}"></i>)", class_of(status), count);
    legend += fmt::format(R"(<li><i class="swatch {}"></i><b>{}</b> {}</li>)", class_of(status),
                          grouped(count), status_text(status));
  }
  return fmt::format(R"(<div class="bar">{}</div><ul class="legend">{}</ul>)", bar, legend);
}

std::string verdict_html(const Subject& subject, bool alone) {
  const Record& record = subject.record;
  std::string html = fmt::format("<div class=\"verdict {0}\"><{1}>{2}</{1}>\n",
                                 kConclusionNames[static_cast<size_t>(conclusion_of(record))],
                                 alone ? "h1" : "h2", escaped(verdict_text(record, subject.label)));
  const std::string failures = failures_text(record);
  html += fmt::format("<p class=\"lead\">{}. {}</p>\n", failures.empty() ? "No failures" : failures,
                      scope_text(record));
  for (const std::string& caveat : caveats_of(record)) {
    html += "<p class=\"caveat\">" + escaped(caveat) + "</p>\n";
  }
  html += shares_html(subject.results);
  const std::string versions = versions_text(record);
  return html + fmt::format("<p class=\"note\">{} of op and types{}</p></div>\n",
                            counted(std::ssize(subject.results), "combination"),
                            versions.empty() ? "" : " · " + escaped(versions));
}

std::string fixed_html(const Subject& subject) {
  if (subject.record.fixed.empty()) return "";
  std::string html =
      "<p class=\"note\">These known failures were not seen, though their op and types were "
      "run.</p>\n<ul>";
  for (const std::string& entry : subject.record.fixed) html += "<li>" + escaped(entry) + "</li>\n";
  return html + "</ul>\n";
}

std::string run_html(const Subject& subject) {
  const Record& record = subject.record;
  std::vector<std::pair<std::string, std::string>> facts{
      {"Backend", record.backend},
      {"Versions", versions_text(record)},
      {"Instruction sets", joined(record.instruction_sets, ", ")},
      {"Contract", record.contract},
      {"Command", record.command},
      {"Seed", is_seeded(record) ? std::to_string(record.seed) : ""}};
  facts.insert(facts.end(), record.settings.begin(), record.settings.end());
  if (record.shard.count > 1) facts.emplace_back("Shard", shard_text(record.shard));
  facts.emplace_back("CPU", record.cpu);
  facts.emplace_back("Started", record.started);
  facts.emplace_back("Took", fmt::format("{:.1f} s", record.seconds));
  facts.emplace_back("tilecheck", fmt::format("{}, generator version {}", record.tilecheck_version,
                                              record.generator_version));
  std::string html = "<dl class=\"facts\">\n";
  for (const auto& [name, value] : facts) {
    if (!value.empty())
      html += fmt::format("<dt>{}</dt><dd>{}</dd>\n", escaped(name), escaped(value));
  }
  return html + "</dl>\n";
}

/// A part for each subject, under its name if there are several.
std::string each_html(std::span<const Subject> subjects, std::string (*part_of)(const Subject&)) {
  std::string html;
  for (const Subject& subject : subjects) {
    const std::string part = part_of(subject);
    if (part.empty()) continue;
    if (subjects.size() > 1) html += "<h3 class=\"subject\">" + escaped(subject.label) + "</h3>\n";
    html += part;
  }
  return html;
}

}  // namespace

std::string report_html(std::span<const Record> records) {
  const std::vector<Subject> subjects = subjects_of(records);
  const bool alone = subjects.size() == 1;
  std::string links;
  std::string sections;
  const auto add = [&](std::string_view id, std::string_view title, const std::string& body) {
    if (body.empty()) return;
    links += fmt::format(R"(<a href="#{}">{}</a>)", id, title);
    sections += fmt::format("<section id=\"{}\"><h2>{}</h2>\n{}</section>\n", id, title, body);
  };
  add("matrix", "Ops and types", matrix_html(subjects));
  add("causes", "Causes", cause_index_html(subjects) + each_html(subjects, causes_html));
  add("fixed", "Fixed", each_html(subjects, fixed_html));
  add("coverage", "Coverage", each_html(subjects, coverage_html));
  add("gaps", "Not tested", each_html(subjects, gaps_html));
  add("run", "The run", each_html(subjects, run_html));

  const auto labels = texts_of(subjects, [](const Subject& subject) { return subject.label; });
  const std::string title =
      escaped(alone ? verdict_text(records[0], labels[0]) : joined(labels, ", ") + " side by side");
  std::string verdicts;
  for (const Subject& subject : subjects) verdicts += verdict_html(subject, alone);
  return fmt::format(R"(<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{} · tilecheck</title>
<style>{}</style>
</head>
<body>
<header><p><b>tilecheck</b> conformance report</p><nav>{}</nav></header>
<main>
{}<div class="verdicts">
{}</div>
{}</main>
</body>
</html>
)",
                     title, kPageStyle, links, alone ? "" : "<h1>" + title + "</h1>\n", verdicts,
                     sections);
}

}  // namespace tilecheck::conformance
