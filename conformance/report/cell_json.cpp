#include "conformance/report/cell_json.h"

#include "conformance/report/text.h"
#include "reference/signatures/op.h"

namespace tilecheck::conformance {

using namespace reference;
using namespace properties;

JsonValue cell_json(const Cell& cell, JsonValue::Members others) {
  const auto types = JsonValue::list_of(cell.types, [](Type type) { return name_of(type); });
  auto json = JsonValue::object({{"op", name_of(cell.op)}, {"types", types}});
  for (const auto& [key, value] : others) json.add(key, value);
  return json;
}

Op read_op(const Field& field) {
  const std::string& name = field.string();
  return field.located([&] { return parse_op(name); });
}

Cell read_cell(const Field& entry) {
  Cell cell{read_op(entry.at("op"))};
  for (const Field& type : entry.at("types").one_or_many()) {
    const std::string& name = type.string();
    cell.types.push_back(type.located([&] { return parse_type(name); }));
  }
  const std::vector<std::string_view>& typed = definition_of(cell.op).typed;
  if (cell.types.size() != typed.size()) {
    entry.at("types").fail("the types of [" + joined({typed.begin(), typed.end()}, ", ") + "]");
  }
  return cell;
}

Departures departures_of_entry(const Field& entry) {
  const auto departures = entry.find("departures");
  return departures ? read_departures(*departures)
                    : departures_in_released_words(entry.at("cause").string());
}

void add_footprint(const std::optional<Footprint>& footprint, JsonValue& entry) {
  if (!footprint) return;
  entry.add_unless_empty({{"symptoms", JsonValue::list_of(footprint->symptoms)}});
  if (footprint->sizes != Sizes()) entry.add("sizes", footprint->sizes.text());
  if (footprint->most_wrong != Sizes::kUnbounded) entry.add("most_wrong", footprint->most_wrong);
}

std::optional<Footprint> read_footprint(const Field& entry) {
  const auto symptoms = entry.find("symptoms");
  if (!symptoms && !entry.find("sizes")) return std::nullopt;
  Footprint footprint;
  if (symptoms) {
    for (const Field& symptom : symptoms->one_or_many())
      footprint.symptoms.insert(symptom.string());
  }
  if (const auto sizes = entry.find("sizes")) {
    const std::string text = sizes->number_text();
    footprint.sizes = sizes->located([&] { return Sizes::parse(text); });
  }
  if (const auto most = entry.find("most_wrong")) footprint.most_wrong = most->integer(0);
  return footprint;
}

}  // namespace tilecheck::conformance
