// Shapes, views and mappings.
#include "properties/gen/drawn.h"
#include "properties/gen/smaller_cases.h"
#include "properties/generators/machine.h"
#include "properties/generators/views.h"
#include "reference/programs/placement.h"

namespace tilecheck::gen {
namespace {

using properties::Draw;
using reference::Case;
using reference::Mapping;
using reference::Shape;

constexpr int64_t kOddsOfAnEmptyShape = 20;
constexpr int64_t kMostTransforms = 3;

Shape draw_any_shape(Draw& draw, int size) {
  properties::Plan plan;
  plan.count = draw_count(draw, size);
  if (draw.one_in(kOddsOfAnEmptyShape)) plan.layout = properties::Layout::empty;
  return draw_shape(draw, plan, 0);
}

rc::Seq<Shape> smaller_shapes(const Shape& shape) {
  const auto shorter = [](int64_t extent) {
    return rc::shrink::towards(extent, std::min<int64_t>(extent, 1));
  };
  return rc::seq::concat(rc::shrink::removeChunks(shape), rc::shrink::eachElement(shape, shorter));
}

/// Copies of `whole` in which one number has moved towards its least.
template <typename Whole>
rc::Seq<Whole> lowering(const Whole& whole, int64_t Whole::*number, int64_t least) {
  return rc::seq::map(rc::shrink::towards(whole.*number, least), [=](int64_t lower) {
    Whole result = whole;
    result.*number = lower;
    return result;
  });
}

rc::Seq<Mapping> plainer_mappings(const Mapping& mapping) {
  if (mapping == Mapping{}) return {};
  using Runs = std::vector<Mapping::Run>;
  const auto lower = [](const Mapping::Run& run) {
    return rc::seq::concat(lowering(run, &Mapping::Run::length, 1),
                           lowering(run, &Mapping::Run::tile, 0));
  };
  auto fewer = rc::seq::filter(rc::shrink::removeChunks(mapping.runs),
                               [](const Runs& runs) { return !runs.empty(); });
  auto ragged = rc::seq::map(
      rc::seq::concat(std::move(fewer), rc::shrink::eachElement(mapping.runs, lower)),
      [](Runs runs) { return Mapping{.kind = Mapping::Kind::ragged, .runs = std::move(runs)}; });
  return rc::seq::concat(rc::seq::just(Mapping{}), std::move(ragged),
                         lowering(mapping, &Mapping::tile, 0),
                         lowering(mapping, &Mapping::grain, 1));
}

}  // namespace

reference::Array ViewedTensors::elements() const {
  std::vector<reference::Array> memory;
  for (const reference::Tensor& tensor : tensors) memory.push_back(tensor.array);
  return reference::Placement::of(view, tensors).gather(memory);
}

rc::Gen<Shape> shapes() { return drawn(&draw_any_shape, &smaller_shapes); }

rc::Gen<ViewedTensors> views(reference::Encoding encoding) {
  const auto make = [=](Draw& draw, int size) {
    using Kind = reference::Transform::Kind;
    std::vector<Kind> kinds(draw.between(0, kMostTransforms));
    for (Kind& kind : kinds)
      kind = static_cast<Kind>(draw.between(0, std::ssize(reference::kTransformNames) - 1));
    const Shape shape = draw_any_shape(draw, size);
    Case within;
    reference::View view =
        draw_view(draw, within, "x", encoding, shape, kinds, {.stepped = draw.one_in(2)});
    return case_that_copies({std::move(within.tensors), std::move(view)});
  };
  const auto smaller = [=](const Case& copy) {
    return rc::seq::filter(smaller_cases(copy), [=](const Case& candidate) {
      return candidate.tensors.front().array.encoding == encoding;
    });
  };
  return rc::gen::map(drawn(make, smaller), &copied_by);
}

rc::Gen<Mapping> mappings() {
  const auto make = [](Draw& draw, int /*size*/) {
    Case mapped{.tensors = {{"x", reference::Array::zeros({}, {})}}};
    draw_machine(draw, {}, mapped);
    return mapped.tensors.front().mapping;
  };
  return drawn(make, &plainer_mappings);
}

}  // namespace tilecheck::gen
