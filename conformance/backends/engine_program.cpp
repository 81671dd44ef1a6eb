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
    const auto flag = [&](std::string_view name) {
      return step_.has(name) ? std::optional(step_.flag(name)) : std::nullopt;
    };
    return {overflow(),
            flag("trap_invalid"),
            flag("trap_divide_by_zero"),
            flag("trap_overflow"),
            choice<engine::Rounding>("rounding"),
            step_.has("seed") ? std::optional(count("seed")) : std::nullopt};
  }

 private:
  const reference::Step& step_;
  std::map<std::string_view, engine::Tensor> views_;
};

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

void append_step(engine::Program& program, const reference::Step& step,
                 std::span<const engine::Tensor> tensors) {
  using reference::Op;
  const EngineArguments in(step, tensors);
  const auto body = [&] {
    engine::Program steps;
    for (const reference::Step& inner : step.body) append_step(steps, inner, tensors);
    return steps;
  };
  const auto loop = [&](engine::Program& target, const engine::Program& steps) {
    constexpr engine::Type kWhole = engine::Type::i64;
    target.counted_loop(in["counter"], in.constant("initial", kWhole), in.scalar("limit", kWhole),
                        in.constant("step", kWhole), steps);
  };
  switch (step.op) {
    case Op::cast:
      return cast(program, in["x"], in["out"], in.overflow());
    case Op::check_accuracy:
      return check_accuracy(program, in["x"], in["out"], in.tolerance());
    case Op::scaled_add:
      return scaled_add(program, in["x"], in["y"], in.scalar("b", in["x"].type()),
                        in.scaled_add_options());
    case Op::histogram:
      return histogram(program, in["x"], in["levels"], in["out"],
                       {step.flag("absolute"), step.flag("accumulate")});
    case Op::add:
      return add(program, in["x"], in["y"], in["out"], in.overflow());
    case Op::subtract:
      return subtract(program, in["x"], in["y"], in["out"], in.overflow());
    case Op::multiply:
      return multiply(program, in["x"], in["y"], in["out"], {in.tolerance(), in.overflow()});
    case Op::divide:
      return divide(program, in["x"], in["y"], in["out"], in.overflow());
    case Op::clamp:
      return clamp(program, in["x"], in["lo"], in["hi"], in["out"]);
    case Op::select:
      return select(program, in["x"], in["y"], in["condition"], in["out"]);
    case Op::fill:
      return fill(program, in["out"], in.constant("value", in["out"].type()), in.overflow());
    case Op::copy:
      return copy(program, in["x"], in["out"]);
    case Op::variance_to_inv_std_dev:
      return variance_to_inv_std_dev(program, in["x"], in.scalar("epsilon", engine::Type::f32),
                                     in["out"], in.overflow());
    case Op::inv_std_dev_to_variance:
      return inv_std_dev_to_variance(program, in["x"], in.scalar("epsilon", engine::Type::f32),
                                     in["out"], in.overflow());
    case Op::add_bias:
      return add_bias(program, in["x"], in["bias"], in["out"], in.overflow());
    case Op::bias_grad:
      return bias_grad(program, in["x"], in["out"], in.overflow());
    case Op::set_metadata:
      return set_metadata(program, in["x"], in["metadata"]);
    case Op::repeat:
      return program.repeat(in.count("n"), body());
    case Op::counted_loop: {
      // The loop's own rules come before those of its body.
      engine::Program trial;
      loop(trial, {});
      return loop(program, body());
    }
    case Op::behaviour:
      return program.with_behaviour(in.behaviour(), body());
  }
}

}  // namespace tilecheck::conformance
