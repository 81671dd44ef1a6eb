#include "properties/generators/shapes.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace tilecheck::properties {
namespace {

int64_t beside(Draw& draw, int64_t boundary) {
  const int64_t offset = draw.one_in(4) ? draw.between(2, 63) : draw.between(-1, 1);
  return boundary + offset;
}

}  // namespace

int64_t draw_small_count(Draw& draw) {
  switch (draw.weighted({2, 2, 5, 4, 3})) {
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
  const auto rank = std::max(
      min_rank, static_cast<int64_t>(draw.weighted({count == 1 ? 6U : 0U, 12, 7, 3, 2, 1, 1})));
  if (rank == 2 && draw.one_in(6)) {
    const auto side = static_cast<int64_t>(std::sqrt(count));
    return {side, side};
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
