#pragma once

#include <memory>
#include <vector>

#include "conformance/report/record.h"
#include "conformance/runs/affordability.h"
#include "conformance/runs/settings.h"
#include "properties/campaign/campaign.h"
#include "properties/generators/generate.h"
#include "properties/support/survey.h"

namespace tilecheck::conformance {

/// The ops that `--ops` names, or all that compute elements. Throws InputError.
std::vector<reference::Op> chosen_ops(const Settings& settings);

/// What `--types` and `--limits` say. Throws InputError.
properties::Limits given_limits(const Settings& settings);

/// A started backend, with one instance per job, and the cases to give it.
class Testbed {
 public:
  /// Throws InputError or StartError. With no factory it opens the one that the settings name.
  explicit Testbed(const Settings& settings, const properties::BackendFactory& factory = {});

  std::span<properties::Backend* const> backends() const { return backends_; }
  const properties::Description& description() const { return backends_.front()->description(); }

  /// From now on the survey's questions are judged. The contract must outlive this.
  void judge_questions(const reference::Contract& contract) { contract_ = &contract; }
  /// Hands over the questions and the timed calls that have failed so far.
  std::vector<properties::FailedQuestion> take_failed_questions();

  /// Asks on first use.
  const properties::Survey& survey();
  const properties::Support& support() { return survey().support; }

  /// Asks about just that cell, if it has not been asked about.
  properties::CellSupport support_in(const reference::Cell& cell);

  /// The ops that the user named, or else those that the backend has a kernel for.
  std::vector<reference::Op> required_ops() const;

  /// The case, held to `--instruction-set`.
  reference::Case restricted(reference::Case program) const;
  /// The backend must have been asked about the recipe's cell.
  properties::Trial trial_of(const properties::Recipe& recipe) const;

  /// The generated cases of a seed; `programs` allows those of several steps. Empty if nothing
  /// is supported.
  properties::TrialSource generated(uint64_t seed, bool programs);

  /// The cases past 2^31 elements.
  std::vector<properties::Trial> huge(uint64_t seed);

 private:
  properties::Trial within_means(const properties::Recipe& recipe, double most_seconds);

  std::vector<reference::Op> ops_;
  bool ops_were_named_;
  properties::Limits limits_;
  std::string instruction_set_;
  std::vector<std::unique_ptr<properties::Backend>> owned_;
  std::vector<properties::Backend*> backends_;
  const reference::Contract* contract_ = nullptr;
  properties::Survey survey_;
  bool is_surveyed_ = false;
  Affordability affordability_;
};

}  // namespace tilecheck::conformance
