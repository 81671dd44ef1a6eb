#include "properties/generators/shapes.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "properties/generators/ladder.h"
#include "properties/support/fitting.h"

namespace tilecheck::properties {

using namespace reference;

namespace {

constexpr auto kCommonestWidths = std::to_array<int64_t>({768, 1024, 2048, 4096});
// About how many elements the shapes of models have, in a small case and in a large one.
constexpr int64_t kFewRowsElements = 4096;
constexpr int64_t kModelElements = 32768;

int64_t draw_width(Draw& draw, int64_t widest) {
  if (draw.one_in(2)) return draw.pick(kCommonestWidths);
  const int64_t width =
      draw.one_in(4) ? int64_t{1} << draw.between(6, 14) : draw.pick(kModelWidths);
  return width <= widest ? width : draw_width(draw, widest);
}

int64_t beside(Draw& draw, int64_t boundary) {
  const int64_t offset = draw.one_in(4) ? draw.between(2, 63) : draw.pick({-1, 0, 0, 1});
  return boundary + offset;
}

/// It has about `count` elements; exactly that many at rank 1.
Shape draw_free_shape(Draw& draw, int64_t count, int64_t min_rank) {
  auto rank = static_cast<int64_t>(draw.weighted({count == 1 ? 6U : 0U, 12, 7, 3, 2, 1, 1}));
  if (rank < min_rank) rank = min_rank + draw.pick({0, 0, 1, 2});
  // Equal extents let a kernel take one axis for another and stay in bounds.
  if (rank >= 2 && rank <= 4 && draw.one_in(4)) {
    int64_t side = 1;
    while (std::pow(side + 1, rank) <= static_cast<double>(count)) ++side;
    return Shape(rank, side);
  }
  Shape shape;
  for (int64_t left = rank; left > 1; --left) {
    const int64_t extent = std::min(count, draw.one_in(3) ? int64_t{1} << draw.between(0, 6)
                                                          : draw.log_uniform(left > 2 ? 15 : 300));
    shape.push_back(extent);
    count = (count + extent / 2) / extent;
  }
  if (rank > 0) shape.insert(shape.begin() + draw.between(0, rank - 1), count);
  return shape;
}

}  // namespace

int64_t draw_small_count(Draw& draw) {
  switch (draw.weighted({2, 3, 6, 4, 2})) {
    case 0:
      return 1;
    case 1:
      return draw.between(2, 9);
    case 2:
      return draw.between(10, 130);
    case 3: {
      const int64_t multiple = draw.pick({1, 1, 1, 3, 6});
      return beside(draw, multiple << draw.between(3, 10));
    }
    default:
      return draw.between(131, 3000);
  }
}

int64_t draw_large_count(Draw& draw) {
  if (draw.one_in(2)) return draw.between(4000, 200000);
  const int64_t multiple = draw.pick({1, 1, 3});
  return beside(draw, multiple << draw.between(13, multiple == 1 ? 18 : 16));
}

Shape draw_few_model_rows(Draw& draw) {
  const int64_t width = draw_width(draw, kFewRowsElements);
  return {draw.log_uniform(kFewRowsElements / width), width};
}

Shape draw_model_shape(Draw& draw) {
  const size_t kind = draw.weighted({4, 2, 1, 2});
  if (kind == 0) {
    const int64_t width = draw_width(draw, kModelElements);
    return {1 + draw.log_uniform(kModelElements / width), width};
  }
  if (kind == 1) {
    const int64_t width = draw_width(draw, kModelElements / 4);
    return {2, 1 + draw.log_uniform(kModelElements / 2 / width), width};
  }
  if (kind == 2) {
    const int64_t tile = draw.pick({16, 32, 64, 128});
    const int64_t longer = tile * draw.between(2, 3);
    return draw.one_in(2) ? Shape{tile, longer} : Shape{longer, tile};
  }
  const int64_t side = draw.pick({4, 7, 14});
  return {draw.between(1, 3), draw.pick({3, 8, 16, 32, 64}), side, side + draw.pick({0, 0, 2})};
}

Shape draw_shape(Draw& draw, const Plan& plan, int64_t min_rank) {
  const Limits& limits = plan.support.limits;
  int64_t rank = std::max(min_rank, limits.ranks.fitted(0));
  if (plan.layout == Layout::transposed) rank = std::max<int64_t>(rank, 2);
  if (plan.layout == Layout::empty) rank = std::max<int64_t>(rank, 1);
  const bool as_vector = plan.directed && min_rank <= 1;
  Shape shape = as_vector ? Shape{plan.count} : draw_free_shape(draw, plan.count, rank);
  if (plan.layout == Layout::empty) shape[draw.between(0, std::ssize(shape) - 1)] = 0;
  if (limits.ranks == Sizes() && limits.axes.empty() && plan.count <= limits.elements / 2)
    return shape;

  // Most drawn extents lie below a fussy kernel's least, so fitting alone would give little else.
  constexpr int64_t kLargestVaried = 1 << 16;
  shape = fitted(shape, limits, min_rank).value_or(shape);
  for (int64_t axis = 0; axis < std::ssize(shape) && !as_vector; ++axis) {
    const Sizes sizes = limits.sizes_of(axis, std::ssize(shape));
    const int64_t size = element_count(shape, limits::kStretchedElements);
    if (sizes == Sizes() || size == 0 || size >= kLargestVaried || draw.one_in(2)) continue;
    const int64_t longer = shape[axis] * draw.log_uniform(kLargestVaried / size);
    shape[axis] = sizes.at_most(longer).value_or(shape[axis]);
  }
  return fitted(shape, limits, min_rank).value_or(shape);
}

Shape with_rank_of(Op op, const Shape& shape) {
  const Parameter& principal = definition_of(op).principal();
  const int64_t rank = principal.least_rank();
  if (!principal.has_fixed_rank()) return shape;
  return fitted(shape, {.ranks = Sizes::of({rank})}, rank).value_or(shape);
}

Shape draw_reshaping(Draw& draw, const Shape& shape) {
  int64_t count = element_count(shape);
  Shape other;
  for (int64_t left = draw.between(0, 2); left > 0; --left) {
    other.push_back(std::gcd(count, draw.pick<int64_t>({2, 3, 4, 6, 8, 35, 60})));
    count /= other.back();
  }
  other.insert(other.begin() + draw.between(0, std::ssize(other)), count);
  return other;
}

}  // namespace tilecheck::properties
