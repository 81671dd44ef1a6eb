#include <fmt/format.h>

#include "conformance/report/gaps.h"
#include "conformance/report/page_parts.h"
#include "conformance/report/report.h"
#include "conformance/report/templates.h"
#include "conformance/report/text.h"

namespace tilecheck::conformance {

using namespace reference;

namespace {

std::vector<ShownRun> shown_runs(std::span<const Record> records) {
  std::map<std::string, int> with_name;
  for (const Record& record : records) ++with_name[record.backend];
  std::vector<ShownRun> runs;
  for (const Record& record : records) {
    const size_t number = runs.size() + 1;
    const bool ambiguous = with_name[record.backend] > 1;
    runs.push_back({record,
                    ambiguous ? fmt::format("{} (run {})", record.backend, number) : record.backend,
                    records.size() > 1 ? fmt::format("run-{}-", number) : "", results_of(record),
                    groups_of(record)});
  }
  return runs;
}

std::string versions_text(const Record& record) {
  const auto text_of = [](const auto& entry) { return entry.first + " " + entry.second; };
  return joined(texts_of(record.backend_versions, text_of), ", ");
}

/// The first few gaps of each kind. The page has them all further down.
Json unchecked_data(const Record& record) {
  constexpr size_t kShown = 3;
  Json data;
  for (auto& [kind, lines] : gaps_by_kind(record)) {
    const size_t more = lines.size() > kShown + 1 ? lines.size() - kShown : 0;
    lines.resize(lines.size() - more);
    data["kinds"].push_back(
        {{"kind", kind}, {"lines", lines}, {"more", more > 0 ? Json(more) : Json()}});
  }
  return data;
}

Json verdict_data(const ShownRun& run) {
  const Record& record = run.record;
  Json shares;
  for (const CellStatus status : kCellStatuses) {
    const int64_t count = count_of(run.results, status);
    if (count == 0) continue;
    shares.push_back(status_data(status));
    shares.back().update({{"share", count}, {"count", grouped(count)}});
  }
  return {{"conclusion", kConclusionNames[static_cast<size_t>(conclusion_of(record))]},
          {"verdict", verdict_text(record, run.label)},
          {"failures", failures_text(record)},
          {"scope", scope_text(record)},
          {"caveats", caveats_of(record)},
          {"shares", shares},
          {"combinations", counted(std::ssize(run.results), "combination")},
          {"versions", versions_text(record)},
          {"unchecked", unchecked_data(record)}};
}

Json fixed_data(const ShownRun& run) {
  return run.record.fixed.empty() ? Json() : Json{{"entries", run.record.fixed}};
}

Json facts_data(const ShownRun& run) {
  const Record& record = run.record;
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
  Json data;
  for (const auto& [name, value] : facts) {
    if (!value.empty()) data["entries"].push_back({{"name", name}, {"value", value}});
  }
  return data;
}

}  // namespace

std::string report_html(std::span<const Record> records) {
  const std::vector<ShownRun> runs = shown_runs(records);
  const bool alone = runs.size() == 1;
  const auto labels = texts_of(runs, [](const ShownRun& run) { return run.label; });
  const std::string title =
      alone ? verdict_text(records[0], labels[0]) : joined(labels, ", ") + " side by side";
  return render_template("page", {{"title", title},
                                  {"alone", alone},
                                  {"verdicts", parts_by_run(runs, verdict_data)},
                                  {"matrix", matrix_data(runs)},
                                  {"causes", causes_data(runs)},
                                  {"fixed", parts_by_run(runs, fixed_data)},
                                  {"coverage", parts_by_run(runs, coverage_data)},
                                  {"gaps", parts_by_run(runs, gaps_data)},
                                  {"facts", parts_by_run(runs, facts_data)}});
}

}  // namespace tilecheck::conformance
