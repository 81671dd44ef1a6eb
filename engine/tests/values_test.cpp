// Each op's values on each instruction set, against the oracle and worked examples.
#include <cfenv>

#include "fixture.h"

namespace tilecheck::engine {
namespace {

using enum Type;
using oracle::codes_of;
using oracle::rounded;
using oracle::values_of;
using testing::ElementsAre;

constexpr int64_t kLength = 1031;

TEST_P(OnEachTarget, CastsEveryPairOfTypes) {
  const auto scaled = [&](Type type) {
    const bool has_scale = type >= e5m2 && type <= e5m2fnuz;
    return Format(type, has_scale ? static_cast<int>(random_() % 64) - 32 : 0);
  };
  for (const Type from : every_type()) {
    const Tensor x = hard(scaled(from), {kLength});
    const Reals values = values_of(x);
    for (const Type to : every_type()) {
      const Tensor out = graph_.add_variable(scaled(to), {kLength});
      cast(program_, x, out);
      run();
      ASSERT_TRUE(
          holds(out, [&](size_t i) { return oracle::converted(values[i], from, out.format()); }))
          << "from " << name_of(from);
    }
  }
}

TEST_P(OnEachTarget, FollowsEachOverflowMode) {
  const Tensor x = holding<float>({3}, {65519, -65520, INFINITY});
  const Tensor out = graph_.add_variable(f16, {3});
  const auto under = [&](Overflow mode, const Reals& expected) {
    Program body;
    cast(body, x, out);
    program_.with_behaviour({.overflow = mode}, body);
    run();
    return holds(out, [&](size_t i) { return expected[i]; });
  };
  EXPECT_TRUE(under(Overflow::ieee, {65504, -INFINITY, INFINITY}));
  EXPECT_TRUE(under(Overflow::nan, {65504, NAN, INFINITY}));
  EXPECT_TRUE(under(Overflow::saturate, {65504, -65504, INFINITY}));
  EXPECT_TRUE(under(Overflow::saturate_all, {65504, -65504, 65504}));
}

// Real has over twice the bits of each type, so rounding through it cannot show.
TEST_P(OnEachTarget, DoesArithmeticAndSelection) {
  for (const Type type : {f32, f16, bf16, i8, u16, i32}) {
    const Tensor x = hard(type, {kLength}), y = hard(type, {kLength}), z = hard(type, {kLength});
    const Tensor mask = hard(boolean, {kLength});
    const Tensor out = graph_.add_variable(type, {kLength});
    const Reals xs = values_of(x), ys = values_of(y), zs = values_of(z), masks = values_of(mask);
    const auto gives = [&](auto formula) {
      run();
      return holds(out, [&](size_t i) { return oracle::converted(formula(i), type, type); });
    };
    add(program_, x, y, out);
    EXPECT_TRUE(gives([&](size_t i) { return xs[i] + ys[i]; }));
    subtract(program_, x, y, out);
    EXPECT_TRUE(gives([&](size_t i) { return xs[i] - ys[i]; }));
    multiply(program_, x, y, out);
    EXPECT_TRUE(gives([&](size_t i) { return xs[i] * ys[i]; }));
    clamp(program_, x, y, z, out);
    EXPECT_TRUE(gives([&](size_t i) { return std::min(std::max(xs[i], ys[i]), zs[i]); }));
    clamp(program_, x, y.index(0, 5), z.index(0, 6), out);
    EXPECT_TRUE(gives([&](size_t i) { return std::min(std::max(xs[i], ys[5]), zs[6]); }));
    select(program_, x, y, mask, out);
    EXPECT_TRUE(gives([&](size_t i) { return masks[i] != 0 ? xs[i] : ys[i]; }));
    fill(program_, out, 7);
    EXPECT_TRUE(gives([](size_t) { return Real{7}; }));
    if (!oracle::is_float(type)) continue;
    divide(program_, x, y, out);
    EXPECT_TRUE(gives([&](size_t i) { return xs[i] / ys[i]; }));
  }
}

// p + q, moved off any midpoint that it is only rounded to.
Real sticky_sum(Real p, Real q) {
  const Real sum = p + q;
  const Real q_part = sum - p;
  const Real error = (p - (sum - q_part)) + (q - q_part);
  const bool is_short = std::isfinite(sum) && static_cast<double>(sum) == sum;
  return is_short && error != 0 ? std::nextafter(sum, error * oracle::kInfinity) : sum;
}

TEST_P(OnEachTarget, RoundsAScaledAddOnce) {
  for (const Type x_type : {f32, f16, bf16}) {
    for (const Type y_type : {f32, f16, bf16, e4m3fn}) {
      for (const auto& [a, b] :
           {std::pair(1.0F, 0.7F), {1.0F, -0.5F}, {0.3F, 0.7F}, {1.5F, 1e-30F}}) {
        const Tensor x = hard(x_type, {kLength}), y = hard(y_type, {kLength});
        const Reals xs = values_of(x), ys = values_of(y);
        scaled_add(program_, x, y, b, {.a = a, .tolerance = 0});
        run();
        ASSERT_TRUE(
            holds(x, [&](size_t i) { return rounded(sticky_sum(a * xs[i], b * ys[i]), x_type); }))
            << name_of(y_type) << ", a " << a << ", b " << b;
      }
    }
  }
}

TEST_P(OnEachTarget, IsRightWhereF64IsNot) {
  const Tensor x = with_codes(f32, {1}, {0x3f800001});
  scaled_add(program_, x, x, 0x1p-24 - 0x1p-47);
  const Tensor variance = with_codes(f32, {1}, {0x41fcfb74});
  inv_std_dev_to_variance(program_, variance, 1e-3, variance);
  const Tensor sum = graph_.add_variable(f32, {1});
  bias_grad(program_, holding<float>({3, 1}, {0x1p100, 1, -0x1p100}), sum);
  run();
  EXPECT_THAT(codes_of(x), ElementsAre(0x3f800001));
  EXPECT_THAT(codes_of(variance), ElementsAre(0xaf8aec19));
  EXPECT_THAT(sum.read<float>(), ElementsAre(1));
}

TEST_P(OnEachTarget, ConvertsVariancesAndTestsAccuracy) {
  constexpr float kEpsilon = 1e-3F;
  for (const Type type : {f32, f16, bf16}) {
    const Tensor x = hard(type, {kLength});
    const Reals xs = values_of(x);
    const Tensor inverse = graph_.add_variable(type, {kLength}),
                 variance = graph_.add_variable(type, {kLength});
    variance_to_inv_std_dev(program_, x, kEpsilon, inverse);
    inv_std_dev_to_variance(program_, x, kEpsilon, variance);
    run();
    EXPECT_TRUE(
        holds(inverse, [&](size_t i) { return rounded(1 / std::sqrt(xs[i] + kEpsilon), type); }));
    EXPECT_TRUE(holds(variance, [&](size_t i) {
      return rounded(sticky_sum(1 / (xs[i] * xs[i]), -kEpsilon), type);
    }));
  }
  const Tensor x = hard(f32, {kLength}), accurate = graph_.add_variable(boolean, {kLength});
  const Reals xs = values_of(x);
  check_accuracy(program_, x, accurate, 0x1p-12);
  run();
  EXPECT_TRUE(holds(accurate, [&](size_t i) {
    return std::abs(rounded(xs[i], f16) - xs[i]) < std::abs(xs[i]) * 0x1p-12;
  }));
}

TEST_P(OnEachTarget, CountsIntoFewAndManyBins) {
  options_.threads = 3;
  options_.thresholds.bytes_per_thread = 256;
  for (const Type type : {f32, f16, bf16, e5m2, e4m3fnuz}) {
    const Tensor x = hard(type, {5 * kLength});
    const Reals xs = values_of(x);
    for (const int64_t count : {0, 1, 16, 300}) {
      std::vector<uint64_t> codes = codes_of(x);
      std::erase_if(codes, [&](uint64_t code) { return std::isnan(oracle::value_of(code, type)); });
      codes.resize(count);
      std::ranges::sort(codes, {}, [&](uint64_t code) { return oracle::value_of(code, type); });
      const Tensor levels = with_codes(type, {count}, codes),
                   counts = graph_.add_variable(u32, {count + 1});
      histogram(program_, x, levels, counts);
      run();
      const Reals edges = values_of(levels);
      std::vector<uint32_t> expected(count + 1);
      for (const Real v : xs) ++expected[std::ranges::upper_bound(edges, v) - edges.begin()];
      EXPECT_EQ(counts.read<uint32_t>(), expected) << name_of(type);
    }
  }
}

TEST_P(OnEachTarget, TrapsAtTheLowestIndexOnAnyThread) {
  options_.threads = 4;
  options_.thresholds.bytes_per_thread = 64;
  std::vector<float> values(kLength, 1);
  values[700] = values[1000] = 1e9;
  Program body;
  cast(body, holding({kLength}, values).reverse(0), graph_.add_variable(f16, {kLength}));
  program_.with_behaviour({.trap_overflow = true}, body);
  EXPECT_THAT([&] { run(); },
              testing::Throws<Trap>(testing::Property(&Trap::index, kLength - 1 - 1000)));
}

TEST_P(OnEachTarget, RoundsStochasticallyWithoutBias) {
  constexpr int64_t kCount = 40000;
  const Tensor out = graph_.add_variable(bf16, {kCount});
  Program body;
  cast(body, graph_.add_constant(f32, 1 + 0x1p-9).broadcast({kCount}), out);
  program_.with_behaviour({.rounding = Rounding::stochastic, .seed = 5}, body);
  Executable executable(graph_, program_, options_);
  executable.run();
  const std::vector<uint64_t> first = codes_of(out);
  // A quarter go up. 350 is four standard deviations.
  EXPECT_NEAR(std::ranges::count(first, 0x3f81), kCount / 4.0, 350);
  EXPECT_EQ(std::ranges::count(first, 0x3f80) + std::ranges::count(first, 0x3f81), kCount);
  executable.run();
  EXPECT_NE(codes_of(out), first);

  options_ = {.threads = 3, .thresholds = {.bytes_per_thread = 64}};
  run();
  EXPECT_EQ(codes_of(out), first);
}

TEST_P(OnEachTarget, IgnoresAndKeepsTheCallersRoundingMode) {
  const Tensor x = hard(f64, {kLength}), out = graph_.add_variable(f32, {kLength});
  const Reals xs = values_of(x);
  cast(program_, x, out);
  std::fesetround(FE_DOWNWARD);
  run();
  EXPECT_EQ(std::fegetround(), FE_DOWNWARD);
  std::fesetround(FE_TONEAREST);
  EXPECT_TRUE(holds(out, [&](size_t i) { return rounded(xs[i], f32); }));
}

INSTANTIATE_TEST_SUITE_P(Engine, OnEachTarget, testing::ValuesIn(instruction_sets()),
                         [](const auto& target) { return target.param; });

}  // namespace
}  // namespace tilecheck::engine
