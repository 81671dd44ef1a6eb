#pragma once

#include "properties/gen.h"
#include "properties/generators/shapes.h"

namespace tilecheck::gen {

/// The generator whose values come from `make(draw, size)` and shrink to `smaller(value)`. It is
/// pure, unlike one made by `rc::gen::exec`, so any thread may use it.
template <typename Make, typename Smaller>
auto drawn(const Make& make, const Smaller& smaller) {
  using Made = std::invoke_result_t<Make, properties::Draw&, int>;
  return rc::Gen<Made>([=](rc::Random random, int size) {
    properties::Draw draw(random.next());
    return rc::shrinkable::shrinkRecur(make(draw, size), smaller);
  });
}

/// A number of elements. RapidCheck's size bounds it, so that a property's first trials are small.
inline int64_t draw_count(properties::Draw& draw, int64_t size) {
  return 1 + (properties::draw_small_count(draw) - 1) % (1 + size * size);
}

/// A mixture of values, most often one with hard values in it.
inline properties::Texture draw_texture(properties::Draw& draw) {
  using enum properties::Texture;
  return draw.pick({hard, hard, hard, hard, sparse, sparse, ordinary, uniform});
}

}  // namespace tilecheck::gen
