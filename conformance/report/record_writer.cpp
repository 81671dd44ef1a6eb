#include "conformance/report/cell_json.h"
#include "conformance/report/gaps.h"
#include "conformance/report/overview.h"
#include "conformance/report/report.h"
#include "conformance/system/output.h"
#include "reference/signatures/op.h"

namespace tilecheck::conformance {

using namespace reference;
using namespace properties;

namespace {

template <typename Value, typename ValueOf>
JsonValue by_op_json(const std::map<Op, Value>& by_op, const ValueOf& value_of) {
  auto json = JsonValue::object();
  for (const auto& [op, value] : by_op) json.add(name_of(op), value_of(value));
  return json;
}

JsonValue names_json(const std::vector<std::string>& names) { return JsonValue::list_of(names); }
JsonValue reasons_json(const Reasons& reasons) { return JsonValue::object_of(reasons); }

JsonValue ops_json(const std::vector<Op>& ops) {
  return JsonValue::list_of(ops, [](Op op) { return name_of(op); });
}

JsonValue shown_json(const Shown& shown) {
  return JsonValue::object({{"name", shown.name}, {"bits", shown.bits}, {"value", shown.value}});
}

JsonValue mismatch_json(const Mismatch& mismatch) {
  return JsonValue::object({{"tensor", mismatch.tensor},
                            {"index", mismatch.index},
                            {"shape", JsonValue::list_of(mismatch.shape)},
                            {"wrong", mismatch.wrong},
                            {"inputs", JsonValue::list_of(mismatch.inputs, shown_json)},
                            {"exact", mismatch.exact},
                            {"expected", shown_json(mismatch.expected)},
                            {"actual", shown_json(mismatch.actual)}});
}

JsonValue errors_json(const std::vector<ErrorPoint>& errors) {
  return JsonValue::lazy_list(std::ssize(errors), [&errors](int64_t i) {
    return JsonValue::list({errors[i].input, errors[i].ulps, errors[i].index, errors[i].length});
  });
}

JsonValue failure_json(const FailureRecord& failure) {
  const Finding& finding = failure.finding;
  JsonValue json = cell_json(finding.cell, {{"cause", failure.cause},
                                            {"evidence", failure.evidence},
                                            {"known", failure.known},
                                            {"law", kLawNames[static_cast<size_t>(finding.law)]},
                                            {"message", finding.message},
                                            {"instruction_set", finding.instruction_set},
                                            {"order", failure.order},
                                            {"seed", failure.seed},
                                            {"source", failure.source},
                                            {"file", failure.file},
                                            {"replay", failure.replay}});
  if (finding.mismatch) json.add("element", mismatch_json(*finding.mismatch));
  json.add("case", failure.case_text);
  json.add("errors", errors_json(failure.errors));
  json.add_unless_empty({{"full_cause", failure.full_cause},
                         {"also", JsonValue::list_of(failure.also)},
                         {"departures", departures_json(failure.departures)},
                         {"full_departures", departures_json(failure.full_departures)}});
  add_footprint(failure.footprint, json);
  return json;
}

/// For each form, the value classes seen in each layout; null for a layout that was not run.
JsonValue coverage_json(const Coverage& coverage) {
  std::map<std::string, std::array<JsonValue, kLayoutNames.size()>> forms;
  for (const auto& [key, classes] : coverage)
    forms[key.first][static_cast<size_t>(key.second)] = classes;
  return JsonValue::object_of(forms, [](const auto& seen) { return JsonValue::list_of(seen); });
}

JsonValue tally_json(const std::pair<const Cell, Tally>& entry) {
  const auto& [cell, tally] = entry;
  JsonValue json = cell_json(cell, {{"cases", tally.cases},
                                    {"failed", tally.failed},
                                    {"unsupported", tally.unsupported},
                                    {"elements", tally.elements},
                                    {"coverage", coverage_json(tally.coverage)}});
  json.add_unless_empty({{"largest", tally.largest},
                         {"rows", tally.rows},
                         {"declined", reasons_json(tally.declined)},
                         {"skipped", reasons_json(tally.skipped)}});
  return json;
}

/// Cells that take the same cases share an entry.
JsonValue support_json(const Support& support) {
  using Key = std::tuple<std::vector<std::string>, std::vector<std::string>, std::string>;
  std::map<Key, std::vector<JsonValue>> cells_with;
  for (const auto& [cell, own] : support) {
    cells_with[{names_of(own.features), names_of(own.needed), own.limits.text()}].push_back(
        cell_json(cell));
  }
  return JsonValue::list_of(cells_with, [](const auto& entry) {
    const auto& [features, needed, limits] = entry.first;
    auto json = JsonValue::object(
        {{"features", names_json(features)}, {"cells", JsonValue::list_of(entry.second)}});
    json.add_unless_empty({{"needs", names_json(needed)}, {"limits", limits}});
    return json;
  });
}

JsonValue gap_json(const Gap& gap) {
  return JsonValue::object({{"kind", gap.kind}, {"text", gap.text}});
}

}  // namespace

std::string record_json(const Record& record) {
  const Tally total = record.total();
  auto json = JsonValue::object(
      {{"format", kReportFormat},
       {"command", record.command},
       {"backend", record.backend},
       {"contract", record.contract},
       {"verdict", kConclusionNames[static_cast<size_t>(conclusion_of(record))]},
       {"complete", record.is_whole()},
       {"cases", total.cases},
       {"elements", total.elements},
       {"unsupported", total.unsupported},
       {"seed", record.seed},
       {"tilecheck_version", record.tilecheck_version},
       {"generator_version", record.generator_version},
       {"backend_versions", JsonValue::object_of(record.backend_versions)},
       {"instruction_sets", names_json(record.instruction_sets)},
       {"settings", JsonValue::object_of(record.settings)},
       {"ops", ops_json(record.ops)},
       {"shard", JsonValue::object({{"index", record.shard.index}, {"count", record.shard.count}})},
       {"run",
        JsonValue::object(
            {{"started", record.started}, {"seconds", record.seconds}, {"cpu", record.cpu}})},
       {"failures", JsonValue::list_of(record.failures, failure_json).on_lines()},
       {"fixed", names_json(record.fixed).on_lines()},
       {"layouts", JsonValue::list_of(kLayoutNames)},
       {"value_classes", JsonValue::list_of(kValueClassNames)},
       {"cells", JsonValue::list_of(record.cells, tally_json).on_lines()},
       {"support", support_json(record.support).on_lines()}});
  json.add_unless_empty({{"largest", total.largest},
                         {"rows", total.rows},
                         {"required_ops", ops_json(record.required)},
                         {"undeclared", by_op_json(record.undeclared, names_json)},
                         {"declined_combinations", by_op_json(record.declined_cells, reasons_json)},
                         {"holes", names_json(record.holes)},
                         {"gaps", JsonValue::list_of(gaps_of(record), gap_json).on_lines()}});
  return std::move(json).document();
}

void remove_report(const std::filesystem::path& folder) {
  for (const char* name : {"report.json", "report.html", "junit.xml"})
    std::filesystem::remove(folder / name);
}

void write_report(const Record& record, const std::filesystem::path& folder) {
  prepare_folder(folder);
  write_file(folder / "report.json", record_json(record));
  write_file(folder / "report.html", report_html({&record, 1}));
  write_file(folder / "junit.xml", junit_xml(record));
}

}  // namespace tilecheck::conformance
