// Each law can fail, and none raises a false alarm.
#include <gtest/gtest.h>

#include "properties/reference_backend.h"
#include "properties/shrink/passes.h"
#include "reference/files/case_file.h"
#include "reference/oracle/evaluator.h"

namespace tilecheck::properties {

using namespace reference;

namespace {

/// The reference, with its outcome tampered with.
class Tampered : public ReferenceBackend {
 public:
  explicit Tampered(std::function<void(Outcome&)> tamper) : tamper_(std::move(tamper)) {}
  Outcome run(const Case& program) override {
    Outcome outcome = ReferenceBackend::run(program);
    tamper_(outcome);
    return outcome;
  }

 private:
  std::function<void(Outcome&)> tamper_;
};

Case program_of(const std::string& steps) {
  return read_case(Field::parse(
      R"({"tensors": {"x": {"type": "f32", "values": ["nan", 1, 2]}, "out": {"type": "f32", "shape": [4]},
      "levels": {"type": "f32", "values": [0]}, "counts": {"type": "u32", "shape": [2]}}, "program": [)" +
          steps + "]}",
      "text"));
}

std::string into_three(const std::string& op, const std::string& x = "\"x\"") {
  return R"({"op": ")" + op + R"(", "x": )" + x +
         R"(, "out": {"tensor": "out", "view": [{"slice": {"axis": 0, "begin": 0, "end": 3}}]}})";
}

std::optional<Law> law_broken(const std::string& steps, size_t tensor, int64_t index, Bits code,
                              const Contract& contract = {}) {
  Tampered backend([=](Outcome& outcome) { outcome.tensors[tensor].set(index, code); });
  const Verdict verdict = check(program_of(steps), backend, contract);
  return verdict.failed() ? std::optional(verdict.finding().law) : std::nullopt;
}

TEST(Check, OnlyAComputedNanMayBeAnyNan) {
  constexpr Bits kOtherNan = 0xffc00123;
  EXPECT_EQ(law_broken(into_three("cast"), 1, 0, kOtherNan), std::nullopt);
  EXPECT_EQ(law_broken(into_three("copy"), 1, 0, kOtherNan), Law::agrees);
  EXPECT_EQ(
      law_broken(R"({"op": "cast", "x": "x", "out": "x"},)" + into_three("copy"), 1, 0, kOtherNan),
      std::nullopt);
}

TEST(Check, NamesTheLawThatIsBroken) {
  EXPECT_EQ(law_broken(into_three("cast"), 1, 1, 0x3f800001), Law::agrees);
  EXPECT_EQ(law_broken(into_three("cast"), 1, 3, 1), Law::touches_only_output);
  EXPECT_EQ(law_broken(into_three("cast"), 0, 1, 0), Law::touches_only_output);
  EXPECT_EQ(
      law_broken(R"({"op": "histogram", "x": "x", "levels": "levels", "out": "counts"})", 3, 1, 2),
      Law::counts_add_up);
  Tampered lenient([](Outcome& outcome) { outcome = {Outcome::Status::ran, outcome.tensors}; });
  EXPECT_EQ(
      check(program_of(R"({"op": "cast", "x": "x", "out": "out"})"), lenient, {}).finding().law,
      Law::same_refusals);
}

TEST(Check, NoPresetOrUlpBoundHidesAStructuralFault) {
  Contract loose = load_contract("f32-arithmetic");
  loose.clauses.push_back({.ulps = 1000000});
  EXPECT_EQ(law_broken(into_three("cast"), 1, 1, 0x3f800001,
                       {.clauses = {{.ulps = 1, .layout_independent = false}}}),
            std::nullopt);
  EXPECT_EQ(law_broken(into_three("cast"), 1, 3, 1, loose), Law::touches_only_output);
  EXPECT_EQ(law_broken(into_three("cast"), 1, 0, 0x7f7fffff, loose), Law::agrees);
}

TEST(Check, AStrayWriteDoesNotHideAWrongResult) {
  Tampered both([](Outcome& outcome) {
    outcome.tensors[1].set(1, 0);
    outcome.tensors[1].set(3, 1);
  });
  const Verdict verdict = check(program_of(into_three("cast")), both, {});
  ASSERT_EQ(verdict.findings.size(), 2U);
  EXPECT_EQ(verdict.findings[0].law, Law::touches_only_output);
  EXPECT_EQ(verdict.findings[1].law, Law::agrees);
}

TEST(Check, LayoutIndependenceIsAClause) {
  const Case ties = read_case(Field::parse(
      R"({"tensors": {"x": {"type": "f32", "values": [2049, 2049]}, "out": {"type": "f16", "shape": [2]}},
      "program": [{"op": "cast", "x": "x", "out": "out"}]})",
      "text"));
  Tampered last_rounds_away([](Outcome& outcome) { outcome.tensors[1].set(1, 0x6801); });
  Contract either{
      .clauses = {
          {.allow = {{}, choices_of(Model().with(kRounding["nearest_away"]), parse_op("cast"))}}}};
  EXPECT_EQ(check(ties, last_rounds_away, either).finding().law, Law::layout_independent);
  either.clauses[0].layout_independent = false;
  EXPECT_FALSE(check(ties, last_rounds_away, either).failed());
}

TEST(Check, ABackendOfSingleOpsIsJudgedStepByStep) {
  const Case loop = program_of(
      R"({"op": "repeat", "n": 3, "body": [{"op": "scaled_add", "x": "x", "y": "x", "b": 0.1}]})");
  ReferenceBackend right(exact_kernel, false);
  ReferenceBackend truncating(
      [](const Call& call) {
        return Evaluator(call, Model().with(kRounding["toward_zero"])).all();
      },
      false);
  EXPECT_EQ(check(loop, right, {}).elements, 9);
  EXPECT_TRUE(check(loop, truncating, {}).failed());
  EXPECT_EQ(check(loop, truncating,
                  {.clauses = {{.allow = {choices_of(Model().with(kRounding["toward_zero"]),
                                                     parse_op("cast"))}}}})
                .status,
            Verdict::Status::passed);
  EXPECT_EQ(check(program_of(R"({"op": "cast", "x": "x", "out": "out"})"), right, {}).status,
            Verdict::Status::not_offered);
}

TEST(Shrink, CutsAProgramDownToItsGuiltyStepAndElement) {
  ReferenceBackend backend([](const Call& call) {
    return Evaluator(call, call.step.op == "divide" ? Model().with(kRounding["up"]) : Model())
        .all();
  });
  const Checker checker = [&](const Case& candidate) { return check(candidate, backend, {}); };
  const Case program =
      program_of(R"({"op": "fill", "out": "levels", "value": 7}, {"op": "repeat", "n": 2, "body": [
      {"op": "add", "x": "x", "y": "levels", "out": "x"}, {"op": "divide", "x": "x", "y": "levels", "out": "x"}]},)" +
                 into_three("copy"));
  const FailingCase shrunk = shrink({program, checker(program)}, checker);
  ASSERT_EQ(shrunk.program.program.size(), 1U);
  EXPECT_EQ(shrunk.program.program[0].op, parse_op("divide"));
  EXPECT_EQ(shrunk.verdict.observation.value().actual.size(), 1);
}

}  // namespace
}  // namespace tilecheck::properties
