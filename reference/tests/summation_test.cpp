// What contracts allow of a sum. The expected values are worked out by hand.
#include <gtest/gtest.h>

#include "reference/files/case_file.h"
#include "reference/numbers/number_text.h"
#include "reference/oracle/evaluator.h"
#include "reference/programs/interpreter.h"

namespace tilecheck::reference {
namespace {

constexpr const char* kAnyF32Order = "steps=f32 sum_order=any";
constexpr const char* kAnyBf16Order = "steps=bf16 sum_order=any";

/// Whether the model allows this f32 sum of the terms, repeated until there are `count`.
bool allows_sum(const char* model, const std::vector<std::string>& terms, int64_t count,
                const std::string& sum, int64_t ulps = 0) {
  Array x = Array::zeros({Type::f32}, {std::ssize(terms), 1});
  for (int64_t i = 0; i < x.size(); ++i)
    x.set(i, to_float(parse_number(terms[i]), x.encoding).bits);
  const Case program{.tensors = {{.name = "x", .array = x, .stretched = {count, 1}},
                                 {"out", Array::zeros({Type::f32}, {1})}},
                     .program = {{parse_op("bias_grad"), {{"x", View{0}}, {"out", View{1}}}}}};
  const Call call = first_call(program);
  return Evaluator(call, model_of(call.step.op, model))
      .accepts(0, to_float(parse_number(sum), {Type::f32}).bits, ulps);
}

TEST(Sums, ThatAreExactInEveryOrderMustBeExact) {
  EXPECT_TRUE(allows_sum(kAnyF32Order, {"1"}, 1 << 24, "16777216"));
  EXPECT_FALSE(allows_sum(kAnyF32Order, {"1"}, 1 << 24, "16777215"));
  EXPECT_FALSE(allows_sum(kAnyBf16Order, {"1", "0", "0", "0"}, 1024, "255"));
  EXPECT_FALSE(allows_sum("", {"1"}, 1 << 24, "16777215", 4));
}

TEST(Sums, ThatAreNotMayBeWhatSomeOrderGives) {
  EXPECT_TRUE(allows_sum(kAnyF32Order, {"1"}, (1 << 24) + 2, "16777216"));
  EXPECT_TRUE(allows_sum(kAnyBf16Order, {"1"}, 1000, "256"));
  EXPECT_TRUE(allows_sum(kAnyF32Order, {"1", "1e-10", "-1"}, 3, "0"));
  EXPECT_TRUE(allows_sum("", {"1", "1e-10"}, 2, "0x1.000002p0", 1));
}

TEST(Sums, OfOneSignNeverTakeTheOther) {
  EXPECT_FALSE(allows_sum(kAnyBf16Order, {"1"}, 5000, "-5000"));
}

TEST(Sums, ThatMayOverflowAreNotLeftWideOpen) {
  const std::vector<std::string> terms{"3e38", "3e38", "-3e38"};
  EXPECT_TRUE(allows_sum(kAnyF32Order, terms, 3, "inf"));
  EXPECT_TRUE(allows_sum(kAnyF32Order, terms, 3, "3e38"));
  for (const char* impossible : {"0", "-inf", "nan"})
    EXPECT_FALSE(allows_sum(kAnyF32Order, terms, 3, impossible));
  EXPECT_TRUE(allows_sum(kAnyF32Order, {"3e38", "-3e38"}, 4, "nan"));
}

TEST(Sums, InTurnStallWhereTheAccumulatorDoes) {
  EXPECT_TRUE(allows_sum("steps=bf16", {"1"}, int64_t{1} << 32, "256"));
  EXPECT_TRUE(allows_sum("steps=bf16", {"512", "1", "-512"}, 3000001, "512"));
  EXPECT_TRUE(allows_sum("steps=bf16", {"512", "1", "-512"}, 3000000, "0"));
}

}  // namespace
}  // namespace tilecheck::reference
