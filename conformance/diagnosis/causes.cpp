#include "conformance/diagnosis/causes.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "conformance/console.h"
#include "conformance/diagnosis/diagnose.h"
#include "properties/compare.h"
#include "properties/jobs.h"

namespace tilecheck::conformance {
namespace {

constexpr size_t kPlottedErrors = 96;

std::vector<ErrorPoint> errors_in(const CellFindings& result) {
  std::vector<ErrorPoint> errors;
  for (const auto& [order, evidence] : result.evidence)
    errors.insert(errors.end(), evidence.errors.begin(), evidence.errors.end());
  return errors;
}

std::vector<ErrorPoint> plotted_errors(const CellFindings& result) {
  std::vector<ErrorPoint> errors = errors_in(result);
  errors.resize(std::min(errors.size(), kPlottedErrors));
  return errors;
}

/// Makes the kept failure one that the partial diagnosis does not cover, if it is not already.
void keep_an_unexplained_case(CellFindings& result, const Diagnosis& diagnosis, Campaign& campaign,
                              Backend& backend, const Contract& contract) {
  const Contract partial{.clauses = diagnosis.clauses()};
  if (partial.is_exact() || !backend.description().interactive) return;
  const Checker fails_both = [&](const Case& program) {
    Verdict verdict = check(program, backend, partial);
    return verdict.failed() ? check(program, backend, contract) : verdict;
  };
  if (fails_both(result.failure.value().failing.program).failed()) return;
  for (const auto& [order, evidence] : result.evidence) {
    if (rejected(evidence.sample, partial.terms_for(evidence.sample.call)).empty()) continue;
    const Trial trial = evidence.trial();
    Verdict verdict = check(trial.program, backend, partial);
    if (!verdict.failed() || verdict.finding.value().cell != diagnosis.cell) continue;
    KeptFailure kept =
        campaign.shrunk(trial, {trial.program, std::move(verdict)}, order, backend, fails_both);
    kept.failing.verdict = check(kept.failing.program, backend, contract);
    if (kept.failing.verdict.failed()) result.failure = std::move(kept);
    return;
  }
}

struct Cause {
  std::string cause;
  std::string evidence;
};

Cause find_cause(CellFindings& result, Features features, Campaign& campaign, Backend& backend,
                 const Contract& contract) {
  const Verdict& verdict = result.failure.value().failing.verdict;
  const Finding finding = verdict.finding.value();
  if (finding.law > Law::layout_independent)
    return {finding.message.substr(0, finding.message.find('\n'))};
  const std::string unexplained(kUnexplained);
  if (is_interrupted())
    return {unexplained, "The run was interrupted before its diagnosis. " + error_summary(result)};
  if (!verdict.observation)
    return {unexplained, "It needs a loop, a behaviour or several steps to show."};

  const Diagnosis diagnosis = diagnose(backend, finding.cell, features, known_results(result));
  if (diagnosis.explained && !diagnosis.is_exact()) {
    if (!backend.description().interactive)
      return {diagnosis.sentence(), "Fits the recorded results; not confirmed on fresh inputs."};
    return {diagnosis.sentence(),
            fmt::format("Confirmed on {} fresh results.", diagnosis.fresh_results)};
  }
  if (diagnosis.explained)
    return {unexplained,
            "The results are those of the exact semantics, which this case or contract does not "
            "expect."};
  keep_an_unexplained_case(result, diagnosis, campaign, backend, contract);
  return {unexplained,
          error_summary(result) + (diagnosis.is_exact() ? ""
                                                        : " Most results fit this, but not all: " +
                                                              diagnosis.sentence() + ".")};
}

}  // namespace

std::vector<Observation> known_results(const CellFindings& result) {
  std::vector<Observation> known;
  if (result.failure && result.failure->failing.verdict.observation)
    known.push_back(*result.failure->failing.verdict.observation);
  for (const auto& [order, evidence] : result.evidence) known.push_back(evidence.sample);
  return known;
}

std::string error_summary(const CellFindings& result) {
  std::string text;
  if (const std::vector<ErrorPoint> errors = errors_in(result); !errors.empty()) {
    double largest = -1;
    int64_t from_start = 0;
    int64_t from_end = 0;
    int64_t longest = 0;
    for (const ErrorPoint& error : errors) {
      if (std::isfinite(error.ulps)) largest = std::max(largest, std::abs(error.ulps));
      from_start = std::max(from_start, error.index + 1);
      from_end = std::max(from_end, error.length - error.index);
      longest = std::max(longest, error.length);
    }
    const bool special = std::ranges::any_of(
        errors, [](const ErrorPoint& error) { return !std::isfinite(error.ulps); });
    text = largest == 0 && !special ? "Errors are in the sign of zero"
           : largest < 0            ? "Errors involve NaN or infinity"
                                    : fmt::format("Errors reach {:.3g} ULPs{}", largest,
                                       special ? ", or involve NaN or infinity" : "");
    const int64_t edge = std::min(from_start, from_end);
    text += 4 * edge > longest
                ? ", at any position. "
                : fmt::format(", all in the {} {} of up to {} elements. ",
                              from_end <= from_start ? "last" : "first", edge, longest);
  }
  if (result.failure && result.failure->failing.verdict.observation) {
    const Case& program = result.failure->failing.program;
    const Observation& seen = *result.failure->failing.verdict.observation;
    text += fmt::format("The smallest case found is {}, with output shape {}.",
                        kLayoutNames[static_cast<size_t>(layout_of(seen.call.step, program))],
                        shape_text(seen.actual.shape));
  }
  return text;
}

std::vector<std::pair<FailureRecord, Case>> find_causes(Campaign& campaign, Testbed& testbed,
                                                        const Contract& contract) {
  std::vector<std::pair<CellFindings*, Features>> failing;
  for (auto& [cell, result] : campaign.results()) {
    if (!result.failure) continue;
    const bool asks = testbed.description().interactive &&
                      result.failure->failing.verdict.observation && !is_interrupted();
    failing.emplace_back(&result, asks ? testbed.features_in(cell) : Features());
  }

  std::vector<std::pair<FailureRecord, Case>> failures(failing.size());
  std::atomic<int64_t> done = 0;
  const Progress progress(
      [&] { return fmt::format("finding causes: {} of {}", done.load(), failing.size()); });
  share_among(testbed.backends(), std::ssize(failing), [&](Backend& backend, int64_t i) {
    CellFindings& result = *failing[i].first;
    Cause cause = find_cause(result, failing[i].second, campaign, backend, contract);
    const KeptFailure& kept = result.failure.value();
    failures[i] = {{.finding = kept.failing.verdict.finding.value(),
                    .cause = std::move(cause.cause),
                    .evidence = std::move(cause.evidence),
                    .order = kept.order,
                    .seed = kept.seed,
                    .source = kept.source,
                    .errors = plotted_errors(result)},
                   kept.failing.program};
    ++done;
    return true;
  });
  return failures;
}

}  // namespace tilecheck::conformance
