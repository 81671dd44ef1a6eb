#include "conformance/diagnosis/causes.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

#include "conformance/diagnosis/breach.h"
#include "conformance/diagnosis/investigation.h"
#include "conformance/system/console.h"
#include "properties/campaign/jobs.h"
#include "properties/laws/compare.h"
#include "reference/signatures/axes.h"

namespace tilecheck::conformance {

using namespace reference;
using namespace properties;

namespace {

constexpr size_t kPlottedErrors = 96;
constexpr int kMostRounds = 3;
// A fault that has never spoilt nearly this many results of one case is a local one.
constexpr int64_t kFewWrong = 64;
// A crash that needs this many elements is taken to be a matter of size.
constexpr int64_t kTellingSize = 64;
// Beyond this, a count of ULPs says no more than that the result is far off.
constexpr double kMostUlpsShown = 1e6;

std::vector<ErrorPoint> errors_in(const FailureGroup& found) {
  std::vector<ErrorPoint> errors;
  for (const auto& [order, evidence] : found.evidence)
    errors.insert(errors.end(), evidence.errors.begin(), evidence.errors.end());
  return errors;
}

std::vector<ErrorPoint> plotted_errors(const FailureGroup& found) {
  std::vector<ErrorPoint> errors = errors_in(found);
  errors.resize(std::min(errors.size(), kPlottedErrors));
  return errors;
}

/// What the failures of one sort have in common, a little widened so that another seed's fit it.
Footprint footprint_of(const FailureGroup& found) {
  Footprint footprint{found.symptoms.names()};
  if (found.most_wrong <= kFewWrong / 4) footprint.most_wrong = kFewWrong;
  std::set<int64_t> sizes = found.sizes;
  const FailingCase& smallest = found.kept.value().failing;
  if (sizes.empty() || !smallest.verdict.observation || smallest.program.program.size() != 1)
    return footprint;
  // A fault that needs only one element has nothing to do with size.
  if (size_of_case(smallest.program) == 1 && *sizes.rbegin() > 1) return footprint;
  sizes.insert(size_of_case(smallest.program));
  footprint.sizes = sizes.size() > kListedSizes ? Sizes::range(*sizes.begin(), Sizes::kUnbounded)
                                                : Sizes::of({sizes.begin(), sizes.end()});
  return footprint;
}

/// The sizes that a crash or the like needs, where it needs any. Few cases show little, so this is
/// either the one size that they all had, or half the least and upwards.
std::optional<Footprint> sizes_needed(const FailureGroup& found) {
  const std::optional<int64_t> least = size_if_single(found.kept.value().failing.program);
  if (!least) return std::nullopt;
  if (found.sizes == std::set{*least}) return Footprint{.sizes = Sizes::of({*least})};
  if (*least < kTellingSize || found.sizes.empty()) return std::nullopt;
  return Footprint{.sizes =
                       Sizes::range(std::min(*least, *found.sizes.begin()) / 2, Sizes::kUnbounded)};
}

Diagnosed with_cause(const FailureGroup& found, std::string_view cause, std::string evidence) {
  Diagnosed result = undiagnosed(found.kept.value());
  result.failure.cause = cause;
  result.failure.evidence = std::move(evidence);
  result.failure.errors = plotted_errors(found);
  if (cause == kUnexplained) result.failure.footprint = footprint_of(found);
  return result;
}

/// The wrong values of one cell, on their way to a cause.
struct Inquiry {
  Cell cell;
  FailureGroup* found;
  CellSupport support;
  std::vector<Observation> known;
  Diagnosis diagnosis;
  /// The failures that are left once the diagnosis is set aside, by their sorts.
  std::map<Sort, FailureGroup> left;

  bool leaves_wrong_values() const {
    return std::ranges::any_of(left, [](const auto& entry) { return entry.first.about_values; });
  }
  bool clears(int64_t order) const {
    return std::ranges::none_of(
        left, [&](const auto& entry) { return entry.second.trials.contains(order); });
  }
};

class Inquest {
 public:
  Inquest(Campaign& campaign, Testbed& testbed, const Scrutiny& scrutiny)
      : campaign_(campaign), testbed_(testbed), scrutiny_(scrutiny) {}

  std::vector<Diagnosed> run() && {
    for (auto& [cell, result] : campaign_.results()) {
      for (auto& [sort, found] : result.failures) {
        if (sort.about_values) {
          open_inquiry(cell, found);
        } else {
          add_structural(sort, found);
        }
      }
    }
    std::vector<Inquiry*> open;
    for (Inquiry& inquiry : inquiries_) open.push_back(&inquiry);
    for (int round = 0; round < kMostRounds && !open.empty(); ++round) {
      diagnose_all(open, round == 0);
      judge_again(open);
      // What is left may be a rarer departure, which a fuller model takes in.
      std::erase_if(open, [](const Inquiry* i) {
        return !i->diagnosis.explained || !i->leaves_wrong_values();
      });
    }
    for (Inquiry& inquiry : inquiries_) conclude(inquiry);
    return std::move(causes_);
  }

 private:
  void add_structural(const Sort& sort, const FailureGroup& found) {
    Diagnosed& added = causes_.emplace_back(undiagnosed(found.kept.value()));
    added.failure.also = found.headlines;
    added.failure.also.erase(added.failure.cause);
    added.failure.footprint = sizes_needed(found);
    // Each of these cases lay within an entry, which what they have in common may not.
    const FailingCase& kept = found.kept.value().failing;
    const KnownFailure* entry =
        entry_for(scrutiny_.known, as_found(kept.verdict.finding(), kept.program));
    if (!sort.known.empty() && entry != nullptr) added.failure.footprint = entry->footprint;
  }

  void open_inquiry(const Cell& cell, FailureGroup& found) {
    if (!found.kept) return;
    const Verdict& verdict = found.kept->failing.verdict;
    if (!verdict.observation) {
      const bool is_expectation = !found.kept->failing.program.expect.empty();
      causes_.push_back(with_cause(
          found, kUnexplained,
          is_expectation ? "" : "It needs a loop, a behaviour or several steps to show."));
      return;
    }
    const bool asks = testbed_.description().interactive && !is_interrupted();
    inquiries_.push_back(
        {cell, &found, asks ? testbed_.support_in(cell) : CellSupport{}, known_results(found)});
  }

  /// After the first round, an inquiry goes on only if a fuller model explains what was left.
  void diagnose_all(std::vector<Inquiry*>& open, bool first) {
    std::atomic<int64_t> done = 0;
    const Progress progress(
        [&] { return fmt::format("finding causes: {} of {}", done.load(), open.size()); });
    share_among(testbed_.backends(), std::ssize(open), [&](Backend& backend, int64_t i) {
      Inquiry& inquiry = *open[i];
      for (const auto& [sort, rest] : inquiry.left) {
        if (sort.about_values)
          std::ranges::move(known_results(rest), std::back_inserter(inquiry.known));
      }
      Diagnosis diagnosis = diagnose(backend, inquiry.cell, inquiry.support, inquiry.known);
      if (first || (diagnosis.explained && diagnosis.excuses() != inquiry.diagnosis.excuses())) {
        inquiry.diagnosis = std::move(diagnosis);
      } else {
        open[i] = nullptr;
      }
      ++done;
      return !is_interrupted();
    });
    std::erase(open, nullptr);
  }

  /// Where the diagnosis could clear no case and nothing is known, all would only fail as before.
  bool is_worth_judging_again(const Inquiry& inquiry) const {
    const Diagnosis& diagnosis = inquiry.diagnosis;
    const auto is_listed = [&](const KnownFailure& entry) { return entry.cell == inquiry.cell; };
    return !diagnosis.is_exact() ||
           (!diagnosis.accounts.empty() && !scrutiny_.contract.is_exact()) ||
           scrutiny_.exhaustive || std::ranges::any_of(scrutiny_.known, is_listed);
  }

  std::string known_cause(const Finding& finding, const FailingCase& failing) const {
    const auto if_known = [&](const KnownFailure& found) {
      return entry_for(scrutiny_.known, found) != nullptr ? found.cause : "";
    };
    if (!finding.is_about_values()) return if_known(as_found(finding, failing.program));
    if (!failing.verdict.observation || failing.program.program.size() != 1) return "";
    const Footprint own{failing.verdict.symptoms.names(),
                        Sizes::of({size_of_case(failing.program)}),
                        finding.mismatch.value_or(Mismatch{}).wrong};
    return if_known({finding.cell, std::string(kUnexplained), own});
  }

  /// A case that passes only because it gives other results this time has not been explained.
  static TrialMaker expecting(size_t digest, TrialMaker again) {
    return [digest, again = std::move(again)] {
      const Trial first = again();
      Trial trial = first;
      trial.shortcut = [digest, first](Backend& backend, const Contract& contract) {
        Verdict verdict = first.check(backend, contract);
        if (!verdict.failed() && digest_of_results(verdict).value_or(digest) != digest) {
          verdict.fail({Law::completes, cell_of(first.program),
                        "gives wrong results that change when the case is run again"});
        }
        return verdict;
      };
      return trial;
    };
  }

  void judge_again(const std::vector<Inquiry*>& open) {
    Contract lenient = scrutiny_.contract;
    std::vector<std::pair<int64_t, TrialMaker>> trials;
    for (const Inquiry* inquiry : open) {
      if (!is_worth_judging_again(*inquiry)) continue;
      std::ranges::move(inquiry->diagnosis.excuses(), std::back_inserter(lenient.excuses));
      // Which of several paths a result takes may depend on where the kernel's own buffers lie.
      const bool has_one_path = std::ranges::all_of(
          inquiry->diagnosis.accounts, [](const Account& one) { return one.other_paths.empty(); });
      const std::map<int64_t, size_t>& digests = inquiry->found->digests;
      for (const auto& [order, again] : inquiry->found->trials) {
        const bool repeats =
            has_one_path && !inquiry->diagnosis.is_exact() && digests.contains(order);
        trials.emplace_back(order, repeats ? expecting(digests.at(order), again) : again);
      }
    }
    Campaign again(testbed_.backends(), lenient,
                   {is_interrupted, std::bind_front(&Inquest::known_cause, this), {}, true});
    const Progress progress(
        [&] { return fmt::format("confirming causes: {} of {}", again.cases(), trials.size()); });
    again.run([&](int64_t i) { return trials[i].second(); }, {.count = std::ssize(trials)});
    is_cut_short_ |= !again.is_complete();
    for (Inquiry* inquiry : open) {
      inquiry->left = std::move(again.results()[inquiry->cell].failures);
      for (auto& [sort, rest] : inquiry->left) {
        rest.kept.value().order = trials[rest.kept.value().order].first;
        for (const auto& entry : std::exchange(rest.trials, {}))
          rest.trials.insert(trials[entry.first]);
      }
    }
  }

  /// Makes the kept failure one that the diagnosis accounts for in full. False if there is none.
  bool keep_an_explained_case(Inquiry& inquiry) {
    FailureGroup& found = *inquiry.found;
    if (!inquiry.leaves_wrong_values()) return true;
    Contract lenient = scrutiny_.contract;
    lenient.excuses = inquiry.diagnosis.excuses();
    Backend& backend = *testbed_.backends().front();
    const auto wrong_values = [](Verdict verdict) {
      std::erase_if(verdict.findings, [](const Finding& f) { return !f.is_about_values(); });
      return verdict.findings.empty() ? Verdict{} : verdict;
    };
    const Checker checker = [&](const Case& program) {
      const bool is_left = wrong_values(check(program, backend, lenient)).failed();
      return is_left ? Verdict{} : wrong_values(check(program, backend, scrutiny_.contract));
    };
    for (const auto& [order, again] : found.trials) {
      if (!inquiry.clears(order)) continue;
      const Trial trial = again();
      Verdict verdict = wrong_values(trial.check(backend, scrutiny_.contract));
      if (!verdict.failed()) continue;
      found.kept =
          campaign_.shrunk(trial, {trial.program, std::move(verdict)}, order, backend, checker);
      std::erase_if(found.evidence,
                    [&](const auto& entry) { return !inquiry.clears(entry.first); });
      return true;
    }
    return false;
  }

  void conclude(Inquiry& inquiry) {
    const Diagnosis& diagnosis = inquiry.diagnosis;
    FailureGroup& found = *inquiry.found;
    if (is_cut_short_ || is_interrupted()) {
      causes_.push_back(
          with_cause(found, kNotDiagnosed, "The run was cut short. " + error_summary(found)));
      return;
    }
    const std::string in_full = diagnosis.sentence();
    const bool is_left = inquiry.leaves_wrong_values();
    std::optional<Breach> breach = breach_of(diagnosis, scrutiny_.contract, inquiry.known);
    // A model that gives none of the sampled wrong results may still have cleared other cases.
    const bool clears_some = std::ranges::any_of(
        found.trials, [&](const auto& trial) { return inquiry.clears(trial.first); });
    if (breach && breach->sentence.empty() && clears_some) breach.reset();
    const std::string name = breach ? breach->sentence : in_full;
    const Departures departures = breach ? breach->departures : diagnosis.departures();
    // Results that were wrong once and right the second time are not explained by that.
    const bool is_named =
        !name.empty() && (diagnosis.explained || is_left) && keep_an_explained_case(inquiry);
    if (is_named) {
      causes_.push_back(
          with_cause(found, name,
                     testbed_.description().interactive
                         ? fmt::format("Confirmed on {} fresh results.", diagnosis.fresh_results)
                         : "Fits the recorded results; not confirmed on fresh inputs."));
      FailureRecord& failure = causes_.back().failure;
      failure.departures = departures;
      if (name != in_full) {
        failure.full_cause = in_full;
        failure.full_departures = diagnosis.departures();
      }
    }
    const auto add_unexplained = [&](const FailureGroup& rest, bool known) {
      const bool is_unexpected = diagnosis.explained && name.empty() && !is_left;
      causes_.push_back(with_cause(
          rest, kUnexplained,
          is_unexpected
              ? "The results are those of the exact semantics, which this case or contract does "
                "not expect."
              : error_summary(rest) +
                    (name.empty() ? "" : " Most results fit this, but not all: " + name + ".")));
      // Each of these cases lay within some entry, which their widened footprint may not.
      for (const KnownFailure& entry : scrutiny_.known) {
        FailureRecord& failure = causes_.back().failure;
        if (known && entry.cell == inquiry.cell && entry.footprint && entry.cause == kUnexplained &&
            entry_for(scrutiny_.known, {inquiry.cell, failure.cause, failure.footprint}) == nullptr)
          failure.footprint = entry.footprint;
      }
      if (is_named || name.empty()) return;
      causes_.back().failure.also = {name};
      causes_.back().failure.departures = departures;
    };
    for (const auto& [sort, rest] : inquiry.left) {
      if (sort.about_values) {
        add_unexplained(rest, !sort.known.empty());
      } else if (!campaign_.results().at(inquiry.cell).failures.contains(sort)) {
        add_structural(sort, rest);
      }
    }
    if (!is_named && !is_left) add_unexplained(found, false);
  }

  Campaign& campaign_;
  Testbed& testbed_;
  const Scrutiny& scrutiny_;
  std::vector<Inquiry> inquiries_;
  std::vector<Diagnosed> causes_;
  bool is_cut_short_ = false;
};

}  // namespace

Diagnosed undiagnosed(const KeptCase& kept) {
  const Finding& finding = kept.failing.verdict.finding();
  return {{.finding = finding,
           .cause = finding.is_about_values() ? std::string(kNotDiagnosed) : finding.headline(),
           .order = kept.order,
           .seed = kept.seed,
           .source = kept.source},
          kept.failing.program};
}

std::vector<Observation> known_results(const FailureGroup& found) {
  std::vector<Observation> known;
  if (found.kept && found.kept->failing.verdict.observation)
    known.push_back(*found.kept->failing.verdict.observation);
  for (const auto& [order, evidence] : found.evidence) known.push_back(evidence.sample);
  return known;
}

std::string error_summary(const FailureGroup& found) {
  std::string text;
  if (const std::vector<ErrorPoint> errors = errors_in(found); !errors.empty()) {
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
           : largest < 0
               ? "Errors involve NaN or infinity"
               : fmt::format("Errors {}{}",
                             largest > kMostUlpsShown ? "exceed a million ULPs"
                                                      : fmt::format("reach {:.3g} ULPs", largest),
                             special ? ", or involve NaN or infinity" : "");
    const int64_t edge = std::min(from_start, from_end);
    text += 4 * edge > longest
                ? ", at any position. "
                : fmt::format(", all in the {} {} of up to {} elements. ",
                              from_end <= from_start ? "last" : "first", edge, longest);
  }
  if (found.kept && found.kept->failing.verdict.observation) {
    const Case& program = found.kept->failing.program;
    const Observation& seen = *found.kept->failing.verdict.observation;
    const Parameter& principal = definition_of(seen.call.step.op).principal();
    const bool misaligned = std::ranges::any_of(program.tensors, &Tensor::misalignment);
    text += fmt::format("The smallest case found is {}{}, with {} shape {}.",
                        kLayoutNames[static_cast<size_t>(layout_of(seen.call.step, program))],
                        misaligned ? " and misaligned" : "",
                        principal.is_written() ? "output" : "input",
                        shape_text(principal_shape(seen.call.step, program)));
  }
  return text;
}

std::vector<Diagnosed> find_causes(Campaign& campaign, Testbed& testbed, const Scrutiny& scrutiny) {
  return Inquest(campaign, testbed, scrutiny).run();
}

}  // namespace tilecheck::conformance
