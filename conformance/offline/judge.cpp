#include "conformance/offline/judge.h"

namespace tilecheck::conformance {
namespace {

constexpr size_t kSamplesPerCell = 16;
constexpr size_t kSampleBytes = size_t{1} << 15;
constexpr int kOrderBitsForArrival = 24;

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

}  // namespace

AnswerJudge::AnswerJudge(Options options, const std::string& name)
    : run_(std::move(options), "verify",
           [&name] { return std::make_unique<RecordedBackend>(name); }) {}

Verdict AnswerJudge::verdict_on(const Answer& answer) {
  RecordedBackend backend("", &answer);
  return check(answer.single, backend, run_.contract());
}

void AnswerJudge::judge(const Answer& answer) {
  Verdict verdict = verdict_on(answer);
  const size_t bytes = bytes_in(answer.single);
  std::vector<Observation>& samples = samples_[cell_of(answer.single)];
  if (verdict.observation && samples.size() < kSamplesPerCell && bytes <= kSampleBytes) {
    samples.push_back(*verdict.observation);
  }
  const auto order = static_cast<int64_t>(bytes << kOrderBitsForArrival) + answers_++;
  run_.campaign().record({.program = answer.single, .source = answer.source}, std::move(verdict),
                         order, *run_.testbed().backends().front(), nullptr);
}

void AnswerJudge::isolate_elements() {
  for (auto& [cell, result] : run_.campaign().results()) {
    if (!result.failure) continue;
    Failing& failing = result.failure->failing;
    if (!failing.verdict.observation || failing.verdict.wrong.empty()) continue;
    const auto& [call, actual] = *failing.verdict.observation;
    const int64_t index = failing.verdict.wrong.front();
    Answer one{plain_case(elements_of(call, {index}))};
    one.outcome = outcome_with(one.single, Array::vector_of(actual.encoding, {actual.get(index)}));
    failing = {one.single, verdict_on(one)};
  }
}

int AnswerJudge::finish() {
  // A campaign keeps only wrong results. With no way to ask for more, a cause has to fit some
  // right ones too.
  for (auto& [cell, result] : run_.campaign().results()) {
    int64_t order = INT64_MAX;
    for (Observation& sample : samples_[cell]) result.evidence[order--] = {std::move(sample)};
  }
  return run_.finish();
}

}  // namespace tilecheck::conformance
