#include <gtest/gtest.h>
#include <properties/gen.h>
#include <rapidcheck/gtest.h>
#include <reference/interpreter.h>

namespace gen = tilecheck::gen;
namespace ref = tilecheck::reference;

RC_GTEST_PROP(Cases, AreValid, ()) {
  const ref::Case program = *gen::cases("cast", {ref::Type::f32, ref::Type::f16});
  RC_ASSERT(!ref::execute(program).refusal.has_value());
}

TEST(Values, ShrinkAndPrint) {
  std::string last_failure;
  EXPECT_FALSE(rc::check([&] {
    const gen::Value x = *gen::values({ref::Type::u8}, {ref::Type::i8});
    if (x.bits < 10) return true;
    last_failure = rc::toString(x);
    return false;
  }));
  EXPECT_EQ(last_failure, "u8 10 (0x0a)");
}
