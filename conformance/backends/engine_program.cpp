#include "conformance/backends/engine_program.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "reference/signatures/op.h"

namespace tilecheck::conformance {
namespace {

double as_f64(const reference::Real& value,
              reference::Rounding rounding = reference::Rounding::nearest_even) {
  return std::bit_cast<double>(
      reference::to_float(value, {reference::Type::f64}, reference::Overflow::ieee, rounding).bits);
}

/// A case may write a number with more digits than the engine's constants hold. This one is stored
/// in `type`, or refused for it, just as that number would be.
engine::Constant constant_for(const reference::Real& value, engine::Type type) {
  if (!value.is_zero()) {
    if (const auto bits = reference::exact_integer(value, reference::Type::u64)) return *bits;
    if (const auto bits = reference::exact_integer(value, reference::Type::i64)) {
      return static_cast<int64_t>(*bits);
    }
  }
  if (type == engine::Type::f64 || !value.is_finite()) return as_f64(value);
  const double down = as_f64(value, reference::Rounding::down);
  const double odd =
      std::bit_cast<uint64_t>(down) % 2 == 1 ? down : as_f64(value, reference::Rounding::up);
  const bool lost_its_fraction = !value.is_whole() && std::trunc(odd) == odd;
  return lost_its_fraction && !is_float(from_engine(type).type) ? 0.5 : odd;
}

engine::Tensor transformed(const engine::Tensor& tensor, const reference::Transform& link,
                           std::span<const engine::Tensor> tensors) {
  using Kind = reference::Transform::Kind;
  // clang-format off
  switch (link.kind) {
    case Kind::slice: return tensor.slice(link.axis, link.begin, link.end, link.step);
    case Kind::index: return tensor.index(link.axis, link.begin);
    case Kind::reshape: return tensor.reshape(link.dims);
    case Kind::flatten: return tensor.flatten();
    case Kind::permute: return tensor.permute(link.dims);
    case Kind::reverse: return tensor.reverse(link.axis);
    case Kind::broadcast: return tensor.broadcast(link.dims);
    case Kind::concatenate: break;
  }
  // clang-format on
  std::vector<engine::Tensor> parts = {tensor};
  for (const reference::View& other : link.others) parts.push_back(engine_view(other, tensors));
  return engine::concatenate(link.axis, parts);
}

/// A step's arguments in the engine's terms.
class EngineArguments {
 public:
  EngineArguments(const reference::Step& step, std::span<const engine::Tensor> tensors)
      : step_(step) {
    for (const reference::Parameter& parameter : definition_of(step.op).parameters) {
      if (!step.is_tensor(parameter.name)) continue;
      views_.emplace(parameter.name, engine_view(step.view(parameter.name), tensors));
    }
  }

  const engine::Tensor& operator[](std::string_view name) const { return views_.at(name); }

  engine::Constant constant(std::string_view name, engine::Type type) const {
    return constant_for(step_.constant(name), type);
  }
  engine::Scalar scalar(std::string_view name, engine::Type type) const {
    if (step_.is_tensor(name)) return (*this)[name];
    return constant(name, type);
  }
  uint64_t count(std::string_view name) const {
    return reference::wrap(step_.constant(name), reference::Type::u64);
  }
  bool flag(std::string_view name) const { return step_.flag(name); }
  double tolerance() const { return as_f64(step_.constant("tolerance")); }

  /// The engine's enumerators are in the order of the parameter's choices.
  template <typename Enum>
  std::optional<Enum> choice(std::string_view name) const {
    if (!step_.has(name)) return std::nullopt;
    const auto choices = definition_of(step_.op).parameter(name).choices;
    return static_cast<Enum>(std::ranges::find(choices, step_.choice(name)) - choices.begin());
  }
  engine::OwnOverflow overflow() const { return choice<engine::Overflow>("overflow"); }

  engine::ScaledAddOptions scaled_add_options() const {
    return {step_.has("a") ? std::optional(scalar("a", (*this)["x"].type())) : std::nullopt,
            choice<engine::Form>("form").value_or(engine::Form::add), tolerance(), overflow()};
  }

  engine::Behaviour behaviour() const {
    const auto given = [&](std::string_view name) {
      return step_.has(name) ? std::optional(step_.flag(name)) : std::nullopt;
    };
    return {overflow(),
            given("trap_invalid"),
            given("trap_divide_by_zero"),
            given("trap_overflow"),
            choice<engine::Rounding>("rounding"),
            step_.has("seed") ? std::optional(count("seed")) : std::nullopt};
  }

 private:
  const reference::Step& step_;
  std::map<std::string_view, engine::Tensor> views_;
};

using Bridge = void (*)(engine::Program&, const EngineArguments&);

/// The engine's function for each op that it has.
const std::map<std::string_view, Bridge>& bridges() {
  static const std::map<std::string_view, Bridge> all{
      {"cast", [](engine::Program& program,
                  const EngineArguments& in) { cast(program, in["x"], in["out"], in.overflow()); }},
      {"check_accuracy",
       [](engine::Program& program, const EngineArguments& in) {
         check_accuracy(program, in["x"], in["out"], in.tolerance());
       }},
      {"scaled_add",
       [](engine::Program& program, const EngineArguments& in) {
         scaled_add(program, in["x"], in["y"], in.scalar("b", in["x"].type()),
                    in.scaled_add_options());
       }},
      {"histogram",
       [](engine::Program& program, const EngineArguments& in) {
         histogram(program, in["x"], in["levels"], in["out"],
                   {in.flag("absolute"), in.flag("accumulate")});
       }},
      {"add",
       [](engine::Program& program, const EngineArguments& in) {
         add(program, in["x"], in["y"], in["out"], in.overflow());
       }},
      {"subtract",
       [](engine::Program& program, const EngineArguments& in) {
         subtract(program, in["x"], in["y"], in["out"], in.overflow());
       }},
      {"multiply",
       [](engine::Program& program, const EngineArguments& in) {
         multiply(program, in["x"], in["y"], in["out"], {in.tolerance(), in.overflow()});
       }},
      {"divide",
       [](engine::Program& program, const EngineArguments& in) {
         divide(program, in["x"], in["y"], in["out"], in.overflow());
       }},
      {"clamp",
       [](engine::Program& program, const EngineArguments& in) {
         clamp(program, in["x"], in["lo"], in["hi"], in["out"]);
       }},
      {"select",
       [](engine::Program& program, const EngineArguments& in) {
         select(program, in["x"], in["y"], in["condition"], in["out"]);
       }},
      {"fill",
       [](engine::Program& program, const EngineArguments& in) {
         fill(program, in["out"], in.constant("value", in["out"].type()), in.overflow());
       }},
      {"copy", [](engine::Program& program,
                  const EngineArguments& in) { copy(program, in["x"], in["out"]); }},
      {"variance_to_inv_std_dev",
       [](engine::Program& program, const EngineArguments& in) {
         variance_to_inv_std_dev(program, in["x"], in.scalar("epsilon", engine::Type::f32),
                                 in["out"], in.overflow());
       }},
      {"inv_std_dev_to_variance",
       [](engine::Program& program, const EngineArguments& in) {
         inv_std_dev_to_variance(program, in["x"], in.scalar("epsilon", engine::Type::f32),
                                 in["out"], in.overflow());
       }},
      {"add_bias",
       [](engine::Program& program, const EngineArguments& in) {
         add_bias(program, in["x"], in["bias"], in["out"], in.overflow());
       }},
      {"bias_grad",
       [](engine::Program& program, const EngineArguments& in) {
         bias_grad(program, in["x"], in["out"], in.overflow());
       }},
      {"set_metadata",
       [](engine::Program& program, const EngineArguments& in) {
         set_metadata(program, in["x"], in["metadata"]);
       }},
  };
  return all;
}

}  // namespace

engine::Tensor engine_view(const reference::View& view, std::span<const engine::Tensor> tensors) {
  engine::Tensor tensor = tensors[view.tensor];
  for (const reference::Transform& link : view.transforms)
    tensor = transformed(tensor, link, tensors);
  return tensor;
}

void map_tensor(engine::Graph& graph, const engine::Tensor& tensor,
                const reference::Mapping& mapping) {
  using Kind = reference::Mapping::Kind;
  const int tiles = graph.target().tiles;
  if (mapping.kind == Kind::linear) return;
  if (mapping.kind == Kind::one_tile) {
    return graph.map_to_tile(tensor, static_cast<int>(mapping.tile % tiles));
  }
  if (mapping.kind == Kind::round_robin && mapping.tile % tiles == 0) {
    return graph.map_round_robin(tensor, mapping.grain);
  }
  engine::TileMapping regions(tiles);
  int64_t at = 0;
  for (const auto& [length, tile] : mapping.expand(tensor.elements(), tiles)) {
    regions[tile % tiles].push_back({at, at + length});
    at += length;
  }
  graph.set_tile_mapping(tensor, regions);
}

engine::Format to_engine(reference::Encoding encoding) {
  return {engine::type_named(name_of(encoding.type)).value_or(engine::Type::f32), encoding.scale};
}

reference::Encoding from_engine(engine::Format format) {
  return {reference::parse_type(name_of(format.type)), format.scale};
}

std::vector<reference::Op> engine_ops() {
  std::vector<reference::Op> ops;
  for (const auto& entry : bridges()) ops.push_back(reference::parse_op(entry.first));
  return ops;
}

bool engine_has(const reference::Step& step) {
  return definition_of(step.op).has_body ? std::ranges::all_of(step.body, engine_has)
                                         : bridges().contains(name_of(step.op));
}

void append_step(engine::Program& program, const reference::Step& step,
                 std::span<const engine::Tensor> tensors) {
  const EngineArguments in(step, tensors);
  if (!definition_of(step.op).has_body) return bridges().at(name_of(step.op))(program, in);
  const auto body = [&] {
    engine::Program steps;
    for (const reference::Step& inner : step.body) append_step(steps, inner, tensors);
    return steps;
  };
  if (step.op == "repeat") return program.repeat(in.count("n"), body());
  if (step.op == "behaviour") return program.with_behaviour(in.behaviour(), body());
  const auto loop = [&](engine::Program& target, const engine::Program& steps) {
    constexpr engine::Type kWhole = engine::Type::i64;
    target.counted_loop(in["counter"], in.constant("initial", kWhole), in.scalar("limit", kWhole),
                        in.constant("step", kWhole), steps);
  };
  // The loop's own rules come before those of its body.
  engine::Program trial;
  loop(trial, {});
  loop(program, body());
}

}  // namespace tilecheck::conformance
