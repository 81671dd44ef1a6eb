#include "reference/files/case_file.h"

#include <algorithm>

#include "reference/files/json_writer.h"
#include "reference/numbers/number_text.h"
#include "reference/signatures/op.h"

namespace tilecheck::reference {
namespace {

JsonValue array_json(const Array& array, const Shape& stretched = {}) {
  auto json = JsonValue::object(
      {{"type", name_of(array.type())}, {"shape", JsonValue::list_of(array.shape)}});
  json.add_unless_empty(
      {{"stretch_to", JsonValue::list_of(stretched)}, {"scale", array.encoding.scale}});
  const auto code_at = [&array](int64_t i) { return bits_text(array.get(i), array.type()); };
  if (std::ranges::any_of(array.bytes, std::identity()))
    json.add("bits", JsonValue::lazy_list(array.is_uniform() ? 1 : array.size(), code_at));
  return json;
}

JsonValue mapping_json(const Mapping& mapping) {
  auto json = JsonValue::object({{"kind", kMappingNames[static_cast<size_t>(mapping.kind)]}});
  if (mapping.kind == Mapping::Kind::ragged) {
    const auto run_json = [](const auto& run) { return JsonValue::list({run.length, run.tile}); };
    json.add("runs", JsonValue::list_of(mapping.runs, run_json));
  } else {
    json.add("tile", mapping.tile);
    if (mapping.kind == Mapping::Kind::round_robin) json.add("grain", mapping.grain);
  }
  return json;
}

JsonValue tensor_json(const Tensor& tensor) {
  JsonValue json = array_json(tensor.array, tensor.stretched);
  if (tensor.constant) json.add("constant", true);
  if (tensor.mapping.kind != Mapping::Kind::linear)
    json.add("mapping", mapping_json(tensor.mapping));
  json.add_unless_empty({{"misalignment", tensor.misalignment}});
  return json;
}

JsonValue machine_json(const Machine& machine) {
  auto json = JsonValue::object({{"tiles", machine.tiles}, {"threads", machine.threads}});
  json.add_unless_empty({{"instruction_set", machine.instruction_set},
                         {"tuning", JsonValue::object_of(machine.tuning)}});
  if (machine.fence != Fence::none)
    json.add("fence", kFenceNames[static_cast<size_t>(machine.fence)]);
  return json;
}

JsonValue view_json(const View& view, const Case& within);

JsonValue transform_json(const Transform& t, const Case& within) {
  const auto other_json = [&](const View& other) { return view_json(other, within); };
  JsonValue given = JsonValue::list_of(t.dims);
  switch (t.kind) {
    case Transform::Kind::flatten:
      return "flatten";
    case Transform::Kind::slice:
      given = JsonValue::object(
          {{"axis", t.axis}, {"begin", t.begin}, {"end", t.end}, {"step", t.step}});
      break;
    case Transform::Kind::index:
      given = JsonValue::object({{"axis", t.axis}, {"at", t.begin}});
      break;
    case Transform::Kind::reverse:
      given = t.axis;
      break;
    case Transform::Kind::concatenate:
      given =
          JsonValue::object({{"axis", t.axis}, {"with", JsonValue::list_of(t.others, other_json)}});
      break;
    case Transform::Kind::reshape:
    case Transform::Kind::permute:
    case Transform::Kind::broadcast:
      break;
  }
  return JsonValue::object({{kTransformNames[static_cast<size_t>(t.kind)], given}});
}

JsonValue view_json(const View& view, const Case& within) {
  const std::string& name = within.tensors[view.tensor].name;
  if (view.transforms.empty()) return name;
  const auto link_json = [&](const Transform& t) { return transform_json(t, within); };
  return JsonValue::object(
      {{"tensor", name}, {"view", JsonValue::list_of(view.transforms, link_json)}});
}

JsonValue argument_json(const Argument& argument, const Case& within) {
  if (const auto* view = std::get_if<View>(&argument)) return view_json(*view, within);
  if (const auto* flag = std::get_if<bool>(&argument)) return *flag;
  if (const auto* choice = std::get_if<std::string>(&argument)) return *choice;
  const std::string& text = std::get<Constant>(argument).text;
  return is_json_number(text) ? JsonValue::verbatim(text) : JsonValue::object({{"value", text}});
}

JsonValue step_json(const Step& step, const Case& within) {
  const OpDefinition& definition = definition_of(step.op);
  auto json = JsonValue::object({{"op", definition.name}});
  for (const Parameter& parameter : definition.parameters) {
    const auto found = step.arguments.find(parameter.name);
    if (found != step.arguments.end())
      json.add(parameter.name, argument_json(found->second, within));
  }
  const auto inner_json = [&](const Step& inner) { return step_json(inner, within); };
  if (definition.has_body) json.add("body", JsonValue::list_of(step.body, inner_json));
  return json;
}

}  // namespace

std::string step_text(const Step& step, const Case& within) {
  return step_json(step, within).text();
}

std::string case_text(const Case& written) {
  auto tensors = JsonValue::object().on_lines();
  auto steps = JsonValue::list().on_lines();
  auto expect = JsonValue::object().on_lines();
  for (const Tensor& tensor : written.tensors) tensors.add(tensor.name, tensor_json(tensor));
  for (const Step& step : written.program) steps.push(step_json(step, written));
  for (const auto& [tensor, array] : written.expect)
    expect.add(written.tensors[tensor].name, array_json(array));

  auto file = JsonValue::object({{"format", kCaseFormat}});
  file.add_unless_empty({{"note", written.note}});
  if (written.machine != Machine{}) file.add("machine", machine_json(written.machine));
  file.add("tensors", std::move(tensors));
  file.add("program", std::move(steps));
  file.add_unless_empty({{"expect", expect}, {"refused", written.refused}});
  return std::move(file).document();
}

}  // namespace tilecheck::reference
