#include "properties/campaign/campaign.h"

#include <algorithm>
#include <chrono>

#include "properties/campaign/jobs.h"
#include "properties/shrink/passes.h"
#include "reference/signatures/axes.h"

namespace tilecheck::properties {

using namespace reference;

namespace {

constexpr int kOrderBitsPerBatch = 48;
constexpr int kHangsPerOp = 2;
constexpr size_t kEvidencePerCell = 256;
constexpr size_t kWholeEvidencePerCell = 16;
constexpr size_t kWholeEvidenceBytes = size_t{1} << 17;
constexpr size_t kSampledErrors = 16;
constexpr size_t kMostHeadlines = 16;
constexpr size_t kLongestReason = 160;
// So many cases of abandoned ops in a row mean that no other op is left.
constexpr int64_t kMostSkippedInARow = 500;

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
    for (ErrorPoint& error : evidence.errors) {
      if (verdict.places.empty()) break;
      error.index = verdict.places.at(error.index);
      error.length =
          element_count(verdict.finding().mismatch.value().shape, limits::kStretchedElements);
    }
    return evidence;
  }
  // A kernel may pick its path by the shape, so the whole is kept where that is small enough.
  const auto is_small = [](const Observation& one) {
    const std::string_view principal = definition_of(one.call.step.op).principal().name;
    const Array& largest =
        one.call.inputs.contains(principal) ? one.call.input(principal) : one.actual;
    return largest.bytes.size() <= kWholeEvidenceBytes;
  };
  evidence = {is_small(seen) ? seen : part_of(seen, {indices.front()}),
              {error_at(seen, indices.front())}};
  if (!is_small(evidence.sample)) return std::nullopt;
  return evidence;
}

Tally tally_of(const Case& program, const Verdict& verdict) {
  const int64_t judged = verdict.is_judged() ? 1 : 0;
  Tally tally{judged, verdict.failed() ? 1 : 0, 1 - judged, verdict.elements};
  const std::string reason = verdict.reason.substr(0, kLongestReason);
  if (verdict.status == Verdict::Status::declined) tally.declined[reason] = 1;
  if (verdict.status == Verdict::Status::unjudged) tally.skipped[reason] = 1;
  if (!verdict.observation || only_op(program) != &program.program.front()) return tally;
  record_coverage(verdict.observation->call, program, tally.coverage, verdict.copied);
  const Shape shape = principal_shape(program.program.front(), program);
  tally.largest = element_count(shape, limits::kStretchedElements);
  if (shape.size() > 1 && tally.largest > 0) tally.rows = tally.largest / shape.back();
  return tally;
}

template <typename Sorted>
void keep_first(size_t most, Sorted& sorted) {
  if (sorted.size() > most) sorted.erase(std::prev(sorted.end()));
}

}  // namespace

int64_t size_of_case(const Case& single) {
  return element_count(principal_shape(single.program.front(), single), limits::kStretchedElements);
}

std::optional<int64_t> size_if_single(const Case& program) {
  const Step* step = only_op(program);
  if (step == nullptr || step != &program.program.front() || !has_valid_views(*step, program))
    return std::nullopt;
  return size_of_case(program);
}

std::optional<size_t> digest_of_results(const Verdict& verdict) {
  if (!verdict.observation) return std::nullopt;
  const auto& [call, actual] = *verdict.observation;
  if (!is_element_wise(call.step.op) || !call.stretched.empty() || call.results.size() > 1)
    return std::nullopt;
  return std::hash<std::string_view>()(
      {reinterpret_cast<const char*>(actual.bytes.data()), actual.bytes.size()});
}

Verdict Trial::check(Backend& backend, const Contract& contract) const {
  std::optional<Verdict> verdict = shortcut ? shortcut(backend, contract) : std::nullopt;
  return verdict ? *std::move(verdict) : properties::check(program, backend, contract);
}

void Campaign::run(const TrialSource& source, const Portion& portion) {
  const int64_t base = batches_++ << kOrderBitsPerBatch;
  const int64_t share =
      portion.count <= portion.first ? 0 : (portion.count - portion.first - 1) / portion.stride + 1;
  const auto shared = std::make_shared<TrialSource>(source);
  std::atomic<int64_t> skipped_in_a_row = 0;
  const auto work = [&](Backend& backend, int64_t n) {
    if (hooks_.interrupted()) return complete_ = false;
    if (portion.out_of_time && portion.out_of_time()) return false;
    const auto start = std::chrono::steady_clock::now();
    const int64_t index = portion.first + n * portion.stride;
    const Trial trial = source(index);
    if (is_abandoned(cell_of(trial.program).op)) return ++skipped_in_a_row < kMostSkippedInARow;
    skipped_in_a_row = 0;
    const Verdict verdict = trial.check(backend, contract_);
    if (!verdict.wrong.empty())
      repeat_seconds_ +=
          std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    record(trial, verdict, base + index, backend, [shared, index] { return (*shared)(index); });
    return true;
  };
  share_among(backends_.first(std::min(backends_.size(), portion.most_jobs)), share, work);
}

bool Campaign::is_abandoned(Op op) {
  const std::lock_guard lock(mutex_);
  if (hangs_[op] < kHangsPerOp) return false;
  complete_ = false;
  return true;
}

/// Whether this failure outranks the best of its sort so far, which it then is. Claiming comes
/// before shrinking, so that each sort is shrunk about once.
bool Campaign::claim(const Cell& cell, const Sort& sort, Law law, int64_t order) {
  const std::pair rank(law == Law::counts_add_up ? Law::agrees : law, -order);
  std::pair<Law, int64_t>& held = claims_.try_emplace({cell, sort}, rank).first->second;
  held = std::max(held, rank);
  return held == rank;
}

KeptCase Campaign::shrunk(const Trial& trial, FailingCase failing, int64_t order, Backend& backend,
                          const Checker& checker) const {
  // A case with expectations of its own is already what its author wanted to show.
  const bool fixed = !trial.program.expect.empty() || !trial.program.refused.empty() ||
                     !backend.description().interactive;
  if (!fixed) failing = shrink(std::move(failing), checker, hooks_.interrupted);
  return {std::move(failing), order, trial.seed, trial.source};
}

Sort Campaign::sort_of(const Finding& finding, const FailingCase& failing) const {
  return {finding.is_about_values(),
          hooks_.known_cause ? hooks_.known_cause(finding, failing) : ""};
}

void Campaign::record(const Trial& trial, const Verdict& verdict, int64_t order, Backend& backend,
                      const TrialMaker& again) {
  const Tally tally = tally_of(trial.program, verdict);
  cases_ += tally.cases;
  elements_ += tally.elements;
  std::optional<FailingCase> failing;
  if (verdict.failed()) failing = {trial.program, verdict};
  if (failing && !trial.seed.empty()) {
    failing = shrink_steps(*std::move(failing),
                           [&](const Case& fewer) { return check(fewer, backend, contract_); });
  }
  const Cell cell = failing ? failing->verdict.finding().cell : cell_of(trial.program);
  {
    const std::lock_guard lock(mutex_);
    CellHistory& result = results_[cell];
    if (failing && result.tally.failed == 0) ++failing_cells_;
    if (verdict.hung) ++hangs_[cell.op];
    result.tally += tally;
  }
  for (size_t i = 0; failing && i < failing->verdict.findings.size(); ++i) {
    // What a kernel gives while it strays is a failure of its own only once the straying is known.
    if (i > 0 && !hooks_.exhaustive && failing->verdict.findings[i].is_about_values() &&
        sort_of(failing->verdict.finding(), *failing).known.empty())
      continue;
    FailingCase one = *failing;
    one.verdict.findings = {failing->verdict.findings[i]};
    const Sort sort = sort_of(one.verdict.finding(), one);
    record_failure(trial, sort, std::move(one), order, backend, again);
  }
}

void Campaign::defer(const Cell& cell, int64_t order, TrialMaker again) {
  const std::lock_guard lock(mutex_);
  results_[cell].failures[{.about_values = true}].trials[order] = std::move(again);
}

void Campaign::record_failure(const Trial& trial, const Sort& sort, FailingCase failing,
                              int64_t order, Backend& backend, const TrialMaker& again) {
  const Finding finding = failing.verdict.finding();
  std::optional<Evidence> evidence =
      sort.about_values ? evidence_from(failing.verdict) : std::nullopt;
  const std::optional<int64_t> size = size_if_single(failing.program);
  const std::optional<size_t> digest =
      trial.program.program.size() == 1 ? digest_of_results(failing.verdict) : std::nullopt;

  std::unique_lock lock(mutex_);
  FailureGroup& found = results_[finding.cell].failures[sort];
  found.headlines.insert(finding.headline());
  keep_first(kMostHeadlines, found.headlines);
  if (size) found.sizes.insert(*size);
  keep_first(kListedSizes + 1, found.sizes);
  if (sort.about_values) {
    found.trials[order] = again;
    found.symptoms |= failing.verdict.symptoms;
    if (digest) found.digests[order] = *digest;
    found.most_wrong = std::max(found.most_wrong, finding.mismatch.value_or(Mismatch{}).wrong);
    if (evidence) found.evidence.emplace(order, *std::move(evidence));
    keep_first(is_element_wise(finding.cell.op) ? kEvidencePerCell : kWholeEvidencePerCell,
               found.evidence);
  }
  if (!claim(finding.cell, sort, finding.law, order)) return;
  if (hooks_.on_kept && !found.kept)
    hooks_.on_kept(sort, {failing, order, trial.seed, trial.source});
  lock.unlock();

  const Checker checker = [&](const Case& candidate) {
    FailingCase tried{candidate, check(candidate, backend, contract_)};
    std::vector<Finding> findings = tried.verdict.findings;
    std::erase_if(findings, [&](const Finding& other) { return sort_of(other, tried) != sort; });
    if (findings.empty()) return Verdict{.hung = tried.verdict.hung};
    tried.verdict.findings = std::move(findings);
    return std::move(tried.verdict);
  };
  KeptCase kept = shrunk(trial, std::move(failing), order, backend, checker);
  lock.lock();
  if (!claim(finding.cell, sort, finding.law, order)) return;
  if (hooks_.on_kept) hooks_.on_kept(sort, kept);
  found.kept = std::move(kept);
}

}  // namespace tilecheck::properties
