// Views, threads, thresholds and fusion change no bit.
#include "fixture.h"

namespace tilecheck::engine {
namespace {

using enum Type;
using oracle::codes_of;
using oracle::rounded;
using oracle::values_of;

constexpr int64_t kRows = 70;
constexpr int64_t kColumns = 93;

std::vector<CompileOptions> machines(const std::string& instruction_set) {
  return {{1, instruction_set},
          {3,
           instruction_set,
           true,
           {.block_elements = 64,
            .bytes_per_thread = 1,
            .streaming_bytes = 1,
            .transpose_elements = 32}},
          {2,
           instruction_set,
           false,
           {.block_elements = 7,
            .short_row_elements = 4,
            .bytes_per_thread = 256,
            .transpose_elements = 5}}};
}

// A view of shape [kRows, kColumns] on a square of side 200, and the element that it names.
struct Window {
  std::function<Tensor(const Tensor&)> view;
  std::function<int64_t(int64_t row, int64_t column)> place;
};

std::vector<Window> windows() {
  const auto corner = [](const Tensor& t) { return t.slice(0, 0, kRows).slice(1, 0, kColumns); };
  return {{[](const Tensor& t) {
             return t.flatten().slice(0, 3, 3 + kRows * kColumns).reshape({kRows, kColumns});
           },
           [](int64_t r, int64_t c) { return 3 + r * kColumns + c; }},
          {corner, [](int64_t r, int64_t c) { return r * 200 + c; }},
          {[=](const Tensor& t) {
             return corner(t.permute({1, 0}));
           },
           [](int64_t r, int64_t c) { return c * 200 + r; }},
          {[=](const Tensor& t) { return corner(t.reverse(1)); },
           [](int64_t r, int64_t c) { return r * 200 + 199 - c; }},
          {[=](const Tensor& t) { return corner(t.slice(1, 1, 200, 2)); },
           [](int64_t r, int64_t c) { return r * 200 + 1 + 2 * c; }},
          {[=](const Tensor& t) {
             return corner(concatenate(1, {t.slice(1, 160, 200), t.slice(1, 0, 160)}));
           },
           [](int64_t r, int64_t c) { return r * 200 + (c + 160) % 200; }},
          {[](const Tensor& t) {
             return t.slice(0, 0, kColumns).slice(1, 0, kRows).reshape({kRows, kColumns});
           },
           [](int64_t r, int64_t c) {
             return (r * kColumns + c) / kRows * 200 + (r * kColumns + c) % kRows;
           }}};
}

TEST_P(OnEachTarget, CopiesBetweenAnyViewsOfOneVariableAndChangesNothingElse) {
  const auto all = windows();
  const auto options = machines(GetParam());
  for (const Type type : {u8, u16, u32, u64}) {
    const Tensor square = hard(type, {200, 200});
    const std::vector<uint64_t> before = codes_of(square);
    for (size_t pair = 0; pair < all.size() * all.size(); ++pair) {
      const Window& from = all[pair / all.size()];
      const Window& to = all[pair % all.size()];
      std::vector<uint64_t> expected = before;
      for (int64_t i = 0; i < kRows * kColumns; ++i) {
        expected[to.place(i / kColumns, i % kColumns)] =
            before[from.place(i / kColumns, i % kColumns)];
      }
      // From another variable too, which needs no temporary.
      for (const bool overlap : {true, false}) {
        const Tensor out = graph_.add_variable(type, {200, 200});
        copy(program_, square, out);
        copy(program_, from.view(overlap ? out : square), to.view(out));
        options_ = options[random_() % options.size()];
        run();
        ASSERT_TRUE(codes_of(out) == expected) << name_of(type) << ", pair " << pair;
      }
    }
  }
}

TEST_P(OnEachTarget, AddsABiasAndSumsItsGradient) {
  for (const CompileOptions& options : machines(GetParam())) {
    options_ = options;
    for (const Shape& shape : {Shape{501, 3}, Shape{9, 64}, Shape{3, 5, 301}}) {
      const Tensor x = hard(f16, shape), bias = hard(f16, {shape[1]});
      const Tensor out = graph_.add_variable(f16, shape),
                   sums = graph_.add_variable(f16, {shape[1]});
      const Tensor small = graph_.add_variable(f16, shape);
      cast(program_, hard(e3m2, shape), small);
      add_bias(program_, x, bias, out);
      bias_grad(program_, small, sums);
      run();
      const Reals xs = values_of(x), biases = values_of(bias), terms = values_of(small);
      const auto channel = [&](size_t i) {
        return i / (shape.size() == 3 ? shape[2] : 1) % shape[1];
      };
      EXPECT_TRUE(holds(out, [&](size_t i) { return rounded(xs[i] + biases[channel(i)], f16); }));
      Reals totals(shape[1]);
      for (size_t i = 0; i < terms.size(); ++i) totals[channel(i)] += terms[i];
      EXPECT_TRUE(holds(sums, [&](size_t i) { return rounded(totals[i], f16); }));
    }
  }
}

TEST_P(OnEachTarget, FusesAChainIntoOnePassWithTheSameBits) {
  constexpr int64_t kCount = 5003;
  for (const CompileOptions& options : machines(GetParam())) {
    const Tensor g = hard(f16, {kCount}), w = hard(f32, {kCount});
    const Tensor wide = graph_.add_temporary(f32, {kCount}),
                 copied = graph_.add_variable(bf16, {kCount});
    const Reals gs = values_of(g), ws = values_of(w);
    Program chain;
    cast(chain, g, wide);
    clamp(chain, wide, graph_.add_constant(f32, -1), graph_.add_constant(f32, 1), wide);
    scaled_add(chain, w, wide, 0.5);
    cast(chain, w, copied);
    Executable executable(graph_, chain, options);
    executable.run();
    const auto updated = [&](size_t i) {
      return rounded(ws[i] + std::min<Real>(std::max<Real>(gs[i], -1), 1) / 2, f32);
    };
    EXPECT_TRUE(holds(w, updated));
    EXPECT_TRUE(holds(copied, [&](size_t i) { return rounded(updated(i), bf16); }));
    EXPECT_EQ(executable.profile().compute_sets.back().vertices[0].pass, options.fuse ? 0 : 3);
  }
}

}  // namespace
}  // namespace tilecheck::engine
