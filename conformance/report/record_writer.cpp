#include <fmt/format.h>

#include <cmath>

#include "conformance/report/gaps.h"
#include "conformance/report/json_text.h"
#include "conformance/report/overview.h"
#include "conformance/report/report.h"
#include "conformance/system/output.h"
#include "reference/signatures/op.h"

namespace tilecheck::conformance {
namespace {

using std::to_string;

std::string boolean(bool value) { return value ? "true" : "false"; }

std::string real(double value) {
  if (std::isnan(value)) return json_string("nan");
  const std::string text = fmt::format("{}", value);
  return std::isfinite(value) ? text : json_string(text);
}

template <typename Range>
std::string strings(const Range& texts) {
  return json_list(texts_of(texts, json_string));
}

std::string string_map(const std::map<std::string, std::string>& map) {
  Members members;
  for (const auto& [key, value] : map) members.emplace_back(key, json_string(value));
  return json_object(members);
}

std::string reasons_json(const Reasons& reasons) {
  Members members;
  for (const auto& [reason, count] : reasons) members.emplace_back(reason, to_string(count));
  return json_object(members);
}

template <typename Value, typename Json>
std::string by_op_json(const std::map<Op, Value>& by_op, const Json& json_of) {
  Members members;
  for (const auto& [op, value] : by_op) members.emplace_back(name_of(op), json_of(value));
  return json_object(members);
}

std::string ops_json(const std::vector<Op>& ops) {
  return strings(texts_of(ops, [](Op op) { return name_of(op); }));
}

/// Adds those of the members that say something.
Members with(Members members, const Members& optional) {
  for (const auto& [key, value] : optional) {
    if (value != "0" && value != "[]" && value != "{}" && value != "\"\"")
      members.emplace_back(key, value);
  }
  return members;
}

std::string shown_json(const Shown& shown) {
  return json_object({{"name", json_string(shown.name)},
                      {"bits", json_string(shown.bits)},
                      {"value", json_string(shown.value)}});
}

std::string mismatch_json(const Mismatch& mismatch) {
  const auto shape = texts_of(mismatch.shape, [](int64_t size) { return to_string(size); });
  return json_object({{"tensor", json_string(mismatch.tensor)},
                      {"index", to_string(mismatch.index)},
                      {"shape", json_list(shape)},
                      {"wrong", to_string(mismatch.wrong)},
                      {"inputs", json_list(texts_of(mismatch.inputs, shown_json))},
                      {"exact", json_string(mismatch.exact)},
                      {"expected", shown_json(mismatch.expected)},
                      {"actual", shown_json(mismatch.actual)}});
}

std::string error_json(const ErrorPoint& point) {
  return json_list(
      {real(point.input), real(point.ulps), to_string(point.index), to_string(point.length)});
}

std::string failure_json(const FailureRecord& failure) {
  const Finding& finding = failure.finding;
  Members members{{"cause", json_string(failure.cause)},
                  {"evidence", json_string(failure.evidence)},
                  {"known", boolean(failure.known)},
                  {"law", json_string(kLawNames[static_cast<size_t>(finding.law)])},
                  {"message", json_string(finding.message)},
                  {"instruction_set", json_string(finding.instruction_set)},
                  {"order", to_string(failure.order)},
                  {"seed", json_string(failure.seed)},
                  {"source", json_string(failure.source)},
                  {"file", json_string(failure.file)},
                  {"replay", json_string(failure.replay)}};
  if (finding.mismatch) members.emplace_back("element", mismatch_json(*finding.mismatch));
  members.emplace_back("case", json_string(failure.case_text));
  members.emplace_back("errors", json_list(texts_of(failure.errors, error_json)));
  members = with(
      members, {{"full_cause", json_string(failure.full_cause)}, {"also", strings(failure.also)}});
  std::ranges::copy(footprint_members(failure.footprint), std::back_inserter(members));
  return cell_json(finding.cell, members);
}

/// For each form, the value classes seen in each layout; null for a layout that was not run.
std::string coverage_json(const Coverage& coverage) {
  std::map<std::string, std::vector<std::string>> forms;
  for (const auto& [key, classes] : coverage) {
    auto& layouts = forms.try_emplace(key.first, kLayoutNames.size(), "null").first->second;
    layouts[static_cast<size_t>(key.second)] = to_string(classes);
  }
  Members members;
  for (const auto& [form, layouts] : forms) members.emplace_back(form, json_list(layouts));
  return json_object(members);
}

std::string tally_json(const std::pair<const Cell, Tally>& entry) {
  const auto& [cell, tally] = entry;
  return cell_json(cell, with({{"cases", to_string(tally.cases)},
                               {"failed", to_string(tally.failed)},
                               {"unsupported", to_string(tally.unsupported)},
                               {"elements", to_string(tally.elements)},
                               {"coverage", coverage_json(tally.coverage)}},
                              {{"largest", to_string(tally.largest)},
                               {"rows", to_string(tally.rows)},
                               {"declined", reasons_json(tally.declined)},
                               {"skipped", reasons_json(tally.skipped)}}));
}

/// Cells that take the same cases share an entry.
std::string support_json(const Support& support) {
  using Key = std::tuple<std::vector<std::string>, std::vector<std::string>, std::string>;
  std::map<Key, std::vector<std::string>> cells_with;
  for (const auto& [cell, own] : support) {
    cells_with[{names_of(own.features), names_of(own.needed), own.limits.text()}].push_back(
        cell_json(cell));
  }
  return json_lines(texts_of(cells_with, [](const auto& entry) {
    const auto& [features, needed, limits] = entry.first;
    return json_object(with({{"features", strings(features)}, {"cells", json_list(entry.second)}},
                            {{"needs", strings(needed)}, {"limits", json_string(limits)}}));
  }));
}

std::string gap_json(const Gap& gap) {
  return json_object({{"kind", json_string(gap.kind)}, {"text", json_string(gap.text)}});
}

}  // namespace

std::string record_json(const Record& record) {
  const Tally total = record.total();
  return json_document(
      with({{"format", to_string(kReportFormat)},
            {"command", json_string(record.command)},
            {"backend", json_string(record.backend)},
            {"contract", json_string(record.contract)},
            {"verdict", json_string(kConclusionNames[static_cast<size_t>(conclusion_of(record))])},
            {"complete", boolean(record.is_whole())},
            {"cases", to_string(total.cases)},
            {"elements", to_string(total.elements)},
            {"unsupported", to_string(total.unsupported)},
            {"seed", to_string(record.seed)},
            {"tilecheck_version", json_string(record.tilecheck_version)},
            {"generator_version", to_string(record.generator_version)},
            {"backend_versions", string_map(record.backend_versions)},
            {"instruction_sets", strings(record.instruction_sets)},
            {"settings", string_map(record.settings)},
            {"ops", ops_json(record.ops)},
            {"shard", json_object({{"index", to_string(record.shard.index)},
                                   {"count", to_string(record.shard.count)}})},
            {"run", json_object({{"started", json_string(record.started)},
                                 {"seconds", real(record.seconds)},
                                 {"cpu", json_string(record.cpu)}})},
            {"failures", json_lines(texts_of(record.failures, failure_json))},
            {"fixed", json_lines(texts_of(record.fixed, json_string))},
            {"layouts", strings(kLayoutNames)},
            {"value_classes", strings(kValueClassNames)},
            {"cells", json_lines(texts_of(record.cells, tally_json))},
            {"support", support_json(record.support)}},
           {{"largest", to_string(total.largest)},
            {"rows", to_string(total.rows)},
            {"required_ops", ops_json(record.required)},
            {"undeclared", by_op_json(record.undeclared, strings<std::vector<std::string>>)},
            {"declined_combinations", by_op_json(record.declined_cells, reasons_json)},
            {"holes", strings(record.holes)},
            {"gaps", json_lines(texts_of(gaps_of(record), gap_json))}}));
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
