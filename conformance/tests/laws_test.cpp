// The laws, on the engine.
#include <gtest/gtest.h>

#include <cfenv>
#include <numeric>

#if defined(__x86_64__)
#include <xmmintrin.h>
#endif

#include "conformance/backends/engine_backend.h"
#include "conformance/runs/case_files.h"
#include "properties/gen.h"
#include "properties/laws/compare.h"
#include "properties/reference_backend.h"
#include "reference/programs/stretch.h"
#include "reference/signatures/op.h"

namespace tilecheck::conformance {
namespace {

Backend& the_engine() {
  static const std::unique_ptr<Backend> engine = make_engine_backend();
  return *engine;
}

std::string complaint_about(const Case& program, Backend& backend) {
  const Verdict verdict = check(program, backend, {});
  if (verdict.failed()) return finding_text(verdict.finding());
  return verdict.status == Verdict::Status::passed ? "" : "unsupported";
}

/// Checks a property on recipes of some ops, with a fixed seed.
void expect_law(const std::vector<Op>& ops, bool programs, int cases,
                const std::function<void(const Case&)>& law) {
  const rc::Gen<Recipe> gen = recipes(full_support(ops), programs);
  rc::detail::TestParams parameters;
  parameters.seed = 1;
  parameters.maxSuccess = cases;
  const auto result =
      rc::detail::checkTestable([&] { law(generate(*gen, the_engine().description())); },
                                rc::detail::TestMetadata(), parameters);
  std::ostringstream message;
  rc::detail::printResultMessage(result, message);
  EXPECT_TRUE(result.is<rc::detail::SuccessResult>()) << message.str();
}

class OpLaws : public testing::TestWithParam<Op> {};

// `check` also holds it to: nothing else changes, counts add up, and the same programs are refused.
TEST_P(OpLaws, AgreesWithTheReference) {
  expect_law({GetParam()}, true, 300, [](const Case& program) {
    RC_ASSERT(complaint_about(program, the_engine()).empty());
  });
}

TEST_P(OpLaws, GivesTheSameBitsUnderAnyLayout) {
  expect_law({GetParam()}, false, 100, [](const Case& program) {
    RC_PRE(!is_stretched(program));
    const Call call = first_call(program);
    const Array viewed = call.written.gather(the_engine().run(program).tensors);
    RC_ASSERT(differences(observe(the_engine(), call).value().actual, viewed).empty());
  });
}

INSTANTIATE_TEST_SUITE_P(Engine, OpLaws, testing::ValuesIn([] {
                           std::vector<Op> ops = all_ops();
                           std::erase_if(ops, std::not_fn(computes_elements));
                           return ops;
                         }()),
                         [](const auto& op) { return std::string(name_of(op.param)); });

TEST(Engine, AgreesOnProgramsOfAllOps) {
  expect_law(all_ops(), true, 2000, [](const Case& program) {
    RC_ASSERT(complaint_about(program, the_engine()).empty());
  });
}

// An estimate that is trusted too far is wrong for a few codes only, and which depends on epsilon.
TEST(Engine, ConvertsEvery16BitVariance) {
  std::vector<Bits> codes(1 << 16);
  std::iota(codes.begin(), codes.end(), 0);
  for (const Op op : {Op::variance_to_inv_std_dev, Op::inv_std_dev_to_variance}) {
    for (const Type type : {Type::f16, Type::bf16}) {
      for (const char* epsilon : {"0", "1e-40", "1e-12", "1e-5", "1e-3", "-0.3", "1", "1e29"}) {
        const Case program = {
            .tensors = {{"x", Array::vector_of({type}, codes)}},
            .program = {
                {op, {{"x", View{}}, {"epsilon", Constant::parse(epsilon)}, {"out", View{}}}}}};
        EXPECT_EQ(complaint_about(program, the_engine()), "") << epsilon;
      }
    }
  }
}

TEST(Corpus, PassesOnTheReferenceAndOnEachInstructionSet) {
  ReferenceBackend reference;
  for (const auto& file : case_files_in(TILECHECK_SOURCE_DIR "/corpus")) {
    Case program = load_trial(file).program;
    EXPECT_EQ(complaint_about(program, reference), "") << file;
    for (const std::string& name : the_engine().description().instruction_sets) {
      program.machine.instruction_set = name;
      EXPECT_EQ(complaint_about(program, the_engine()), "") << file << " on " << name;
    }
  }
}

/// Runs another backend with the host rounding some other way, and flushing subnormals.
class InOddMode : public Backend {
 public:
  InOddMode(Backend& inner, int rounding) : inner_(inner), rounding_(rounding) {}
  const Description& description() const override { return inner_.description(); }
  Outcome run(const Case& program) override {
    std::fenv_t usual;
    std::fegetenv(&usual);
    std::fesetround(rounding_);
#if defined(__x86_64__)
    _mm_setcsr(_mm_getcsr() | 0x8040);  // Flush to zero, and denormals are zero.
#endif
    Outcome outcome = inner_.run(program);
    EXPECT_EQ(std::fegetround(), rounding_);
    std::fesetenv(&usual);
    return outcome;
  }

 private:
  Backend& inner_;
  int rounding_;
};

TEST(HostMode, ChangesNeitherTheReferenceNorTheEngine) {
  ReferenceBackend reference;
  for (Backend* backend : std::initializer_list<Backend*>{&reference, &the_engine()}) {
    for (const int rounding : {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO}) {
      InOddMode odd(*backend, rounding);
      expect_law(all_ops(), true, 250,
                 [&](const Case& program) { RC_ASSERT(complaint_about(program, odd).empty()); });
    }
  }
}

}  // namespace
}  // namespace tilecheck::conformance
