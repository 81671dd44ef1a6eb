#include "conformance/report/json_text.h"

#include "reference/signatures/op.h"

namespace tilecheck::conformance {

using namespace properties;

namespace {

std::string members_text(const Members& members, std::string_view separator) {
  const auto text_of = [](const auto& member) {
    return json_string(member.first) + ": " + member.second;
  };
  return joined(texts_of(members, text_of), separator);
}

}  // namespace

std::string joined(const std::vector<std::string>& parts, std::string_view separator) {
  std::string text;
  for (const std::string& part : parts) {
    if (&part != parts.data()) text += separator;
    text += part;
  }
  return text;
}

std::string valid_utf8(std::string_view text) {
  return Field::parse(json_string(text), "text").string();
}

std::string json_object(const Members& members) { return "{" + members_text(members, ", ") + "}"; }

std::string json_list(const std::vector<std::string>& items) {
  return "[" + joined(items, ",") + "]";
}

std::string json_document(const Members& members) {
  return "{\n  " + members_text(members, ",\n  ") + "\n}\n";
}

std::string json_lines(const std::vector<std::string>& items) {
  return items.empty() ? "[]" : "[\n    " + joined(items, ",\n    ") + "\n  ]";
}

std::string cell_json(const Cell& cell, const Members& others) {
  const auto types = texts_of(cell.types, [](Type type) { return json_string(name_of(type)); });
  Members members{{"op", json_string(name_of(cell.op))}, {"types", json_list(types)}};
  members.insert(members.end(), others.begin(), others.end());
  return json_object(members);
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

Members footprint_members(const std::optional<Footprint>& footprint) {
  if (!footprint) return {};
  Members members{{"symptoms", json_list(texts_of(footprint->symptoms, json_string))}};
  if (footprint->sizes != Sizes())
    members.emplace_back("sizes", json_string(footprint->sizes.text()));
  if (footprint->most_wrong != Sizes::kUnbounded)
    members.emplace_back("most_wrong", std::to_string(footprint->most_wrong));
  return members;
}

std::optional<Footprint> read_footprint(const Field& entry) {
  const auto symptoms = entry.find("symptoms");
  if (!symptoms) return std::nullopt;
  Footprint footprint;
  for (const Field& symptom : symptoms->one_or_many()) footprint.symptoms.insert(symptom.string());
  if (const auto sizes = entry.find("sizes")) {
    const std::string text = sizes->number_text();
    footprint.sizes = sizes->located([&] { return Sizes::parse(text); });
  }
  if (const auto most = entry.find("most_wrong")) footprint.most_wrong = most->integer(0);
  return footprint;
}

}  // namespace tilecheck::conformance
