// A stretched case means what its unfolded form does, and every op is taken through the sizes.
#include <gmock/gmock.h>

#include "properties/campaign/campaign.h"
#include "properties/campaign/schedule.h"
#include "properties/reference_backend.h"
#include "reference/files/case_file.h"
#include "reference/oracle/evaluator.h"
#include "reference/programs/stretch.h"

namespace tilecheck::properties {

using namespace reference;

namespace {

Case stretched_from(const std::string& tensors, const std::string& step) {
  return read_case(
      Field::parse(R"({"tensors": {)" + tensors + R"(}, "program": [)" + step + "]}", "text"));
}

TEST(Stretch, RepeatsAlongEachAxis) {
  const Case program = stretched_from(
      R"("x": {"type": "u8", "values": [[1, 2], [3, 4]], "stretch_to": [3, 5]},
         "out": {"type": "u8", "shape": [2, 2], "stretch_to": [3, 5]})",
      R"({"op": "copy", "x": "x", "out": "out"})");
  EXPECT_THAT(unfolded(program).tensors[0].array.bytes,
              testing::ElementsAre(1, 2, 1, 2, 1, 3, 4, 3, 4, 3, 1, 2, 1, 2, 1));
  EXPECT_TRUE(read_case(Field::parse(case_text(program), "text")) == program);
}

TEST(Stretch, RefusesACaseThatItWouldChangeTheMeaningOf) {
  const std::string x = R"("x": {"type": "f32", "values": [1, 2], "stretch_to": [9]}, )";
  const std::string copy = R"({"op": "copy", "x": "x", "out": "out"})";
  const std::string two_copies = copy + "," + copy;
  for (const auto& [tensors, step] : std::vector<std::pair<std::string, std::string>>{
           {x + R"("out": {"type": "f32", "shape": [2], "stretch_to": [8]})", copy},
           {x + R"("out": {"type": "f32", "shape": [3], "stretch_to": [9]})", copy},
           {x + R"("out": {"type": "f32", "shape": [2], "stretch_to": [1]})", copy},
           {x + R"("out": {"type": "f32", "shape": [2], "stretch_to": [9]})", two_copies},
           {x + R"("out": {"type": "u32", "shape": [3], "stretch_to": [10]})",
            R"({"op": "histogram", "x": "x", "levels": "x", "out": "out"})"}}) {
    EXPECT_THROW(stretched_from(tensors, step), InputError) << tensors;
  }
}

TEST(Stretch, RefusesAnOutputThatWouldNotRepeat) {
  const std::string x = R"("x": {"type": "f32", "values": [[1, 2], [3, 4]], "stretch_to": [9, 9]})";
  const std::string turned = R"({"tensor": "x", "view": [{"permute": [1, 0]}]})";
  const std::string row = R"({"tensor": "x", "view": [{"index": {"axis": 0, "at": 0}}]})";
  const std::string both_rows = R"("x": )" + row + R"(, "out": )" + row;
  EXPECT_NO_THROW(stretched_from(x, R"({"op": "copy", "x": "x", "out": "x"})"));
  for (const std::string& operands : {R"("x": "x", "out": )" + turned, both_rows}) {
    EXPECT_THAT([&] { stretched_from(x, R"({"op": "copy", )" + operands + "}"); },
                testing::ThrowsMessage<InputError>(testing::HasSubstr("stretch_to")));
  }
}

// The backend computes every element of the unfolded case, and the judge only those of the core.
TEST(Stretch, GivesEachOpTheResultsOfItsUnfoldedForm) {
  const Model narrow_sum = model_of(parse_op("bias_grad"), "steps=bf16");
  ReferenceBackend exact;
  ReferenceBackend narrow([&](const Call& call) { return Evaluator(call, narrow_sum).all(); });
  const Contract narrow_contract{
      .clauses = {{.allow = {choices_of(narrow_sum, parse_op("bias_grad"))}}}};
  for (const Op op : all_ops()) {
    if (!computes_elements(op)) continue;
    const Cell cell = cells_of(op).front();
    const std::vector<Rung> ladder = ladder_of(op, {});
    int stretched = 0;
    for (uint64_t rung = 0; rung < ladder.size(); ++rung) {
      const bool is_plain =
          ladder[rung].shape.size() < 3 && ladder[rung].layout == Layout::contiguous;
      if (ladder[rung].size() > 1 << 19 || (is_plain && rung % 9 != 0)) continue;
      const Case program =
          generate({cell, Recipe::Kind::sized, names_in(features_of(cell)), rung, rung}, {});
      if (!is_stretched(program)) continue;
      ++stretched;
      validate_stretching(program);
      EXPECT_EQ(check(program, exact, {}).status, Verdict::Status::passed)
          << cell.text() << " " << rung;
      if (op != parse_op("bias_grad")) continue;
      EXPECT_EQ(check(program, narrow, narrow_contract).status, Verdict::Status::passed) << rung;
    }
    EXPECT_GT(stretched, 5) << cell.text();
  }
}

TEST(Stretch, ShowsAnIndexThatWrapsAndShrinksToWhereItDoes) {
  constexpr int64_t kWrap = 1 << 16;
  ReferenceBackend wrapping([](const Call& call) {
    Array out = exact_kernel(call);
    for (int64_t i = kWrap; i < out.size(); ++i) out.set(i, out.get(i % kWrap));
    return out;
  });
  const Case program = sized_case({parse_op("copy"), {Type::f32}}, {}, 300001);
  const Checker checker = [&](const Case& candidate) { return check(candidate, wrapping, {}); };
  const Verdict verdict = checker(program);
  ASSERT_TRUE(verdict.failed());
  EXPECT_EQ(verdict.finding().mismatch.value().index, kWrap);
  const Case shrunk = shrink({program, verdict}, checker).program;
  EXPECT_EQ(size_of_case(shrunk), kWrap + 1);
  EXPECT_LT(case_text(shrunk).size(), 1000U);
}

TEST(Stretch, PlacesAWrongResultInItsViewWhateverTheLayout) {
  constexpr int64_t kWrong = 70001;
  ReferenceBackend faulty([](const Call& call) {
    Array out = exact_kernel(call);
    out.set(kWrong, out.get(kWrong) ^ 1);
    return out;
  });
  for (const Layout layout :
       {Layout::transposed, Layout::padded, Layout::strided, Layout::overlapping}) {
    const Plan plan{.layout = layout,
                    .shape = Shape{2, 7, 31},
                    .stretched = {2, 100, 400},
                    .featured = Featured::all};
    const Case program = generate({parse_op("copy"), {Type::i32}}, plan, 1);
    const Verdict verdict = check(program, faulty, {});
    ASSERT_TRUE(verdict.failed());
    EXPECT_EQ(verdict.finding().law, Law::agrees);
    EXPECT_EQ(verdict.finding().mismatch.value().index, kWrong);
    EXPECT_EQ(verdict.finding().mismatch.value().shape, plan.stretched);
  }
}

TEST(Schedule, TakesEveryOpThroughTheSizes) {
  const Schedule schedule(full_support(all_ops()), true, 1);
  std::map<Op, std::set<Shape>> shapes;
  for (int64_t i = 0; i < 30000; ++i) {
    const Recipe recipe = schedule.at(i);
    if (recipe.kind != Recipe::Kind::sized) continue;
    Shape shape = ladder_of(recipe.cell.op, {}).at(recipe.visit).shape;
    std::erase(shape, 1);
    shapes[recipe.cell.op].insert(shape);
  }
  for (const Op op : all_ops()) {
    if (!computes_elements(op)) continue;
    for (int power = 2; power <= 24; ++power) {
      for (const int offset : {-1, 0, 1})
        EXPECT_TRUE(shapes[op].contains({(int64_t{1} << power) + offset}))
            << name_of(op) << " " << power;
    }
    EXPECT_THAT(shapes[op],
                testing::IsSupersetOf({Shape{2, 11008}, Shape{5, 768}, Shape{65537, 2}}));
  }
}

}  // namespace
}  // namespace tilecheck::properties
