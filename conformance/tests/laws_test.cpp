// The laws, on the engine.
#include <gtest/gtest.h>

#include <cfenv>
#include <numeric>

#if defined(__x86_64__)
#include <xmmintrin.h>
#endif

#include "conformance/backends/engine_backend.h"
#include "conformance/runs/case_files.h"
#include "properties/gen/scheduled.h"
#include "properties/laws/compare.h"
#include "properties/reference_backend.h"
#include "reference/programs/stretch.h"
#include "reference/signatures/op.h"

namespace tilecheck::conformance {

using namespace reference;
using namespace properties;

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

/// What a campaign of these ops would give the engine.
rc::Gen<Case> campaign_cases(const std::vector<Op>& ops, bool programs) {
  return gen::cases(gen::recipes(full_support(ops), programs), the_engine().description());
}

/// Stretched cases are slow and their outcomes hold no tensors, so only one law takes them.
rc::Gen<Case> unstretched(const rc::Gen<Case>& cases) {
  return rc::gen::suchThat(cases, [](const Case& program) { return !is_stretched(program); });
}

/// RC_PARAMS gives every property of a process the same seed and the same number of trials, which
/// is 100 unless it says otherwise. A law that needs more is checked in rounds that draw
/// differently.
void expect_law(const rc::Gen<Case>& cases, int rounds,
                const std::function<void(const Case&)>& law) {
  for (int round = 0; round < rounds && !testing::Test::HasFailure(); ++round) {
    const rc::Gen<Case> of_this_round = [&](rc::Random random, int size) {
      return cases(rc::Random(random.next() + round), size);
    };
    EXPECT_TRUE(rc::check("round " + std::to_string(round), [&] { law(*of_this_round); }));
  }
}

// `check` also holds it to: nothing else changes, counts add up, and the same programs are refused.
void expect_agreement(const rc::Gen<Case>& cases, int rounds, Backend& backend) {
  expect_law(cases, rounds, [&](const Case& program) {
    const std::string complaint = complaint_about(program, backend);
    if (!complaint.empty()) RC_FAIL(complaint);
  });
}

class OpLaws : public testing::TestWithParam<Op> {};

TEST_P(OpLaws, AgreesWithTheReference) {
  expect_agreement(campaign_cases({GetParam()}, true), /*rounds=*/3, the_engine());
}

TEST_P(OpLaws, GivesTheSameBitsUnderAnyLayout) {
  const rc::Gen<Case> cases = unstretched(campaign_cases({GetParam()}, false));
  expect_law(cases, /*rounds=*/1, [](const Case& program) {
    const Call call = first_call(program);
    const Array viewed = call.written().gather(the_engine().run(program).tensors);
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
  expect_agreement(unstretched(campaign_cases(all_ops(), true)), /*rounds=*/20, the_engine());
}

// An estimate that is trusted too far is wrong for a few codes only, and which depends on epsilon.
TEST(Engine, ConvertsEvery16BitVariance) {
  std::vector<Bits> codes(1 << 16);
  std::iota(codes.begin(), codes.end(), 0);
  for (const Op op : {parse_op("variance_to_inv_std_dev"), parse_op("inv_std_dev_to_variance")}) {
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
      expect_agreement(unstretched(campaign_cases(all_ops(), true)), /*rounds=*/3, odd);
    }
  }
}

}  // namespace
}  // namespace tilecheck::conformance
