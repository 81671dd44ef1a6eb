#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "reference/contracts/contract.h"
#include "reference/contracts/policy.h"
#include "reference/files/json_writer.h"
#include "reference/signatures/op.h"

namespace tilecheck::reference {
namespace {

constexpr int kMaxExtensions = 16;
constexpr size_t kMaxCombinations = 4096;

// Made from presets/*.json by the build, so that the library needs no files.
constexpr auto kPresets = std::to_array<std::pair<std::string_view, std::string_view>>({
#include "presets.inc"
});

/// Each name that `when` accepts for some ops, with its values other than types.
std::map<std::string_view, std::set<std::string_view>> conditions_of(const std::vector<Op>& ops) {
  std::map<std::string_view, std::set<std::string_view>> known{{"out", {}}};
  for (const Op op : ops.empty() ? all_ops() : ops) {
    if (!computes_elements(op)) continue;
    for (const Condition& condition : definition_of(op).conditions)
      known[condition.name] = {"true", "false"};
    for (const Parameter& parameter : definition_of(op).parameters) {
      auto& values = known[parameter.name];
      values.insert(parameter.choices.begin(), parameter.choices.end());
      if (parameter.role == Role::flag) values.insert({"true", "false"});
      if (parameter.role == Role::scalar || parameter.role == Role::constant)
        values.insert({"constant", "absent", "tensor"});
    }
  }
  return known;
}

std::string read_condition(const Field& field, const std::set<std::string_view>& words) {
  std::string word = field.is_boolean() ? (field.boolean() ? "true" : "false") : field.string();
  if (words.contains(word)) return word;
  return field.located([&] {
    if (words.empty() || words.contains("constant")) return std::string(name_of(parse_type(word)));
    throw unknown_name("value", word, std::vector(words.begin(), words.end()));
  });
}

Choices read_choices(const Field& field, const std::vector<Op>& ops) {
  Choices choices;
  size_t combinations = 1;
  for (const auto& member : field.members()) {
    const Policy& policy = *field.located([&] { return &policy_named(member.first); });
    const auto uses_it = [&](Op op) { return definition_of(op).find_policy(policy.name); };
    if (!ops.empty() && std::ranges::none_of(ops, uses_it)) {
      std::vector<std::string_view> own;
      for (const Policy* other : definition_of(ops[0]).policies) own.push_back(other->name);
      member.second.fail_with(fmt::format("required a policy of {} ({}), found \"{}\"",
                                          name_of(ops[0]), fmt::join(own, ", "), policy.name));
    }
    std::vector<std::string_view> names;
    for (const PolicyValue& value : policy.values) names.push_back(value.name);
    std::vector<size_t> values;
    for (const Field& value : member.second.one_or_many())
      values.push_back(value.one_of(policy.name, names));
    if (values.empty()) member.second.fail("at least one value");
    combinations *= values.size();
    if (combinations > kMaxCombinations) {
      field.fail_with(
          fmt::format("required at most {} combinations, found more", kMaxCombinations));
    }
    choices.emplace_back(member.first, std::move(values));
  }
  return choices;
}

Clause read_clause(const Field& field) {
  field.allow_keys({"note", "ops", "when", "allow", "vary", "ulps", "layout_independent"});
  Clause clause;
  if (const auto note = field.find("note")) clause.note = note->string();
  if (const auto ops = field.find("ops")) {
    for (const Field& op : ops->one_or_many()) {
      const std::string& name = op.string();
      clause.ops.push_back(op.located([&] { return parse_op(name); }));
    }
    if (clause.ops.empty()) ops->fail("at least one op");
  }
  if (const auto when = field.find("when")) {
    const auto known = conditions_of(clause.ops);
    std::vector<std::string_view> keys;
    for (const auto& entry : known) keys.push_back(entry.first);
    when->allow_keys(keys);
    for (const auto& [key, values] : when->members()) {
      for (const Field& value : values.one_or_many())
        clause.when[key].push_back(read_condition(value, known.at(key)));
      if (!clause.when.contains(key)) values.fail("at least one value");
    }
  }
  if (const auto allow = field.find("allow")) {
    for (const Field& choices : allow->one_or_many())
      clause.allow.push_back(read_choices(choices, clause.ops));
    if (clause.allow.empty()) allow->fail("at least one model; {} is the exact one");
  }
  if (const auto vary = field.find("vary")) clause.vary = read_choices(*vary, clause.ops);
  if (const auto ulps = field.find("ulps")) clause.ulps = ulps->integer(0);
  if (const auto flag = field.find("layout_independent"))
    clause.layout_independent = flag->boolean();
  return clause;
}

Contract load(const std::string& name, const std::filesystem::path& folder, int depth);

Contract read(const Field& document, const std::filesystem::path& folder, int depth) {
  document.require_format(kContractFormat);
  document.allow_keys({"format", "name", "note", "extends", "clauses"});
  Contract contract;
  if (const auto base = document.find("extends")) {
    if (depth >= kMaxExtensions) base->fail("a chain of contracts that ends");
    const std::string& name = base->string();
    contract = base->located([&] { return load(name, folder, depth + 1); });
  }
  contract.name = document.find("name") ? document.at("name").string() : "";
  contract.note = document.find("note") ? document.at("note").string() : "";
  if (const auto clauses = document.find("clauses")) {
    for (const Field& clause : clauses->items()) contract.clauses.push_back(read_clause(clause));
  }
  return contract;
}

Contract load(const std::string& name, const std::filesystem::path& folder, int depth) {
  for (const auto& [preset, text] : kPresets) {
    if (preset == name) return read(Field::parse(text, name), {}, depth);
  }
  const std::filesystem::path path = folder / name;
  std::error_code unreadable;
  if (name.find_first_of("./") == std::string::npos && !std::filesystem::exists(path, unreadable)) {
    throw unknown_name("contract", name, preset_names());
  }
  Contract contract = read(Field::load(path), path.parent_path(), depth);
  if (contract.name.empty()) contract.name = path.stem().string();
  return contract;
}

/// A name alone needs no list.
template <typename Range, typename Name = std::identity>
JsonValue names_json(const Range& range, Name name = {}) {
  return range.size() == 1 ? JsonValue(name(range.front())) : JsonValue::list_of(range, name);
}

JsonValue choices_json(const Choices& choices) {
  auto json = JsonValue::object();
  for (const auto& [name, values] : choices) {
    const Policy& policy = policy_named(name);
    json.add(name, names_json(values, [&](size_t v) { return policy.values[v].name; }));
  }
  return json;
}

JsonValue clause_json(const Clause& clause) {
  auto json = JsonValue::object();
  json.add_unless_empty(
      {{"ops", names_json(clause.ops, [](Op op) { return name_of(op); })},
       {"when", JsonValue::object_of(clause.when, [](const auto& any) { return names_json(any); })},
       {"allow", JsonValue::list_of(clause.allow, choices_json)},
       {"vary", choices_json(clause.vary)}});
  if (clause.ulps) json.add("ulps", *clause.ulps);
  if (clause.layout_independent) json.add("layout_independent", *clause.layout_independent);
  json.add_unless_empty({{"note", clause.note}});
  return json;
}

}  // namespace

std::vector<std::string_view> preset_names() {
  std::vector<std::string_view> names;
  for (const auto& preset : kPresets) names.push_back(preset.first);
  return names;
}

Contract load_contract(const std::string& name_or_path, const std::filesystem::path& folder) {
  return load(name_or_path, folder, 0);
}

Contract read_contract(const Field& document, const std::filesystem::path& folder) {
  return read(document, folder, 0);
}

std::string contract_text(const Contract& contract) {
  // Saved reports hold a digest of this text, so even an empty list has to keep its layout.
  const JsonValue clauses = contract.clauses.empty()
                                ? JsonValue::verbatim("[\n  ]")
                                : JsonValue::list_of(contract.clauses, clause_json).on_lines();
  return JsonValue::object({{"format", kContractFormat},
                            {"name", contract.name},
                            {"note", contract.note},
                            {"extends", "exact"},
                            {"clauses", clauses}})
      .document();
}

}  // namespace tilecheck::reference
