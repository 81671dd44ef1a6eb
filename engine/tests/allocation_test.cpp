// Counts what the whole test program takes through operator new.
#include <atomic>
#include <cstdlib>

#include "fixture.h"

namespace {
std::atomic<size_t> bytes_allocated;
}  // namespace

void* operator new(size_t size, const std::nothrow_t& /*tag*/) noexcept {
  bytes_allocated += size;
  return std::malloc(size);
}
void* operator new(size_t size) {
  if (void* block = operator new(size, std::nothrow)) return block;
  throw std::bad_alloc();
}
void operator delete(void* block) noexcept { std::free(block); }
void operator delete(void* block, size_t /*size*/) noexcept { std::free(block); }

namespace tilecheck::engine {
namespace {

template <class Action>
size_t bytes_allocated_by(Action action) {
  const size_t before = bytes_allocated;
  action();
  return bytes_allocated - before;
}

TEST_F(EngineTest, RunsWithoutAllocating) {
  const Tensor x = hard(Type::f16, {64, 64}), scale = holding<float>({}, {1});
  const Tensor quarters = graph_.add_variable(Type::e4m3fn, {64, 64});
  const Tensor sums = graph_.add_variable(Type::f16, {64});
  Program body;
  scaled_add(body, x, x.permute({1, 0}), scale);
  add(body, scale, scale, scale);
  set_metadata(body, quarters, holding<uint8_t>({}, {3}));
  cast(body, x, quarters);
  bias_grad(body, x, sums);
  histogram(body, x, graph_.add_variable(Type::f16, {40}), graph_.add_variable(Type::f32, {41}));
  program_.with_behaviour({.trap_divide_by_zero = true, .rounding = Rounding::stochastic}, body);
  program_.repeat(3, body);
  Executable executable(graph_, program_, {.threads = 1});
  EXPECT_EQ(bytes_allocated_by([&] { executable.run(); }), 0U);
}

TEST(Compiling, TakesMemoryThatDoesNotGrowWithTheElements) {
  const auto bytes_for = [](int64_t side) {
    return bytes_allocated_by([&] {
      Graph graph(Target::mk2());
      Program program;
      scaled_add(program, graph.add_variable(Type::f32, {side, side}),
                 graph.add_variable(Type::f32, {side, side}).permute({1, 0}), 2);
      const Executable executable(graph, program, {.threads = 2});
    });
  };
  const size_t small = bytes_for(512);
  EXPECT_GT(small, 0U);
  EXPECT_LE(bytes_for(8192), small);
}

}  // namespace
}  // namespace tilecheck::engine
