#pragma once

#include <atomic>
#include <functional>
#include <limits>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <span>

#include "properties/campaign/coverage.h"
#include "properties/shrink/shrink.h"

namespace tilecheck::properties {

/// A case, and where it came from: a seed or a file.
struct Trial {
  reference::Case program;
  std::string seed;
  std::string source;
  /// If set, it is tried before the backend is asked. It gives a verdict where one can be had some
  /// other way, as from a recorded result.
  std::function<std::optional<Verdict>(Backend&, const reference::Contract&)> shortcut;

  Verdict check(Backend& backend, const reference::Contract& contract) const;
};

/// Cases by index. It is called from several threads.
using TrialSource = std::function<Trial(int64_t index)>;

/// Makes a case again.
using TrialMaker = std::function<Trial()>;

/// A few wrong elements of a failing case, for diagnosis and plots.
struct Evidence {
  Observation sample;
  std::vector<ErrorPoint> errors;
};

struct KeptCase {
  FailingCase failing;  // Shrunk.
  int64_t order = 0;
  std::string seed;
  std::string source;
};

/// Failures in one cell compete to be kept only with those of their own sort, so that no sort can
/// hide another.
struct Sort {
  bool about_values = false;
  std::string known;  // The cause under which they are expected, if any.

  auto operator<=>(const Sort&) const = default;
};

struct FailureGroup {
  std::optional<KeptCase> kept;  // The earliest failure of the gravest law.
  std::set<std::string> headlines;
  std::set<int64_t> sizes;  // Of the failing cases of one op; the smallest are kept.
  // The rest is for failures about values.
  std::map<int64_t, Evidence> evidence;  // By order; the earliest are kept.
  std::map<int64_t, TrialMaker> trials;  // Every failing case, by order.
  Symptoms symptoms;
  std::map<int64_t, size_t>
      digests;             // Of those cases' results, by order, where they should repeat.
  int64_t most_wrong = 0;  // In one case.
};

inline constexpr size_t kListedSizes = 16;

/// Nothing, unless the case is one op with valid views.
std::optional<int64_t> size_if_single(const reference::Case& program);

/// Tells one run of an element-wise case from another. Nothing for any other case.
std::optional<size_t> digest_of_results(const Verdict& verdict);

struct CellHistory {
  Tally tally;
  std::map<Sort, FailureGroup> failures;
};

/// What a campaign asks of whoever runs it. All may be called from several threads.
struct CampaignHooks {
  std::function<bool()> interrupted = [] { return false; };  // Polled, also while shrinking.
  /// The cause under which a finding of this failing case is expected, or nothing.
  std::function<std::string(const Finding&, const FailingCase&)> known_cause;
  /// Is shown each failure that becomes the one to keep, before and after it is shrunk.
  std::function<void(const Sort&, const KeptCase&)> on_kept;
  /// Whether wrong values are kept even from a case that breaks a graver law which is not known.
  bool exhaustive = false;
};

/// Which of a source's cases to run.
struct Portion {
  int64_t count = std::numeric_limits<int64_t>::max();
  int64_t first = 0;  // With `stride`, a shard's share.
  int64_t stride = 1;
  std::function<bool()> out_of_time;  // Ends it in good order.
  size_t most_jobs = std::numeric_limits<size_t>::max();
};

/// Checks cases on several instances of a backend, going on after failures. What it keeps does not
/// depend on the number of jobs.
class Campaign {
 public:
  /// The backends and the contract must outlive the campaign.
  Campaign(std::span<Backend* const> backends, const reference::Contract& contract,
           CampaignHooks hooks = {})
      : backends_(backends), contract_(contract), hooks_(std::move(hooks)) {}

  /// Cases are ordered after those of earlier calls.
  void run(const TrialSource& source, const Portion& portion);

  /// Takes in a verdict reached elsewhere.
  void record(const Trial& trial, const Verdict& verdict, int64_t order, Backend& backend,
              const TrialMaker& again);

  /// Takes in a case that is known to give wrong values, without judging it yet.
  void defer(const reference::Cell& cell, int64_t order, TrialMaker again);

  /// Shrinks a failure of a trial as far as the backend allows.
  KeptCase shrunk(const Trial& trial, FailingCase failing, int64_t order, Backend& backend,
                  const Checker& checker) const;

  std::map<reference::Cell, CellHistory>& results() { return results_; }

  /// False once it has been interrupted, or has given up on an op that keeps hanging.
  bool is_complete() const { return complete_; }

  // For a progress line, from any thread.
  int64_t cases() const { return cases_; }
  int64_t elements() const { return elements_; }
  int64_t failing_cells() const { return failing_cells_; }

  /// How long it would take to run the cases with wrong values again, as confirming a cause does.
  double seconds_to_repeat() const {
    return repeat_seconds_ / static_cast<double>(backends_.size());
  }

 private:
  Sort sort_of(const Finding& finding, const FailingCase& failing) const;
  void record_failure(const Trial& trial, const Sort& sort, FailingCase failing, int64_t order,
                      Backend& backend, const TrialMaker& again);
  bool is_abandoned(reference::Op op);
  bool claim(const reference::Cell& cell, const Sort& sort, Law law, int64_t order);

  std::span<Backend* const> backends_;
  const reference::Contract& contract_;
  CampaignHooks hooks_;
  int64_t batches_ = 0;

  std::mutex mutex_;
  std::map<reference::Cell, CellHistory> results_;
  std::map<std::pair<reference::Cell, Sort>, std::pair<Law, int64_t>> claims_;
  std::map<reference::Op, int> hangs_;
  std::atomic<bool> complete_ = true;
  std::atomic<int64_t> cases_ = 0;
  std::atomic<int64_t> elements_ = 0;
  std::atomic<int64_t> failing_cells_ = 0;
  std::atomic<double> repeat_seconds_ = 0;
};

/// The size of a case of one op: how many elements its principal operand has.
int64_t size_of_case(const reference::Case& single);

}  // namespace tilecheck::properties
