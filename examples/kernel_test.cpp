// Checks a kernel from a project's own GoogleTest suite.
#include <conformance/gtest/conforms.h>

#include <cmath>

namespace {

void saxpy(float b, const float* y, float* x, int64_t n) {
  for (int64_t i = 0; i < n; ++i) x[i] = std::fma(b, y[i], x[i]);
}

tilecheck_status scaled_add(const tilecheck_call* call) {
  if (call->x.type != TILECHECK_F32 || call->y.type != TILECHECK_F32) return TILECHECK_UNSUPPORTED;
  saxpy(static_cast<float>(call->b.real), static_cast<const float*>(call->y.data),
        static_cast<float*>(call->x.data), call->x.size);
  return TILECHECK_OK;
}

TEST(Saxpy, RoundsOnce) {
  EXPECT_TRUE(tilecheck::Conforms({{"scaled_add", scaled_add, 0}}, {.cases = 200}));
}

}  // namespace
