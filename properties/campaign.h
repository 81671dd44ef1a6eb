#pragma once

#include <atomic>
#include <functional>
#include <limits>
#include <map>
#include <mutex>
#include <optional>
#include <span>

#include "properties/coverage.h"
#include "properties/shrink/shrink.h"

namespace tilecheck::properties {

/// A case, and where it came from: a seed or a file.
struct Trial {
  Case program;
  std::string seed;
  std::string source;
};

/// Cases by index. It is called from several threads.
using TrialSource = std::function<Trial(int64_t index)>;

/// A few wrong elements of a failing case, for diagnosis and plots.
struct Evidence {
  Observation sample;
  std::vector<ErrorPoint> errors;
  std::function<Trial()> trial;  // Makes the whole case again.
};

struct KeptFailure {
  Failing failing;  // Shrunk.
  int64_t order = 0;
  std::string seed;
  std::string source;
};

struct CellFindings {
  Tally tally;
  std::optional<KeptFailure> failure;
  std::map<int64_t, Evidence> evidence;  // By order; the earliest are kept.
};

/// Which of a source's cases to run.
struct Portion {
  int64_t count = std::numeric_limits<int64_t>::max();
  int64_t first = 0;  // With `stride`, a shard's share.
  int64_t stride = 1;
  std::function<bool()> out_of_time;  // Ends it in good order.
};

/// Checks cases on several instances of a backend, going on after failures. In each cell it keeps
/// the earliest failure of the gravest law, so what it finds does not depend on the jobs.
class Campaign {
 public:
  /// `interrupted` is polled, also while shrinking. All arguments must outlive the campaign.
  Campaign(
      std::span<Backend* const> backends, const Contract& contract,
      std::function<bool()> interrupted = [] { return false; })
      : backends_(backends), contract_(contract), interrupted_(std::move(interrupted)) {}

  /// Cases are ordered after those of earlier calls.
  void run(const TrialSource& source, const Portion& portion);

  /// Takes in a verdict reached elsewhere.
  void record(const Trial& trial, Verdict verdict, int64_t order, Backend& backend,
              std::function<Trial()> again);

  /// Shrinks a failure of a trial as far as the backend allows.
  KeptFailure shrunk(const Trial& trial, Failing failing, int64_t order, Backend& backend,
                     const Checker& checker) const;

  std::map<Cell, CellFindings>& results() { return results_; }

  /// False once it has been interrupted, or has given up on an op that keeps hanging.
  bool is_complete() const { return complete_; }

  // For a progress line, from any thread.
  int64_t cases() const { return cases_; }
  int64_t elements() const { return elements_; }
  int64_t failing_cells() const { return failing_cells_; }

 private:
  bool is_abandoned(Op op);
  bool claim(const Cell& cell, Law law, int64_t order);

  std::span<Backend* const> backends_;
  const Contract& contract_;
  std::function<bool()> interrupted_;
  int64_t batches_ = 0;

  std::mutex mutex_;
  std::map<Cell, CellFindings> results_;
  std::map<Cell, std::pair<Law, int64_t>> claims_;
  std::map<Op, int> hangs_;
  std::atomic<bool> complete_ = true;
  std::atomic<int64_t> cases_ = 0;
  std::atomic<int64_t> elements_ = 0;
  std::atomic<int64_t> failing_cells_ = 0;
};

}  // namespace tilecheck::properties
