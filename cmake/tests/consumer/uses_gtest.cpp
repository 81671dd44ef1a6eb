#include <conformance/gtest/conforms.h>

#include "widen.h"

TEST(Widen, Conforms) {
  const auto exact = [](const tilecheck_call* call) { return widen(call, 0xffff); };
  EXPECT_TRUE(tilecheck::Conforms({{"cast", exact, 0}}, {.cases = 200}));
}

TEST(Widen, IsCaughtDroppingABit) {
  const auto lossy = [](const tilecheck_call* call) { return widen(call, 0xfffe); };
  const testing::AssertionResult result = tilecheck::Conforms({{"cast", lossy, 0}}, {.cases = 200});
  EXPECT_FALSE(result);
  EXPECT_NE(std::string(result.message()).find("cast bf16 f32"), std::string::npos);
}
