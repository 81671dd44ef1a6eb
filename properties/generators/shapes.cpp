#include "properties/generators/shapes.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace tilecheck::properties {
namespace {

int64_t beside(Draw& draw, int64_t boundary) {
  const int64_t offset = draw.one_in(4) ? draw.between(2, 63) : draw.pick({-1, 0, 0, 1});
  return boundary + offset;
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

Shape draw_shape(Draw& draw, int64_t count, int64_t min_rank) {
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
