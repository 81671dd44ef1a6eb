#include "conformance/offline/judge.h"

#include <fmt/format.h>

#include "conformance/report/gaps.h"
#include "reference/signatures/op.h"

namespace tilecheck::conformance {

using namespace reference;
using namespace properties;

namespace {

constexpr size_t kSamplesPerCell = 16;
constexpr size_t kSampleBytes = size_t{1} << 15;
constexpr int kOrderBitsForArrival = 24;
const Sort kWrongValues{.about_values = true};

/// Knows the answer to one case, or to none.
class RecordedBackend final : public Backend {
 public:
  explicit RecordedBackend(std::string name, const Answer* answer = nullptr)
      : description_{.name = std::move(name), .interactive = false}, answer_(answer) {}

  const Description& description() const override { return description_; }

  Outcome run(const Case& program) override {
    if (answer_ != nullptr && &program == &answer_->single) return answer_->outcome;
    return {.status = Outcome::Status::unsupported};
  }

 private:
  Description description_;
  const Answer* answer_;
};

size_t bytes_in(const Case& program) {
  size_t bytes = 0;
  for (const Tensor& tensor : program.tensors) bytes += tensor.array.bytes.size();
  return bytes;
}

Verdict verdict_on(const Answer& answer, const Contract& contract) {
  RecordedBackend backend("", &answer);
  return check(answer.single, backend, contract);
}

/// A failing answer is kept, to be judged again once its cause is known.
TrialMaker maker_of(const Answer& answer) {
  return [kept = std::make_shared<const Answer>(answer)] {
    return Trial{kept->single, "", kept->source,
                 [kept](Backend& /*backend*/, const Contract& contract) {
                   return verdict_on(*kept, contract);
                 }};
  };
}

}  // namespace

AnswerJudge::AnswerJudge(Settings settings, const std::string& name)
    : run_(std::move(settings), "verify",
           [&name] { return std::make_unique<RecordedBackend>(name); }) {}

void AnswerJudge::judge(const Answer& answer) {
  const Verdict verdict = verdict_on(answer, run_.contract());
  const size_t bytes = bytes_in(answer.single);
  std::vector<Observation>& samples = samples_[cell_of(answer.single)];
  if (verdict.observation && samples.size() < kSamplesPerCell && bytes <= kSampleBytes) {
    samples.push_back(*verdict.observation);
  }
  const auto order = static_cast<int64_t>(bytes << kOrderBitsForArrival) + answers_++;
  run_.campaign().record({.program = answer.single, .source = answer.source}, verdict, order,
                         *run_.testbed().backends().front(),
                         verdict.wrong.empty() ? nullptr : maker_of(answer));
}

void AnswerJudge::isolate_elements() {
  run_.record().settings[std::string(kSeparateElements)] = "true";
  for (auto& [cell, result] : run_.campaign().results()) {
    if (!result.failures.contains(kWrongValues)) continue;
    FailingCase& failing = result.failures[kWrongValues].kept.value().failing;
    if (!failing.verdict.observation || failing.verdict.wrong.empty()) continue;
    const auto& [call, actual] = *failing.verdict.observation;
    const int64_t index = failing.verdict.wrong.front();
    Answer one{plain_case(groups_holding(call, {index}))};
    one.outcome =
        outcome_with(one.single, {Array::vector_of(actual.encoding, {actual.get(index)})});
    failing = {one.single, verdict_on(one, run_.contract())};
  }
}

int AnswerJudge::finish() {
  std::map<Op, Tally> by_op;
  for (const auto& [cell, result] : run_.campaign().results()) by_op[cell.op] += result.tally;
  for (const auto& [op, tally] : by_op) {
    if (tally.cases == 0)
      run_.record().holes.push_back(
          fmt::format("{} was never checked: none of its calls has a result.", name_of(op)));
  }
  // A campaign keeps only wrong results. With no way to ask for more, a cause has to fit some
  // right ones too.
  for (auto& [cell, result] : run_.campaign().results()) {
    const Tally& tally = result.tally;
    if (tally.cases > 0 && !tally.declined.empty()) {
      run_.record().holes.push_back(fmt::format("{} has results for only {} of its {} calls.",
                                                cell.text(), tally.cases,
                                                tally.cases + tally.unsupported));
    }
    if (!result.failures.contains(kWrongValues)) continue;
    int64_t order = INT64_MAX;
    for (Observation& sample : samples_[cell])
      result.failures[kWrongValues].evidence[order--] = {std::move(sample)};
  }
  return run_.finish();
}

}  // namespace tilecheck::conformance
