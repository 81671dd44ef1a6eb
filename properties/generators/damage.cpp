#include "properties/generators/programs.h"
#include "properties/generators/views.h"
#include "reference/signatures/op.h"

namespace tilecheck::properties {

using namespace reference;

namespace {

using Kind = Transform::Kind;

void collect(std::vector<Step>& steps, std::vector<Step*>& all) {
  for (Step& step : steps) {
    all.push_back(&step);
    collect(step.body, all);
  }
}

Transform draw_bad_transform(Draw& draw, const View& view, Shape shape, Case& program) {
  const auto rank = std::ssize(shape);
  const int64_t extent = rank > 0 ? shape[0] : 0;
  switch (draw.between(0, 6)) {
    case 0:
      return {draw.pick({Kind::slice, Kind::index, Kind::reverse}), draw.pick({rank, int64_t{-1}})};
    case 1:
      return draw.pick<Transform>({{Kind::slice, 0, 0, extent + 1},
                                   {Kind::slice, 0, 1, 0},
                                   {Kind::slice, 0, -1, extent},
                                   {Kind::slice, 0, 0, extent, 0},
                                   {Kind::index, 0, extent},
                                   {Kind::index, 0, -1}});
    case 2:
      return {.kind = Kind::reshape, .dims = {element_count(shape) + 1}};
    case 3:
      return {.kind = Kind::permute,
              .dims = std::vector<int64_t>(rank + draw.between(rank > 1 ? 0 : 1, 1), 0)};
    case 4:
      return {.kind = Kind::broadcast, .dims = {2, (rank > 0 ? shape.back() : 0) + 2}};
    default:
      break;
  }
  Encoding encoding = program.tensors[view.tensor].array.encoding;
  if (draw.one_in(2)) {
    encoding = {draw.pick(types_where())};
  } else {
    shape.push_back(1);
  }
  return {.kind = Kind::concatenate,
          .others = {add_tensor(program, "odd", Array::zeros(encoding, shape))}};
}

/// The same shape, with the first slice of axis 0 in place of the last.
void repeat_an_element(Draw& draw, View& view, const Shape& shape) {
  if (shape.empty() || shape[0] < 2) return;
  View first = view;
  first.transforms.push_back({Kind::slice, 0, 0, 1});
  if (draw.one_in(2)) {
    view = first;
    view.transforms.push_back({.kind = Kind::broadcast, .dims = shape});
  } else {
    view.transforms.push_back({Kind::slice, 0, 0, shape[0] - 1});
    view.transforms.push_back({.kind = Kind::concatenate, .others = {first}});
  }
}

void damage_view(Draw& draw, View& view, bool written, Case& program) {
  Shape shape = Placement::of(view, program.tensors).shape;
  Encoding encoding = program.tensors[view.tensor].array.encoding;
  switch (draw.weighted({3, 3, 2, 3, written ? 2U : 0U, written ? 2U : 0U})) {
    case 0:
      encoding = {draw.pick(types_where())};
      break;
    case 1:
      if (!shape.empty() && draw.one_in(2)) {
        ++shape[draw.between(0, std::ssize(shape) - 1)];
      } else {
        shape = draw.pick<Shape>({{}, {0}, {2}, {element_count(shape), 1}});
      }
      break;
    case 2:  // Fresh noise puts levels out of order; a new scale breaks agreement.
      if (is_scalable(encoding.type) && draw.one_in(2))
        encoding.scale = encoding.scale == 0 ? 1 : 0;
      break;
    case 3:
      view.transforms.push_back(draw_bad_transform(draw, view, shape, program));
      return;
    case 4:
      program.tensors[draw.pick(view.sources())].constant = true;
      return;
    default:
      return repeat_an_element(draw, view, shape);
  }
  // Small counts, so that a damaged loop limit stays quick.
  const bool zeros = is_integer(encoding.type) && element_count(shape) == 1;
  view = add_tensor(program, "odd",
                    zeros ? Array::zeros(encoding, shape) : noise(encoding, shape, draw.bulk()));
}

}  // namespace

void damage(Draw& draw, Case& program) {
  std::vector<Step*> steps;
  collect(program.program, steps);
  Step& step = *draw.pick(steps);
  const Parameter parameter = draw.pick(definition_of(step.op).parameters);
  const std::string name(parameter.name);
  if (step.op == "counted_loop" && name != "counter") {  // Never a valid loop of 2^32 turns.
    if (name == "limit" && step.is_tensor(name)) {
      step.arguments[name] = add_tensor(program, "odd", Array::zeros({Type::i64}, {}));
    } else {
      step.arguments[name] =
          Constant::parse(name == "step" ? draw.pick({"0", "3", "-3", "0.5", "1e19"})
                                         : draw.pick({"0.5", "1e10", "nan"}));
    }
  } else if (step.is_tensor(name)) {
    damage_view(draw, std::get<View>(step.arguments[name]), parameter.is_written(), program);
  } else if (parameter.role == Role::constant || parameter.role == Role::scalar) {
    step.arguments[name] = Constant::parse(
        draw.pick({"-1", "0.5", "nan", "inf", "1e39", "18446744073709551616", "-1e19"}));
  } else if (parameter.role == Role::choice && name != kOverflowName) {
    // A choice may need a scalar that is otherwise optional.
    step.arguments[name] = std::string(parameter.choices.back());
    std::erase_if(step.arguments, [&](const auto& argument) {
      const Parameter& other = definition_of(step.op).parameter(argument.first);
      return other.optional && other.role == Role::scalar;
    });
  }
}

}  // namespace tilecheck::properties
