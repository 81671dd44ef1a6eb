#include "properties/campaign.h"

#include <algorithm>

#include "properties/jobs.h"
#include "properties/shrink/passes.h"

namespace tilecheck::properties {
namespace {

constexpr int kOrderBitsPerBatch = 48;
constexpr int kHangsPerOp = 2;
constexpr size_t kEvidencePerCell = 256;
constexpr size_t kWholeEvidencePerCell = 16;
constexpr size_t kWholeEvidenceBytes = size_t{1} << 17;
constexpr size_t kSampledErrors = 16;

/// Some from each end, where faults of layout show, and some from between.
std::vector<int64_t> sample_of(const std::vector<int64_t>& wrong) {
  if (wrong.size() <= kSampledErrors) return wrong;
  constexpr size_t kPerEnd = kSampledErrors / 4;
  std::vector<int64_t> sample(wrong.begin(), wrong.begin() + kPerEnd);
  for (size_t k = 1; k <= 2 * kPerEnd; ++k)
    sample.push_back(wrong[k * wrong.size() / (2 * kPerEnd + 1)]);
  sample.insert(sample.end(), wrong.end() - kPerEnd, wrong.end());
  return sample;
}

std::optional<Evidence> evidence_from(const Verdict& verdict) {
  if (!verdict.observation || verdict.wrong.empty()) return std::nullopt;
  const Observation& seen = *verdict.observation;
  const std::vector<int64_t> indices = sample_of(verdict.wrong);
  Evidence evidence;
  if (is_element_wise(seen.call.step.op)) {
    for (const int64_t i : indices) evidence.errors.push_back(error_at(seen, i));
    evidence.sample = part_of(seen, indices);
  } else if (seen.call.input("x").bytes.size() <= kWholeEvidenceBytes) {
    evidence = {seen, {error_at(seen, indices.front())}};
  } else {
    return std::nullopt;
  }
  return evidence;
}

}  // namespace

void Campaign::run(const TrialSource& source, const Portion& portion) {
  const int64_t base = batches_++ << kOrderBitsPerBatch;
  const int64_t share =
      portion.count <= portion.first ? 0 : (portion.count - portion.first - 1) / portion.stride + 1;
  std::atomic<int64_t> skipped_in_a_row = 0;
  share_among(backends_, share, [&](Backend& backend, int64_t n) {
    if (interrupted_()) return complete_ = false;
    if (portion.out_of_time && portion.out_of_time()) return false;
    const int64_t index = portion.first + n * portion.stride;
    const Trial trial = source(index);
    // So many in a row mean that no other op is left.
    if (is_abandoned(cell_of(trial.program).op)) return ++skipped_in_a_row < 500;
    skipped_in_a_row = 0;
    record(trial, check(trial.program, backend, contract_), base + index, backend,
           [source, index] { return source(index); });
    return true;
  });
}

bool Campaign::is_abandoned(Op op) {
  const std::lock_guard lock(mutex_);
  if (hangs_[op] < kHangsPerOp) return false;
  complete_ = false;
  return true;
}

/// Whether this failure outranks the cell's best so far, which it then is. Claiming comes before
/// shrinking, so that a cell is shrunk about once.
bool Campaign::claim(const Cell& cell, Law law, int64_t order) {
  const std::pair rank(law == Law::counts_add_up ? Law::agrees : law, -order);
  const auto [held, is_first] = claims_.emplace(cell, rank);
  if (is_first) ++failing_cells_;
  held->second = std::max(held->second, rank);
  return held->second == rank;
}

KeptFailure Campaign::shrunk(const Trial& trial, Failing failing, int64_t order, Backend& backend,
                             const Checker& checker) const {
  // A case with expectations of its own is already what its author wanted to show.
  const bool fixed = !trial.program.expect.empty() || !trial.program.refused.empty() ||
                     !backend.description().interactive;
  if (!fixed) failing = shrink(std::move(failing), checker, interrupted_);
  return {std::move(failing), order, trial.seed, trial.source};
}

void Campaign::record(const Trial& trial, Verdict verdict, int64_t order, Backend& backend,
                      std::function<Trial()> again) {
  const bool judged = verdict.status != Verdict::Status::unsupported;
  Tally tally{judged ? 1 : 0, verdict.failed() ? 1 : 0, judged ? 0 : 1, verdict.elements};
  const bool single =
      !trial.program.program.empty() && only_op(trial.program) == &trial.program.program.front();
  if (single && verdict.observation)
    record_coverage(verdict.observation->call, trial.program, tally.coverage);
  cases_ += tally.cases;
  elements_ += tally.elements;
  if (!verdict.failed()) {
    const std::lock_guard lock(mutex_);
    results_[cell_of(trial.program)].tally += tally;
    return;
  }

  const Checker checker = [&](const Case& candidate) {
    return check(candidate, backend, contract_);
  };
  Failing failing{trial.program, std::move(verdict)};
  if (!trial.seed.empty()) failing = shrink_steps(std::move(failing), checker);
  const Finding finding = failing.verdict.finding.value();
  std::optional<Evidence> evidence = evidence_from(failing.verdict);

  std::unique_lock lock(mutex_);
  CellFindings& result = results_[finding.cell];
  result.tally += tally;
  if (failing.verdict.hung) ++hangs_[finding.cell.op];
  if (evidence) {
    evidence->trial = std::move(again);
    result.evidence.emplace(order, *std::move(evidence));
    const size_t most = is_element_wise(finding.cell.op) ? kEvidencePerCell : kWholeEvidencePerCell;
    if (result.evidence.size() > most) result.evidence.erase(std::prev(result.evidence.end()));
  }
  if (!claim(finding.cell, finding.law, order)) return;
  lock.unlock();
  KeptFailure kept = shrunk(trial, std::move(failing), order, backend, checker);
  lock.lock();
  if (claim(finding.cell, finding.law, order)) result.failure = std::move(kept);
}

}  // namespace tilecheck::properties
