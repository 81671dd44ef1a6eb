#include <gmock/gmock.h>

#include "conformance/diagnosis/candidates.h"
#include "conformance/diagnosis/investigation.h"
#include "conformance/diagnosis/probe.h"
#include "conformance/diagnosis/sentence.h"
#include "conformance/runs/run.h"
#include "properties/laws/compare.h"
#include "properties/reference_backend.h"
#include "reference/oracle/evaluator.h"

namespace tilecheck::conformance {

using namespace reference;
using namespace properties;

namespace {

/// The reference with another kernel, in one cell alone.
class OneCell : public ReferenceBackend {
 public:
  OneCell(Cell cell, Kernel kernel)
      : ReferenceBackend(std::move(kernel), false), cell_(std::move(cell)) {}
  Outcome run(const Case& program) override {
    return cell_of(program) == cell_ ? ReferenceBackend::run(program)
                                     : Outcome{Outcome::Status::unsupported};
  }

 private:
  Cell cell_;
};

Kernel kernel_of(const Model& model) {
  return [model](const Call& call) { return Evaluator(call, model).all(); };
}

Kernel kernel_of(const char* words) {
  return [words](const Call& call) { return Evaluator(call, model_of(call.step.op, words)).all(); };
}

Settings settings_for(const Cell& cell) {
  return {.ops = {std::string(name_of(cell.op))},
          .limits = {cell.op == parse_op("histogram") ? "" : "elements=10000"},
          .jobs = 1};
}

FailureRecord failure_of(const Cell& cell, const Kernel& kernel) {
  Run run(settings_for(cell), "fuzz", [&] { return std::make_unique<OneCell>(cell, kernel); });
  run.fuzz(1, 39, std::nullopt);
  return run.conclude().failures.at(0);
}

const Cell kHalfAdd{parse_op("scaled_add"), {Type::f16, Type::f16}};

TEST(Diagnosis, SaysTheCause) {
  EXPECT_EQ(failure_of({parse_op("cast"), {Type::f64, Type::f16}}, kernel_of("via=f32")).cause,
            "rounds to f32 first, then to f16");
  EXPECT_EQ(
      failure_of({parse_op("histogram"), {Type::f16, Type::u32}}, kernel_of("counter=f16")).cause,
      "counts stop at 2048");
  EXPECT_EQ(failure_of({parse_op("add"), {Type::f32, Type::f32}},
                       kernel_of("flush_inputs=wide flush_results=wide"))
                .cause,
            "flushes subnormals to zero");
}

TEST(Diagnosis, InfersTheWidthOfTheBody) {
  for (const int64_t width : {8, 24, 32}) {
    const Kernel kernel = [width](const Call& call) {
      Array out = Evaluator(call, model_of(call.step.op, "b=f16")).all();
      Evaluator tail(call, model_of(call.step.op, "b=f16 by=f16"));
      for (int64_t i = out.size() / width * width; i < out.size(); ++i) out.set(i, tail.at(i));
      return out;
    };
    EXPECT_EQ(failure_of(kHalfAdd, kernel).cause, "b is rounded to f16; in the last (length mod " +
                                                      std::to_string(width) +
                                                      ") elements the product is rounded too");
  }
}

TEST(Diagnosis, TellsFormsApart) {
  const Kernel kernel = [](const Call& call) {
    const bool saturates = call.behaviour.overflow == Overflow::saturate;
    return Evaluator(call, saturates ? Model().with(kRounding["toward_zero"]) : Model()).all();
  };
  EXPECT_EQ(failure_of({parse_op("cast"), {Type::f32, Type::e5m2}}, kernel).cause,
            "with overflow saturate: truncates instead of rounding to nearest");
}

TEST(Diagnosis, DoesNotLetAKnownCauseHideAnother) {
  const Kernel kernel = [](const Call& call) {
    Array out = Evaluator(call, model_of(call.step.op, "via=f32")).all();
    if (out.size() % 2 == 0 && out.size() > 4 && out.size() < 200) out.set(out.size() - 1, 0x1234);
    return out;
  };
  const FailureRecord failure = failure_of({parse_op("cast"), {Type::f64, Type::f16}}, kernel);
  EXPECT_EQ(failure.cause, "unexplained");
  EXPECT_THAT(failure.evidence, testing::AllOf(testing::HasSubstr("ULPs"),
                                               testing::HasSubstr("rounds to f32 first")));
  EXPECT_EQ(failure.finding.mismatch.value().actual.bits, "0x1234");
}

/// Whether each accepts what the other gives, on directed cases that probing has not seen.
bool agree_on_fresh_cases(const Cell& cell, const Model& planted, const Contract& probed) {
  const CellSupport support = full_support({cell.op}).at(cell);
  for (uint64_t turn = 0; turn < 60; ++turn) {
    const Call call = first_call(generate(
        cell, {.support = support, .turn = turn, .count = 300, .directed = true}, 1000000 + turn));
    const Terms terms = probed.terms_for(call);
    if (!rejected({call, Evaluator(call, planted).all()}, terms).empty()) return false;
    for (const Model& model : terms.models) {
      if (model.is_loose() || terms.ulps > 0 ||
          !rejected({call, Evaluator(call, model).all()}, {{planted}}).empty())
        return false;
    }
  }
  return true;
}

Contract saved_and_read(const Contract& contract) {
  return read_contract(Field::parse(contract_text(contract), "probed"));
}

TEST(Probe, NamesOnlyPoliciesThatTheOpHas) {
  const Cell cell{parse_op("histogram"), {Type::f32, Type::u32}};
  const Model planted = Model().with(kFlushInputs["wide"]);
  Testbed testbed(settings_for(cell),
                  [&] { return std::make_unique<OneCell>(cell, kernel_of(planted)); });
  const Contract probed = saved_and_read(probe_backend(testbed, 1, 13, std::nullopt).contract);
  EXPECT_TRUE(agree_on_fresh_cases(cell, planted, probed));
}

TEST(Probe, RecoversRandomContractsAndNeverClaimsAWrongOne) {
  constexpr int kContracts = 100;
  int recovered = 0;
  Draw draw(5);
  for (int trial = 0; trial < kContracts;) {
    const Op op = draw.pick({parse_op("cast"), parse_op("cast"), parse_op("scaled_add"),
                             parse_op("scaled_add"), parse_op("histogram"), parse_op("add"),
                             parse_op("multiply"), parse_op("divide"), parse_op("clamp"),
                             parse_op("fill"), parse_op("variance_to_inv_std_dev"),
                             parse_op("inv_std_dev_to_variance"), parse_op("add_bias")});
    const std::vector<Cell> cells = cells_of(op);
    const Cell& cell = cells[draw.log_uniform(std::ssize(cells)) - 1];
    const std::vector<Departure> departures = departures_in(cell);
    Model planted;
    for (int64_t n = departures.empty() ? 0 : draw.between(1, 3); n > 0; --n) {
      const Departure departure = draw.pick(departures);
      planted = planted.with(departure);
    }
    // The reference gives just one of a loose model's results, so no probe could find the rest.
    if (planted == Model{} || planted.is_loose()) continue;
    ++trial;

    Testbed testbed(settings_for(cell),
                    [&] { return std::make_unique<OneCell>(cell, kernel_of(planted)); });
    const Probed probed = probe_backend(testbed, 1, 13, std::nullopt);
    if (!probed.unexplained.empty()) continue;
    ++recovered;
    EXPECT_TRUE(agree_on_fresh_cases(cell, planted, saved_and_read(probed.contract)))
        << cell.text() << ": planted " << sentence_of(planted, cell) << "\n"
        << contract_text(probed.contract);
  }
  EXPECT_GE(recovered, 95 * kContracts / 100);
}

}  // namespace
}  // namespace tilecheck::conformance
