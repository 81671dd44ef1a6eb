#include "conformance/diagnosis/diagnosis.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "conformance/diagnosis/sentence.h"
#include "reference/signatures/op.h"

namespace tilecheck::conformance {

using namespace reference;

namespace {

using Phrases = std::vector<std::string>;

std::string phrases_text(const Phrases& phrases, std::string_view separator) {
  return fmt::format("{}", fmt::join(phrases, separator));
}

Phrases phrases_of(const Account& account, const Cell& cell) {
  Phrases phrases = departures_of(account.model, cell);
  for (const auto& [where, model] : account.other_paths) {
    phrases.push_back(
        where.around(model ? phrases_text(departures_of(*model, cell, account.model), " and ")
                           : "they differ from the body's"));
  }
  return phrases;
}

Clause clause_for(const Account& account, const Cell& cell) {
  Clause clause{phrases_text(phrases_of(account, cell), "; "), {cell.op}, conditions_of(cell)};
  for (const auto& [key, value] : account.when) clause.when[key] = {value};
  for (const Model& model : account.models()) clause.allow.push_back(choices_of(model, cell.op));
  if (clause.allow.size() > 1 || account.model.is_loose()) clause.layout_independent = false;
  return clause;
}

std::string condition_text(const std::string& key, const std::set<std::string>& values) {
  const std::string either = fmt::format("{}", fmt::join(values, " or "));
  if (either == "absent" || either == "false") return "without " + key;
  if (either == "true" || either == "constant or tensor" || (key == "a" && either == "constant"))
    return "with " + key;
  if (either == "constant" || either == "tensor") return fmt::format("with a {} {}", either, key);
  return fmt::format("{} {} {}", key == "form" ? "in" : "with", key, either);
}

/// As in "with a, in form add or subtract". Conditions that are no such product are listed.
std::string conditions_text(const std::vector<Traits>& conditions) {
  std::map<std::string, std::set<std::string>> values;
  for (const Traits& when : conditions) {
    for (const auto& [key, value] : when) values[key].insert(value);
  }
  size_t product = 1;
  Phrases parts;
  for (const auto& [key, some] : values) {
    product *= some.size();
    parts.push_back(condition_text(key, some));
  }
  if (product == conditions.size()) return phrases_text(parts, ", ");
  parts.clear();
  for (const Traits& when : conditions) parts.push_back(conditions_text({when}));
  return phrases_text(parts, ", or ");
}

}  // namespace

std::map<std::string, std::vector<std::string>> conditions_of(const Cell& cell) {
  std::map<std::string, std::vector<std::string>> when;
  for (size_t i = 0; i < cell.types.size(); ++i) {
    when[std::string(definition_of(cell.op).typed[i])] = {std::string(name_of(cell.types[i]))};
  }
  return when;
}

std::vector<Model> Account::models() const {
  std::vector<Model> all{model};
  for (const OtherPath& path : other_paths) {
    if (path.model) all.push_back(*path.model);
  }
  return all;
}

bool Diagnosis::is_exact() const { return std::ranges::all_of(accounts, &Account::is_exact); }

// What holds in every form comes first, and then what holds only in some.
std::string Diagnosis::sentence() const {
  std::vector<Phrases> each;
  each.reserve(accounts.size());
  for (const Account& account : accounts) each.push_back(phrases_of(account, cell));
  Phrases parts =
      each.empty() || (!explained && !accounts[0].when.empty()) ? Phrases() : each.front();
  for (const Phrases& phrases : each) {
    std::erase_if(
        parts, [&](const std::string& phrase) { return std::ranges::count(phrases, phrase) == 0; });
  }
  std::map<Phrases, std::vector<Traits>> particular;
  for (size_t i = 0; i < each.size(); ++i) {
    std::erase_if(each[i],
                  [&](const std::string& phrase) { return std::ranges::count(parts, phrase) > 0; });
    if (!each[i].empty()) particular[each[i]].push_back(accounts[i].when);
  }
  for (const auto& [phrases, conditions] : particular)
    parts.push_back(conditions_text(conditions) + ": " + phrases_text(phrases, " and "));
  return phrases_text(parts, "; ");
}

Departures Diagnosis::departures() const {
  Departures all;
  for (const Account& account : accounts) {
    NamedDeparture context;
    for (const auto& [key, value] : account.when) context.when[key] = {value};
    all.merge(named_departures(account.model, cell, {}, context));
    for (const auto& [where, model] : account.other_paths) {
      context.place = where.words();
      all.merge(model ? named_departures(*model, cell, account.model, context)
                      : Departures{context});
    }
  }
  return all;
}

std::vector<Clause> Diagnosis::clauses() const {
  std::vector<Clause> result;
  for (const Account& account : accounts) {
    if (!account.is_exact()) result.push_back(clause_for(account, cell));
  }
  return result;
}

std::vector<Clause> Diagnosis::excuses() const {
  std::vector<Clause> result;
  for (const Account& account : accounts) {
    Clause body = clause_for(account, cell);
    body.allow.resize(1);
    result.push_back(body);
    for (const auto& [where, model] : account.other_paths) {
      if (!model) continue;
      Clause& path = result.emplace_back(body);
      path.allow = {choices_of(*model, cell.op)};
      path.tail = Tail{where.width, where.last};
    }
  }
  return result;
}

}  // namespace tilecheck::conformance
