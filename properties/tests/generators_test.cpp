#include <gmock/gmock.h>

#include <boost/crc.hpp>
#include <set>

#include "properties/campaign/schedule.h"
#include "properties/laws/check.h"
#include "properties/shrink/passes.h"
#include "properties/support/fitting.h"
#include "reference/files/case_file.h"
#include "reference/programs/stretch.h"

namespace tilecheck::properties {

using namespace reference;

namespace {

const Schedule& whole_schedule() {
  static const Schedule schedule(full_support(all_ops()), true, 1);
  return schedule;
}

TEST(Seeds, ReadBackAndAreRefusedFromAnotherGenerator) {
  for (int64_t i = 0; i < 3000; i += 37)
    EXPECT_EQ(Recipe::parse(whole_schedule().at(i).text()), whole_schedule().at(i));
  EXPECT_THAT([] { Recipe::parse("g0:cast,f32,f16:single:0:0:1"); },
              testing::ThrowsMessage<InputError>(testing::HasSubstr("generator version")));
  EXPECT_THROW(Recipe::parse("g2:divide,i8,i8:single:0:0:1"), InputError);
}

TEST(Seeds, MeanWhatTheyDidInThisGeneratorVersion) {
  boost::crc_32_type digest;
  for (int64_t i = 0; i < 20000; i += 41) {
    const Case program = generate(whole_schedule().at(i), {});
    for (const Tensor& tensor : program.tensors)
      digest.process_bytes(tensor.array.bytes.data(), tensor.array.bytes.size());
    for (const Step& step : program.program) {
      const std::string text = step_text(step, program);
      digest.process_bytes(text.data(), text.size());
    }
  }
  // A pin, not an expectation. When the generators change, raise kGeneratorVersion and pin again.
  EXPECT_EQ(std::pair(kGeneratorVersion, digest.checksum()), std::pair(2, 674059224U));
}

TEST(Generators, SingleOpsAreValidAndStayInTheirCell) {
  for (int64_t i = 0; i < 13 * whole_schedule().round_length(); i += 17) {
    const Recipe recipe = whole_schedule().at(i);
    if (!recipe.is_one_op()) continue;
    const Case program = generate(recipe, {});
    validate_stretching(program);
    const Execution execution = execute(program);
    ASSERT_FALSE(execution.refusal) << recipe.text() << ": " << execution.refusal.value().what();
    ASSERT_TRUE(cell_of(program) == recipe.cell) << recipe.text();
    if (execution.elements < 1000) {
      ASSERT_TRUE(read_case(Field::parse(case_text(program), "text")) == program) << recipe.text();
    }
  }
}

TEST(Generators, GiveACellEveryLengthOfTailEarly) {
  std::set<int64_t> tails;
  for (uint64_t visit = 1; visit < 16 * 13; ++visit) {
    const Case program =
        generate({{parse_op("copy"), {Type::u8}}, Recipe::Kind::single, {}, visit, visit}, {});
    const Tensor& out = program.tensors.front();
    if (out.array.shape.size() == 1 && program.program[0].view("out").transforms.empty())
      tails.insert(out.full_size() % 16);
    if (visit == 3) {
      EXPECT_TRUE(tails.contains(15));
    }
  }
  EXPECT_EQ(tails.size(), 16U);
}

TEST(Limits, OnAnAxisImplyThatItExists) {
  EXPECT_EQ(fitted({}, parse_limits("n=128x"), 0), Shape{128});
  EXPECT_EQ(fitted({5}, parse_limits("m=16x"), 0), (Shape{16, 5}));
  EXPECT_EQ(fitted({}, parse_limits("2=3"), 0), (Shape{1, 1, 3}));
  EXPECT_EQ(fitted({}, parse_limits("levels=3"), 0), Shape{});
}

TEST(Generators, ProgramsBreakEveryRule) {
  std::set<std::string> raised;
  std::vector<Cell> cells;
  std::vector<Op> ops;
  for (const Op op : all_ops()) {
    const std::vector<Cell> own = cells_of(op);
    if (!own.empty()) ops.push_back(op);
    for (size_t k = 0; k < 6 && !own.empty(); ++k) cells.push_back(own[k * own.size() / 6]);
  }
  for (uint64_t seed = 0; seed < 12000 && raised.size() < rule_ids().size(); ++seed) {
    const Recipe recipe{cells[seed % cells.size()], Recipe::Kind::invalid, {}, 0, seed, ops};
    if (const auto refusal = execute(generate(recipe, {})).refusal) raised.insert(refusal->rule());
  }
  EXPECT_THAT(raised, testing::UnorderedElementsAreArray(rule_ids()));
}

TEST(Generators, VisitEveryFormInEveryLayoutWithEveryClassOfValue) {
  const Cell cell{parse_op("cast"), {Type::f32, Type::f16}};
  const Schedule schedule({{cell, {names_in(features_of(cell))}}}, false, 1);
  Coverage coverage;
  for (int64_t i = 0; i < 400; ++i) {
    const Case program = generate(schedule.at(i), {});
    record_coverage(first_call(program), program, coverage);
  }
  uint32_t classes = 0;
  for (const char* form : {"plain", "nan", "saturate", "saturate_all"}) {
    for (size_t layout = 0; layout < kLayoutNames.size(); ++layout) {
      // Tensors of two types cannot overlap.
      const std::pair<std::string, Layout> key(form, static_cast<Layout>(layout));
      EXPECT_EQ(coverage.contains(key), key.second != Layout::overlapping)
          << form << ", " << kLayoutNames[layout];
      classes |= coverage[key];
    }
  }
  EXPECT_EQ(classes, (1U << kValueClassNames.size()) - 1);
}

}  // namespace
}  // namespace tilecheck::properties
