// States properties of a kernel with RapidCheck, on tilecheck's generators.
#include <gtest/gtest.h>
#include <properties/gen.h>
#include <rapidcheck/gtest.h>

namespace {

namespace gen = tilecheck::gen;
namespace ref = tilecheck::reference;

constexpr ref::Encoding kF32{ref::Type::f32};
constexpr ref::Encoding kBf16{ref::Type::bf16};

// The kernel rounds an f32 to the nearest bf16, and a tie to the even one.
uint16_t to_bf16(uint32_t x) {
  const bool is_nan = (x & 0x7fffffff) > 0x7f800000;
  return is_nan ? 0x7fc0 : (x + 0x7fff + (x >> 16 & 1)) >> 16;
}

RC_GTEST_PROP(ToBf16, RoundsAsTheReferenceDoes, ()) {
  const gen::Value x = *gen::values(kF32, kBf16);
  RC_PRE(!x.real().is_nan());
  RC_ASSERT(ref::Bits{to_bf16(x.bits)} == ref::to_float(x.real(), kBf16).bits);
}

RC_GTEST_PROP(ToBf16, GivesNanForNanAlone, ()) {
  const ref::Array x = *gen::arrays(kF32, kBf16);
  for (int64_t i = 0; i < x.size(); ++i) {
    RC_ASSERT(ref::decode(to_bf16(x.get(i)), kBf16).is_nan() == x.value(i).is_nan());
  }
}

}  // namespace
