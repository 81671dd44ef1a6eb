#include <fmt/format.h>

#include <algorithm>

#include "conformance/report/cell_json.h"
#include "conformance/report/report.h"
#include "reference/numbers/number_text.h"
#include "reference/signatures/op.h"

namespace tilecheck::conformance {

using namespace reference;
using namespace properties;

namespace {

template <typename Read>
auto read_each(const Field& list, const Read& read) {
  std::vector<std::decay_t<decltype(read(list))>> values;
  for (const Field& item : list.items()) values.push_back(read(item));
  return values;
}

std::string read_string(const Field& field) { return field.string(); }

std::map<std::string, std::string> read_string_map(const Field& object) {
  std::map<std::string, std::string> map;
  for (const auto& [key, value] : object.members()) map[key] = value.string();
  return map;
}

/// A number, or "nan", "inf" or "-inf".
double read_real(const Field& field) {
  const std::string text = field.number_text();
  return field.located([&] { return to_double(parse_number(text)); });
}

/// Far above any real run, and low enough that the sums over all cells cannot overflow.
int64_t read_count(const Field& field) { return field.integer(0, int64_t{1} << 50); }

/// For a key that is left out when it has nothing to say.
template <typename Read>
auto read_or_empty(const Field& object, std::string_view key, const Read& read) {
  const std::optional<Field> field = object.find(key);
  return field ? read(*field) : decltype(read(object)){};
}

std::vector<std::string> read_strings(const Field& list) { return read_each(list, read_string); }
std::vector<Op> read_ops(const Field& list) { return read_each(list, read_op); }

Reasons read_reasons(const Field& object) {
  Reasons reasons;
  for (const auto& [reason, count] : object.members()) reasons[reason] = read_count(count);
  return reasons;
}

template <typename Read>
auto read_by_op(const Field& report, std::string_view key, const Read& read) {
  std::map<Op, decltype(read(report))> by_op;
  for (const auto& member : read_or_empty(report, key, std::mem_fn(&Field::members)))
    by_op[member.second.located([&] { return parse_op(member.first); })] = read(member.second);
  return by_op;
}

Features read_features(const Field& list) {
  Features features;
  for (const Field& name : list.items())
    features.emplace(feature_names()[name.one_of("feature", feature_names())]);
  return features;
}

Limits read_limits(const Field& field) {
  const std::string& text = field.string();
  return field.located([&] { return parse_limits(text); });
}

Shown read_shown(const Field& field) {
  return {field.at("name").string(), field.at("bits").string(), field.at("value").string()};
}

Mismatch read_mismatch(const Field& field) {
  Mismatch mismatch;
  mismatch.tensor = field.at("tensor").string();
  mismatch.index = field.at("index").integer(0);
  mismatch.shape = read_each(field.at("shape"), [](const Field& size) { return size.integer(1); });
  mismatch.wrong = read_count(field.at("wrong"));
  mismatch.inputs = read_each(field.at("inputs"), read_shown);
  mismatch.exact = field.at("exact").string();
  mismatch.expected = read_shown(field.at("expected"));
  mismatch.actual = read_shown(field.at("actual"));
  return mismatch;
}

ErrorPoint read_error(const Field& field) {
  const std::vector<Field> parts = field.items();
  if (parts.size() != 4) field.fail("[input, ulps, index, length]");
  return {read_real(parts[0]), read_real(parts[1]), read_count(parts[2]), read_count(parts[3])};
}

FailureRecord read_failure(const Field& field) {
  FailureRecord failure;
  failure.finding.law = static_cast<Law>(field.at("law").one_of("law", kLawNames));
  failure.finding.cell = read_cell(field);
  failure.finding.message = field.at("message").string();
  failure.finding.instruction_set = field.at("instruction_set").string();
  if (const auto element = field.find("element")) {
    failure.finding.mismatch = read_mismatch(*element);
  }
  failure.cause = field.at("cause").string();
  failure.evidence = field.at("evidence").string();
  failure.order = field.at("order").integer(-INT64_MAX);
  failure.seed = field.at("seed").string();
  failure.source = field.at("source").string();
  failure.case_text = field.at("case").string();
  failure.file = field.at("file").string();
  failure.replay = field.at("replay").string();
  failure.errors = read_each(field.at("errors"), read_error);
  failure.known = field.at("known").boolean();
  failure.full_cause = read_or_empty(field, "full_cause", read_string);
  for (const std::string& cause : read_or_empty(field, "also", read_strings))
    failure.also.insert(cause);
  failure.footprint = read_footprint(field);
  failure.departures = departures_of_entry(field);
  failure.full_departures = read_or_empty(field, "full_departures", read_departures);
  return failure;
}

/// A report names its layouts and value classes, so that later releases may add and reorder them.
class CoverageReader {
 public:
  explicit CoverageReader(const Field& report)
      : layouts_(positions(report.at("layouts"), "layout", kLayoutNames)),
        classes_(positions(report.at("value_classes"), "value class", kValueClassNames)) {}

  Coverage read(const Field& forms) const {
    Coverage coverage;
    for (const auto& [form, list] : forms.members()) {
      const std::vector<Field> masks = list.items();
      if (masks.size() != layouts_.size()) list.fail("an entry for each of `layouts`");
      for (size_t i = 0; i < masks.size(); ++i) {
        if (masks[i].is_null()) continue;
        const int64_t mask = masks[i].integer(0, (int64_t{1} << classes_.size()) - 1);
        uint32_t& seen = coverage[{form, static_cast<Layout>(layouts_[i])}];
        for (size_t bit = 0; bit < classes_.size(); ++bit) {
          seen |= (mask >> bit & 1) << classes_[bit];
        }
      }
    }
    return coverage;
  }

 private:
  static std::vector<size_t> positions(const Field& list, std::string_view what,
                                       std::span<const std::string_view> names) {
    if (list.items().size() > names.size()) list.fail(fmt::format("at most {}", names.size()));
    return read_each(list, [&](const Field& name) { return name.one_of(what, names); });
  }

  std::vector<size_t> layouts_;
  std::vector<size_t> classes_;
};

std::map<Cell, Tally> read_cells(const Field& report) {
  const CoverageReader coverage(report);
  std::map<Cell, Tally> cells;
  for (const Field& entry : report.at("cells").items()) {
    const Cell cell = read_cell(entry);
    if (cells.contains(cell)) entry.fail_with(cell.text() + " is listed twice");
    cells[cell] = {read_count(entry.at("cases")),
                   read_count(entry.at("failed")),
                   read_count(entry.at("unsupported")),
                   read_count(entry.at("elements")),
                   coverage.read(entry.at("coverage")),
                   read_or_empty(entry, "largest", read_count),
                   read_or_empty(entry, "rows", read_count),
                   read_or_empty(entry, "declined", read_reasons),
                   read_or_empty(entry, "skipped", read_reasons)};
  }
  return cells;
}

std::vector<FailureRecord> read_failures(const Field& list) {
  std::vector<FailureRecord> failures;
  std::set<std::tuple<Cell, std::string, bool>> seen;
  for (const Field& entry : list.items()) {
    const FailureRecord& failure = failures.emplace_back(read_failure(entry));
    if (!seen.emplace(failure.finding.cell, failure.cause, failure.known).second)
      entry.fail_with(failure.finding.cell.text() + " is listed twice");
  }
  return failures;
}

Support read_support(const Field& list) {
  Support support;
  for (const Field& entry : list.items()) {
    const CellSupport shared{read_features(entry.at("features")),
                             read_or_empty(entry, "needs", read_features),
                             read_or_empty(entry, "limits", read_limits)};
    for (const Field& cell : entry.at("cells").items()) support[read_cell(cell)] = shared;
  }
  return support;
}

}  // namespace

Record read_record(const Field& report) {
  report.require_format(kReportFormat);
  if (!report.find("verdict")) report.fail_with("required a report, found no key \"verdict\"");
  Record record;
  record.command = report.at("command").string();
  record.tilecheck_version = report.at("tilecheck_version").string();
  record.generator_version = report.at("generator_version").integer(0, INT32_MAX);
  record.backend = report.at("backend").string();
  record.backend_versions = read_string_map(report.at("backend_versions"));
  record.instruction_sets = read_each(report.at("instruction_sets"), read_string);
  record.contract = report.at("contract").string();
  record.cpu = report.at("run").at("cpu").string();
  record.started = report.at("run").at("started").string();
  record.seconds = report.at("run").at("seconds").real();
  record.seed = report.at("seed").unsigned_integer();
  record.settings = read_string_map(report.at("settings"));
  record.ops = read_ops(report.at("ops"));
  record.shard.count = report.at("shard").at("count").integer(1);
  record.shard.index = report.at("shard").at("index").integer(0, record.shard.count - 1);
  record.complete = report.at("complete").boolean();
  record.support = read_support(report.at("support"));
  record.cells = read_cells(report);
  // The first release gave no reasons, and counted all that it did not judge as declined.
  for (auto& [cell, tally] : record.cells) {
    if (record.tilecheck_version == "0.1.0" && tally.unsupported > 0)
      tally.declined[""] = tally.unsupported;
  }
  record.failures = read_failures(report.at("failures"));
  record.fixed = read_each(report.at("fixed"), read_string);
  record.required = read_or_empty(report, "required_ops", read_ops);
  record.undeclared = read_by_op(report, "undeclared", read_strings);
  record.declined_cells = read_by_op(report, "declined_combinations", read_reasons);
  record.holes = read_or_empty(report, "holes", read_strings);
  if (record.settings.contains("limits")) read_limits(report.at("settings").at("limits"));
  record.sort_failures();
  return record;
}

Record load_record(const std::filesystem::path& path) {
  std::error_code unreadable;  // Reading it gives the reason.
  return read_record(
      Field::load(std::filesystem::is_directory(path, unreadable) ? path / "report.json" : path));
}

}  // namespace tilecheck::conformance
