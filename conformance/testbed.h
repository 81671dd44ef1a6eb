#pragma once

#include <memory>
#include <vector>

#include "conformance/commands/options.h"
#include "conformance/record.h"
#include "properties/campaign.h"
#include "properties/generators/generate.h"

namespace tilecheck::conformance {

/// The ops that `--ops` names, or all that compute elements. Throws InputError.
std::vector<Op> chosen_ops(const Options& options);

/// A started backend, with one instance per job, and the cases to give it.
class Testbed {
 public:
  /// Throws InputError or StartError. With no factory it opens the one that the options name.
  explicit Testbed(const Options& options, const BackendFactory& factory = {});

  std::span<Backend* const> backends() const { return backends_; }
  const Description& description() const { return backends_.front()->description(); }

  /// Probes on first use.
  const Support& support();

  /// Probes just that cell, if all have not been.
  Features features_in(const Cell& cell);

  /// The case, held to `--instruction-set`.
  Case restricted(Case program) const;
  Trial trial_of(const Recipe& recipe) const;

  /// The generated cases of a seed; `programs` allows those of several steps. Empty if nothing
  /// is supported.
  TrialSource generated(uint64_t seed, bool programs);

 private:
  std::vector<Op> ops_;
  std::string instruction_set_;
  std::vector<std::unique_ptr<Backend>> owned_;
  std::vector<Backend*> backends_;
  std::optional<Support> support_;
  Support partial_;
};

}  // namespace tilecheck::conformance
