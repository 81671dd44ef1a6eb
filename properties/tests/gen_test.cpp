// The public generators: what they give, what they shrink to, and how that is printed.
#include "properties/gen.h"

#include <gtest/gtest.h>

#include "properties/support/support.h"
#include "reference/errors.h"
#include "reference/files/case_file.h"
#include "reference/numbers/number_text.h"
#include "reference/programs/interpreter.h"
#include "reference/signatures/op.h"

namespace tilecheck::gen {
namespace {

using reference::Array;
using reference::Case;
using reference::Mapping;
using reference::Shape;
using reference::Type;

constexpr size_t kCounterexamples = 8;
constexpr uint64_t kMostTrials = 5000;

/// The first few values for which `fails` holds, each shrunk as RapidCheck would shrink it.
template <typename T, typename Fails>
std::vector<T> minima(const rc::Gen<T>& generator, const Fails& fails) {
  std::vector<T> found;
  for (uint64_t seed = 0; seed < kMostTrials && found.size() < kCounterexamples; ++seed) {
    const rc::Shrinkable<T> drawn = generator(rc::Random(seed));
    if (fails(drawn.value())) found.push_back(rc::shrinkable::findLocalMin(drawn, fails).first);
  }
  EXPECT_EQ(found.size(), kCounterexamples);
  return found;
}

template <typename T, typename Fails>
void expect_minimum(const rc::Gen<T>& generator, const Fails& fails, const std::string& expected) {
  for (const T& minimum : minima(generator, fails)) EXPECT_EQ(rc::toString(minimum), expected);
}

bool holds_at_least(const Array& array, double least) {
  for (int64_t i = 0; i < array.size(); ++i) {
    if (to_double(array.value(i)) >= least) return true;
  }
  return false;
}

TEST(GenValues, ShrinkToWhereTheFailureStarts) {
  const auto at_least = [](double least) {
    return [=](const Value& x) { return to_double(x.real()) >= least; };
  };
  expect_minimum(values({Type::f32}, {Type::f16}), at_least(1024), "f32 1024 (0x44800000)");
  expect_minimum(values({Type::i32}, {Type::f16}), at_least(1000), "i32 1000 (0x000003e8)");
  expect_minimum(values({Type::e5m2, 3}, {Type::f16}), at_least(64), "e5m2 at scale 3 64 (0x48)");
}

// One in 65536 random codes is a tie, so it takes a generator that aims for them to find several.
TEST(GenValues, ReachTheTiesOfTheTarget) {
  expect_minimum(
      values({Type::f32}, {Type::bf16}), [](const Value& x) { return (x.bits & 0xffff) == 0x8000; },
      "f32 1.00390625 (0x3f808000)");
}

TEST(GenArrays, ShrinkToTheGuiltyElement) {
  expect_minimum(
      arrays({Type::f16}, {Type::e5m2}), [](const Array& x) { return holds_at_least(x, 256); },
      "f16 [1] {256 (0x5c00)}");
}

TEST(GenArrays, ShrinkToTheGuiltyLength) {
  expect_minimum(
      arrays({Type::u8}, {Type::i8}), [](const Array& x) { return x.size() >= 3; },
      "u8 [3] {0 (0x00), 0 (0x00), 0 (0x00)}");
}

TEST(GenArrays, KeepAShapeThatWasAskedFor) {
  expect_minimum(
      arrays({Type::u8}, {Type::i8}, {2, 1}), [](const Array&) { return true; },
      "u8 [2, 1] {0 (0x00), 0 (0x00)}");
}

TEST(GenShapes, ShrinkToFewAndShortAxes) {
  expect_minimum(
      shapes(), [](const Shape& shape) { return shape.size() >= 2 && shape.back() >= 5; },
      "[1, 5]");
  expect_minimum(
      shapes(), [](const Shape& shape) { return reference::element_count(shape) == 0; }, "[0]");
}

TEST(GenViews, ShrinkToTheGuiltyTransform) {
  const auto runs_backwards = [](const ViewedTensors& x) {
    const auto addresses = reference::Placement::of(x.view, x.tensors).addresses();
    return addresses.size() >= 2 && addresses[0].tensor == addresses[1].tensor &&
           addresses[0].index == addresses[1].index + 1;
  };
  for (const ViewedTensors& minimum : minima(views({Type::f16}), runs_backwards)) {
    SCOPED_TRACE(rc::toString(minimum));
    ASSERT_EQ(minimum.tensors.size(), 1);
    EXPECT_EQ(minimum.tensors[0].array.bytes, std::vector<uint8_t>(4));
    ASSERT_EQ(minimum.view.transforms.size(), 1);
    EXPECT_EQ(minimum.view.transforms[0].kind, reference::Transform::Kind::reverse);
  }
}

TEST(GenMappings, ShrinkToFewRunsAndLowNumbers) {
  expect_minimum(
      mappings(), [](const Mapping&) { return true; }, "linear");
  expect_minimum(
      mappings(), [](const Mapping& x) { return x.grain >= 4; },
      "round_robin, 4 at a time from tile 0");
  expect_minimum(
      mappings(), [](const Mapping& x) { return x.runs.size() >= 2 && x.runs[1].tile > 0; },
      "ragged, 1 on tile 0, 1 on tile 1");
}

TEST(GenCases, ShrinkToOnePlainElementAndPrintAsACaseFile) {
  const auto has_a_one = [](const Case& single) {
    const Array x = first_call(single).input("x");
    for (int64_t i = 0; i < x.size(); ++i) {
      if (x.get(i) >= 0x3f800000 && x.get(i) < 0x40000000) return true;
    }
    return false;
  };
  for (const Case& minimum : minima(cases("cast", {Type::f32, Type::f16}), has_a_one)) {
    EXPECT_EQ(rc::toString(minimum), case_text(minimum));
    SCOPED_TRACE(case_text(minimum));
    ASSERT_EQ(minimum.tensors.size(), 2);
    const reference::Step& step = minimum.program.at(0);
    EXPECT_EQ(step.arguments.size(), 2);
    EXPECT_TRUE(step.view("x").transforms.empty());
    EXPECT_EQ(minimum.tensors[step.view("x").tensor].array.bytes,
              Array::vector_of({Type::f32}, {0x3f800000}).bytes);
    EXPECT_EQ(minimum.machine, reference::Machine{});
  }
}

TEST(GenCases, OfEveryOpStayValidAndInTheirCellAsTheyShrink) {
  for (const reference::Op op : reference::all_ops()) {
    if (!computes_elements(op)) continue;
    const rc::Gen<Case> generator = cases(name_of(op));
    for (uint64_t seed = 0; seed < kCounterexamples; ++seed) {
      const rc::Shrinkable<Case> drawn = generator(rc::Random(seed));
      const reference::Cell cell = reference::cell_of(drawn.value());
      EXPECT_EQ(cell.op, op);
      const auto is_valid = [&](const Case& single) {
        EXPECT_FALSE(execute(single).refusal) << case_text(single);
        EXPECT_EQ(reference::cell_of(single).text(), cell.text());
        return true;
      };
      is_valid(drawn.value());
      EXPECT_GT(rc::shrinkable::findLocalMin(drawn, is_valid).second, 0);
    }
  }
}

TEST(GenCases, RefuseWhatHasNoCases) {
  EXPECT_THROW(cases("no_such_op"), reference::InputError);
  EXPECT_THROW(cases("repeat"), reference::InputError);
  EXPECT_THROW(cases("cast", {Type::f32}), reference::InputError);
}

}  // namespace
}  // namespace tilecheck::gen
