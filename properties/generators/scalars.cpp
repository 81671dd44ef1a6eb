#include "properties/generators/scalars.h"

#include <fmt/format.h>

#include <cmath>

#include "properties/generators/values.h"

namespace tilecheck::properties {

using namespace reference;

namespace {

Constant f32_constant(Bits bits) { return Constant::of(decode(bits, {Type::f32})); }

Constant hard_f32(Draw& draw) {
  const ValueSource source({Type::f32}, {draw.pick({Type::f16, Type::f16, Type::bf16, Type::f32})});
  return f32_constant(source.hard(draw.bulk()));
}

Constant short_decimal(Draw& draw) {
  const int64_t digits = draw.between(-99, 99);
  const int places = draw.pick({1, 2, 2, 4});
  return Constant::parse(
      fmt::format("{:.{}f}", static_cast<double>(digits) / std::pow(10, places), places));
}

}  // namespace

// The default tolerance reaches 8 to 16 f32 steps from an f16 value.
Constant draw_scale_near_f16(Draw& draw) {
  const Real half =
      decode(ValueSource({Type::f16}, {Type::f16}).ordinary(draw.bulk()), {Type::f16});
  const int64_t reach = draw.pick({0, 8, 8, 20});
  return f32_constant(to_float(half, {Type::f32}).bits + draw.between(-reach, reach));
}

Constant draw_float_scale(Draw& draw) {
  switch (draw.weighted({4, 4, 3, 4, 3, 2, 2, 2, 1})) {
    case 0:
      return Constant::parse(draw.pick({"0", "-0", "1", "1", "-1", "2", "-2", "0.5", "3"}));
    case 1:
      return short_decimal(draw);
    case 2:
      return f32_constant(ValueSource({Type::f32}, {Type::f32}).ordinary(draw.bulk()));
    case 3:
      return draw_scale_near_f16(draw);
    case 4:
      return hard_f32(draw);
    case 5:
      return Constant::parse(draw.pick(
          {"1e-8", "3e-9", "3e-7", "65500", "80000", "0x1p-24", "0x1.fffffcp-25", "1e30"}));
    case 6: {  // Its product with a short odd number lies just off a midpoint of a 16-bit type.
      const int bits = draw.pick({8, 11});
      const Real midpoint{(uint64_t{1} << bits) + 2 * draw.between(0, (1 << (bits - 1)) - 1) + 1,
                          2 - bits};
      return Constant::of(nearest(midpoint / Real::of(draw.pick({3, 3, 5, 7, 15})), Type::f32));
    }
    case 7:  // Products leave the range of f32, even those of the narrowest types.
      return Constant::parse(draw.pick({"3e38", "-3e38", "2e-38", "-1.3e-38", "-1e-40"}));
    default:
      return Constant::parse(
          draw.pick({"inf", "-inf", "nan", "1e-40", "1e39", "1.0000000596046447753906250001"}));
  }
}

Constant draw_integer_scale(Draw& draw) {
  if (!draw.one_in(3)) return Constant::of(draw.between(-4, 9));
  const Encoding encoding{draw.pick({Type::i8, Type::i16, Type::i32, Type::i64, Type::u64})};
  return Constant::of(decode(ValueSource(encoding, {Type::f32}).hard(draw.bulk()), encoding));
}

Constant draw_tolerance(Draw& draw, const Real& scale) {
  const Real s = nearest(scale, Type::f32);
  const Real error = abs((nearest(s, Type::f16) - s) / s);
  if (!error.is_finite() || error.is_zero() || draw.one_in(2)) {
    return Constant::parse(draw.pick({"0", "1e-6", "1e-4", "1e-3", "0.5", "1", "2"}));
  }
  return Constant::of(decode(to_float(error, {Type::f64}).bits + draw.between(-1, 1), {Type::f64}));
}

Constant draw_epsilon(Draw& draw) {
  if (draw.one_in(2))
    return Constant::parse(draw.pick({"0", "1e-3", "1e-5", "1e-6", "1e-12", "0.1", "1", "-0"}));
  Constant epsilon = draw.one_in(2) ? hard_f32(draw) : short_decimal(draw);
  return epsilon.value.is_finite() ? epsilon : Constant::parse("1e-3");
}

}  // namespace tilecheck::properties
