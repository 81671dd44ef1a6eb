#include "conformance/gtest/conforms.h"

#include <gmock/gmock.h>

#include <stdexcept>

namespace tilecheck {
namespace {

template <int Fault>
tilecheck_status add_bytes(const tilecheck_call* call) {
  if (call->out.type != TILECHECK_U8) return TILECHECK_UNSUPPORTED;
  if (Fault == 2) throw std::runtime_error("no device");
  for (int64_t i = 0; i < call->out.size; ++i) {
    const int sum = static_cast<uint8_t*>(call->x.data)[i] + static_cast<uint8_t*>(call->y.data)[i];
    static_cast<uint8_t*>(call->out.data)[i] = Fault == 1 ? std::min(sum, 255) : sum;
  }
  return TILECHECK_OK;
}

TEST(Conforms, JudgesEachKernelOfOneTestByItself) {
  const CheckSettings few{.cases = 20};
  ASSERT_TRUE(Conforms({{"add", add_bytes<0>, 0}}, few));
  const testing::AssertionResult saturating = Conforms({{"add", add_bytes<1>, 0}}, few);
  ASSERT_FALSE(saturating);
  ASSERT_TRUE(Conforms({{"add", add_bytes<0>, 0}}, few));
  EXPECT_THAT(saturating.message(), testing::ContainsRegex("actual +0xff"));
}

TEST(Conforms, OutlivesAKernelThatThrows) {
  const testing::AssertionResult result = Conforms({{"add", add_bytes<2>, 0}}, {.cases = 1});
  EXPECT_FALSE(result);
  EXPECT_THAT(result.message(), testing::HasSubstr("crashes with SIGABRT"));
}

TEST(Conforms, FailsIfNothingWasChecked) {
  EXPECT_FALSE(Conforms({{"divide", add_bytes<0>, 0}}));
  EXPECT_THAT(Conforms({{"ad", add_bytes<0>, 0}}).message(), testing::HasSubstr("\"ad\""));
}

}  // namespace
}  // namespace tilecheck
