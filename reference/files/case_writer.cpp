// Written as text, not through a JSON tree, because constants must keep their digits.
#include "reference/files/case_file.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "reference/numbers/number_text.h"
#include "reference/signatures/op.h"

namespace tilecheck::reference {
namespace {

using Parts = std::vector<std::string>;

std::string member(std::string_view key, std::string_view value) {
  return fmt::format("{}: {}", json_string(key), value);
}
std::string member(std::string_view key, int64_t value) {
  return member(key, std::to_string(value));
}
std::string object(const Parts& members) { return fmt::format("{{{}}}", fmt::join(members, ", ")); }
std::string list(const Parts& items) { return fmt::format("[{}]", fmt::join(items, ", ")); }

std::string block(char open, const Parts& lines, char close) {
  if (lines.empty()) return {open, close};
  return fmt::format("{}\n    {}\n  {}", open, fmt::join(lines, ",\n    "), close);
}

std::string codes_text(const Array& array) {
  Parts codes;
  for (int64_t i = 0, count = array.is_uniform() ? 1 : array.size(); i < count; ++i) {
    codes.push_back('"' + bits_text(array.get(i), array.type()) + '"');
  }
  return list(codes);
}

Parts array_members(const Array& array) {
  Parts members{member("type", json_string(name_of(array.type()))),
                member("shape", shape_text(array.shape))};
  if (array.encoding.scale != 0) members.push_back(member("scale", array.encoding.scale));
  if (std::ranges::any_of(array.bytes, std::identity()))
    members.push_back(member("bits", codes_text(array)));
  return members;
}

std::string mapping_text(const Mapping& mapping) {
  Parts members{member("kind", json_string(kMappingNames[static_cast<size_t>(mapping.kind)]))};
  if (mapping.kind == Mapping::Kind::ragged) {
    Parts runs;
    for (const Mapping::Run& run : mapping.runs) runs.push_back(shape_text({run.length, run.tile}));
    members.push_back(member("runs", list(runs)));
  } else {
    members.push_back(member("tile", mapping.tile));
    if (mapping.kind == Mapping::Kind::round_robin)
      members.push_back(member("grain", mapping.grain));
  }
  return object(members);
}

std::string tensor_text(const Tensor& tensor) {
  Parts members = array_members(tensor.array);
  if (!tensor.stretched.empty())
    members.insert(members.begin() + 2, member("stretch_to", shape_text(tensor.stretched)));
  if (tensor.constant) members.push_back(member("constant", "true"));
  if (tensor.mapping.kind != Mapping::Kind::linear)
    members.push_back(member("mapping", mapping_text(tensor.mapping)));
  if (tensor.misalignment != 0) members.push_back(member("misalignment", tensor.misalignment));
  return member(tensor.name, object(members));
}

std::string machine_text(const Machine& machine) {
  Parts members{member("tiles", machine.tiles), member("threads", machine.threads)};
  if (!machine.instruction_set.empty())
    members.push_back(member("instruction_set", json_string(machine.instruction_set)));
  Parts tuning;
  for (const auto& [name, value] : machine.tuning) tuning.push_back(member(name, value));
  if (!tuning.empty()) members.push_back(member("tuning", object(tuning)));
  if (machine.fence != Fence::none)
    members.push_back(
        member("fence", json_string(kFenceNames[static_cast<size_t>(machine.fence)])));
  return object(members);
}

std::string view_text(const View& view, const Case& within);

std::string transform_text(const Transform& t, const Case& within) {
  std::string given = shape_text(t.dims);
  Parts others;
  switch (t.kind) {
    case Transform::Kind::flatten:
      return json_string("flatten");
    case Transform::Kind::slice:
      given = object({member("axis", t.axis), member("begin", t.begin), member("end", t.end),
                      member("step", t.step)});
      break;
    case Transform::Kind::index:
      given = object({member("axis", t.axis), member("at", t.begin)});
      break;
    case Transform::Kind::reverse:
      given = std::to_string(t.axis);
      break;
    case Transform::Kind::concatenate:
      for (const View& other : t.others) others.push_back(view_text(other, within));
      given = object({member("axis", t.axis), member("with", list(others))});
      break;
    case Transform::Kind::reshape:
    case Transform::Kind::permute:
    case Transform::Kind::broadcast:
      break;
  }
  return object({member(kTransformNames[static_cast<size_t>(t.kind)], given)});
}

std::string view_text(const View& view, const Case& within) {
  std::string name = json_string(within.tensors[view.tensor].name);
  if (view.transforms.empty()) return name;
  Parts chain;
  for (const Transform& transform : view.transforms)
    chain.push_back(transform_text(transform, within));
  return object({member("tensor", name), member("view", list(chain))});
}

std::string argument_text(const Argument& argument, const Case& within) {
  if (const auto* view = std::get_if<View>(&argument)) return view_text(*view, within);
  if (const auto* flag = std::get_if<bool>(&argument)) return *flag ? "true" : "false";
  if (const auto* choice = std::get_if<std::string>(&argument)) return json_string(*choice);
  const std::string& text = std::get<Constant>(argument).text;
  return is_json_number(text) ? text : object({member("value", json_string(text))});
}

}  // namespace

std::string step_text(const Step& step, const Case& within) {
  const OpDefinition& definition = definition_of(step.op);
  Parts members{member("op", json_string(definition.name))};
  for (const Parameter& parameter : definition.parameters) {
    const auto found = step.arguments.find(parameter.name);
    if (found != step.arguments.end())
      members.push_back(member(parameter.name, argument_text(found->second, within)));
  }
  Parts body;
  for (const Step& inner : step.body) body.push_back(step_text(inner, within));
  if (definition.has_body) members.push_back(member("body", list(body)));
  return object(members);
}

std::string case_text(const Case& written) {
  Parts tensors;
  Parts steps;
  Parts expect;
  for (const Tensor& tensor : written.tensors) tensors.push_back(tensor_text(tensor));
  for (const Step& step : written.program) steps.push_back(step_text(step, written));
  for (const auto& [tensor, array] : written.expect) {
    expect.push_back(member(written.tensors[tensor].name, object(array_members(array))));
  }

  Parts members{member("format", kCaseFormat)};
  if (!written.note.empty()) members.push_back(member("note", json_string(written.note)));
  if (written.machine != Machine{})
    members.push_back(member("machine", machine_text(written.machine)));
  members.push_back(member("tensors", block('{', tensors, '}')));
  members.push_back(member("program", block('[', steps, ']')));
  if (!expect.empty()) members.push_back(member("expect", block('{', expect, '}')));
  if (!written.refused.empty()) members.push_back(member("refused", json_string(written.refused)));
  return fmt::format("{{\n  {}\n}}\n", fmt::join(members, ",\n  "));
}

}  // namespace tilecheck::reference
