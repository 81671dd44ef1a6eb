#include "conformance/offline/manifest.h"

#include <fmt/format.h>

#include <algorithm>

#include "conformance/backends/constants.h"
#include "reference/files/json_writer.h"
#include "reference/numbers/number_text.h"
#include "reference/signatures/op.h"

namespace tilecheck::conformance {
namespace {

using namespace reference;

JsonValue file_json(const ArrayFile& file) {
  auto json = JsonValue::object({{"file", file.path.generic_string()},
                                 {"type", name_of(file.encoding.type)},
                                 {"shape", JsonValue::list_of(file.shape)}});
  if (is_scalable(file.encoding.type)) json.add("scale", file.encoding.scale);
  json.add_unless_empty({{"digest", file.digest}});
  return json;
}

/// The type of the op's first typed operand, which says how its constants are written.
Type first_type(const ManifestEntry& entry) {
  const auto input = entry.inputs.find(std::string(definition_of(entry.settings.op).typed.front()));
  return (input != entry.inputs.end() ? input->second : entry.results.front()).encoding.type;
}

JsonValue setting_json(const ManifestEntry& entry, const Parameter& parameter) {
  const Step& step = entry.settings;
  if (parameter.role == Role::flag) return step.flag(parameter.name);
  if (parameter.role == Role::choice) return step.choice(parameter.name);
  const auto [value, is_integer] = portable_constant(step, parameter, first_type(entry));
  std::string text = number_text(value);
  if (!value.is_finite()) return text;
  // Most readers take a number without a point for an integer, and so lose the sign of -0.
  if (!is_integer && text.find_first_of(".e") == std::string::npos) text += ".0";
  return JsonValue::verbatim(text);
}

JsonValue entry_json(const ManifestEntry& entry) {
  auto inputs = JsonValue::object().on_lines();
  auto settings = JsonValue::object();
  for (const Parameter& parameter : definition_of(entry.settings.op).parameters) {
    const std::string name(parameter.name);
    if (const auto input = entry.inputs.find(name); input != entry.inputs.end()) {
      inputs.add(name, file_json(input->second));
    } else if (!parameter.takes_tensor() || entry.settings.has(name)) {
      settings.add(name, setting_json(entry, parameter));
    }
  }
  auto json = JsonValue::object(
      {{"op", name_of(entry.settings.op)}, {"parameters", settings}, {"inputs", inputs}});
  const std::vector<std::string_view>& names = definition_of(entry.settings.op).results;
  auto results = JsonValue::object().on_lines();
  for (size_t i = 0; i < names.size(); ++i)
    results.add(std::string(names[i]), file_json(entry.results[i]));
  if (names.size() == 1) json.add("result", file_json(entry.results.front()));
  if (names.size() > 1) json.add("results", results);
  return std::move(json).on_lines();
}

ArrayFile read_file_entry(const Field& field) {
  field.allow_keys({"file", "type", "shape", "scale", "digest"});
  ArrayFile file{field.at("file").string()};
  if (file.path.empty() || file.path.is_absolute() || std::ranges::count(file.path, "..") > 0) {
    field.at("file").fail("a path inside the manifest's folder");
  }
  const std::string& type = field.at("type").string();
  file.encoding.type = field.at("type").located([&] { return parse_type(type); });
  file.shape = field.at("shape").integers();
  field.at("shape").located([&] { return element_count(file.shape); });
  if (const auto scale = field.find("scale")) {
    const bool scalable = is_scalable(file.encoding.type);
    file.encoding.scale =
        static_cast<int>(scale->integer(scalable ? kMinScale : 0, scalable ? kMaxScale : 0));
  }
  if (const auto digest = field.find("digest")) file.digest = digest->string();
  return file;
}

Argument read_setting(const Field& field, const Parameter& parameter, Type first) {
  if (parameter.role == Role::flag) return field.boolean();
  if (parameter.role == Role::choice) {
    return std::string(parameter.choices[field.one_of(parameter.name, parameter.choices)]);
  }
  if (parameter.takes_tensor() && parameter.role != Role::scalar) {
    field.fail_with("required this tensor under \"inputs\"");
  }
  const std::string text = field.number_text();
  const Real value = field.located([&] { return parse_number(text); });
  // The text stands for the f64 that a JSON reader makes of it.
  return Constant::of(is_float(first) ? nearest(value, Type::f64) : value);
}

ManifestEntry read_entry(const Field& field) {
  ManifestEntry entry;
  const std::string& op = field.at("op").string();
  entry.settings.op = field.at("op").located([&] { return parse_op(op); });
  if (!computes_elements(entry.settings.op)) field.at("op").fail("an op that computes elements");
  const std::vector<std::string_view>& results = definition_of(entry.settings.op).results;
  const bool one = results.size() == 1;
  field.allow_keys({"op", "parameters", "inputs", one ? "result" : "results"});
  if (!one) field.at("results").allow_keys(results);
  for (const std::string_view name : results)
    entry.results.push_back(
        read_file_entry(one ? field.at("result") : field.at("results").at(name)));

  std::vector<std::string_view> names;
  std::vector<std::string_view> input_names;
  const Field settings = field.at("parameters");
  const Field inputs = field.at("inputs");
  for (const Parameter& parameter : definition_of(entry.settings.op).parameters) {
    if (parameter.role == Role::output) continue;
    const std::string name(parameter.name);
    if (const auto input = parameter.takes_tensor() ? inputs.find(name) : std::nullopt) {
      input_names.push_back(parameter.name);
      entry.inputs[name] = read_file_entry(*input);
      continue;
    }
    names.push_back(parameter.name);
    if (const auto setting = settings.find(name)) {
      entry.settings.arguments[name] = read_setting(*setting, parameter, first_type(entry));
    } else if (!parameter.optional) {
      field.fail_with(fmt::format("required an input or a parameter \"{}\", found none", name));
    }
  }
  settings.allow_keys(names);
  inputs.allow_keys(input_names);
  return entry;
}

}  // namespace

std::string digest_of(const Array& array) {
  uint64_t hash = 0xcbf29ce484222325;  // FNV-1a.
  for (const uint8_t byte : array.bytes) hash = (hash ^ byte) * 0x100000001b3;
  return fmt::format("{:016x}", hash);
}

std::string manifest_text(std::span<const ManifestEntry> entries) {
  return JsonValue::object({{"format", kManifestFormat},
                            {"calls", JsonValue::list_of(entries, entry_json).on_lines()}})
      .document();
}

std::vector<ManifestEntry> read_manifest(const Field& document) {
  document.require_format(kManifestFormat);
  document.allow_keys({"format", "calls"});
  std::vector<ManifestEntry> entries;
  for (const Field& call : document.at("calls").items()) entries.push_back(read_entry(call));
  return entries;
}

}  // namespace tilecheck::conformance
