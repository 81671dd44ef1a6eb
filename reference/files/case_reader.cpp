#include "reference/files/case_file.h"

#include "reference/files/tensor_reader.h"
#include "reference/limits.h"
#include "reference/programs/refusal.h"
#include "reference/programs/stretch.h"
#include "reference/signatures/op.h"

namespace tilecheck::reference {
namespace {

Constant read_constant(const Field& field) {
  if (field.is_object()) field.allow_keys({"value"});
  const Field number = field.is_object() ? field.at("value") : field;
  std::string text = number.number_text();
  return number.located([&] { return Constant::parse(std::move(text)); });
}

Machine read_machine(const Field& field) {
  field.allow_keys({"tiles", "threads", "instruction_set", "tuning", "fence"});
  Machine machine;
  if (const auto tiles = field.find("tiles")) machine.tiles = tiles->integer(1, limits::kTiles);
  if (const auto threads = field.find("threads"))
    machine.threads = threads->integer(1, limits::kThreads);
  if (const auto name = field.find("instruction_set")) machine.instruction_set = name->string();
  if (const auto tuning = field.find("tuning")) {
    for (const auto& [name, value] : tuning->members()) machine.tuning[name] = value.integer(0);
  }
  if (const auto fence = field.find("fence"))
    machine.fence = static_cast<Fence>(fence->one_of("fence", kFenceNames));
  return machine;
}

class ProgramReader {
 public:
  explicit ProgramReader(const std::vector<Tensor>& tensors) {
    for (const Tensor& tensor : tensors) names_.emplace_back(tensor.name);
  }

  size_t tensor_named(std::string_view name, const Field& place) const {
    return place.located([&] { return find_name("tensor", name, names_); });
  }

  std::vector<Step> steps(const Field& field) const {
    std::vector<Step> result;
    for (const Field& item : field.items()) result.push_back(step(item));
    return result;
  }

 private:
  Step step(const Field& field) const {
    const std::string name = field.at("op").string();
    Step result{field.at("op").located([&] { return parse_op(name); })};
    const OpDefinition& definition = definition_of(result.op);

    std::vector<std::string_view> keys{"op"};
    for (const Parameter& parameter : definition.parameters) keys.push_back(parameter.name);
    if (definition.has_body) keys.emplace_back("body");
    field.allow_keys(keys);

    for (const Parameter& parameter : definition.parameters) {
      if (parameter.optional && !field.find(parameter.name)) continue;
      result.arguments.emplace(parameter.name, argument(parameter, field.at(parameter.name)));
    }
    if (definition.has_body) result.body = steps(field.at("body"));
    return result;
  }

  Argument argument(const Parameter& parameter, const Field& field) const {
    switch (parameter.role) {
      case Role::flag:
        return field.boolean();
      case Role::choice:
        return std::string(parameter.choices[field.one_of(parameter.name, parameter.choices)]);
      case Role::count:
        return Constant::of(Real{field.unsigned_integer()});
      case Role::constant:
        return read_constant(field);
      case Role::scalar:
        if (field.is_number() || (field.is_object() && field.find("value")))
          return read_constant(field);
        break;
      default:
        break;
    }
    return view(field);
  }

  View view(const Field& field) const {
    if (field.is_string()) return {tensor_named(field.string(), field)};
    if (!field.is_object())
      field.fail("a tensor's name or a view (for a scalar, a tensor of shape [])");
    field.allow_keys({"tensor", "view"});
    View result{tensor_named(field.at("tensor").string(), field.at("tensor"))};
    if (const auto chain = field.find("view")) {
      for (const Field& link : chain->items()) result.transforms.push_back(transform(link));
    }
    return result;
  }

  Transform transform(const Field& field) const {
    using Kind = Transform::Kind;
    if (field.is_string() && field.string() == "flatten") return {Kind::flatten};
    if (!field.is_object() || field.members().size() != 1) {
      field.fail("\"flatten\" or an object with one key, such as {\"reverse\": 0}");
    }
    const auto member = field.members().front();
    const Field& given = member.second;
    Transform t{static_cast<Kind>(
        field.located([&] { return find_name("view", member.first, kTransformNames); }))};
    switch (t.kind) {
      case Kind::slice:
        given.allow_keys({"axis", "begin", "end", "step"});
        t.axis = given.at("axis").integer();
        t.begin = given.at("begin").integer();
        t.end = given.at("end").integer();
        if (const auto stride = given.find("step")) t.step = stride->integer();
        break;
      case Kind::index:
        given.allow_keys({"axis", "at"});
        t.axis = given.at("axis").integer();
        t.begin = given.at("at").integer();
        break;
      case Kind::reshape:
      case Kind::broadcast:
        t.dims = given.integers();
        given.located([&] { return element_count(t.dims); });
        break;
      case Kind::permute:
        t.dims = given.integers();
        break;
      case Kind::reverse:
        t.axis = given.integer();
        break;
      case Kind::concatenate:
        given.allow_keys({"axis", "with"});
        t.axis = given.at("axis").integer();
        for (const Field& other : given.at("with").items()) t.others.push_back(view(other));
        break;
      case Kind::flatten:
        field.fail("the plain string \"flatten\"");
    }
    return t;
  }

  std::vector<std::string_view> names_;
};

}  // namespace

Case read_case(const Field& document, const std::filesystem::path& folder) {
  document.require_format(kCaseFormat);
  document.allow_keys({"format", "note", "machine", "tensors", "program", "expect", "refused"});
  Case result;
  if (const auto note = document.find("note")) result.note = note->string();
  if (const auto machine = document.find("machine")) result.machine = read_machine(*machine);

  result.tensors = read_tensors(document.at("tensors"), folder);
  const ProgramReader reader(result.tensors);
  result.program = reader.steps(document.at("program"));

  if (const auto expect = document.find("expect")) {
    for (const auto& [name, field] : expect->members()) {
      const size_t tensor = reader.tensor_named(name, *expect);
      result.expect[tensor] = read_expected(result.tensors[tensor].array, field, folder);
    }
  }
  if (const auto rule = document.find("refused"))
    result.refused = rule_ids()[rule->one_of("rule", rule_ids())];
  document.located([&] { validate_stretching(result); });
  return result;
}

Case load_case(const std::filesystem::path& path) {
  return read_case(Field::load(path), path.parent_path());
}

}  // namespace tilecheck::reference
