#pragma once

#include <optional>
#include <vector>

#include "conformance/report/record.h"
#include "reference/contracts/model.h"

namespace tilecheck::conformance {

/// The models of a cell that agree with every result given to it.
class ModelSearch {
 public:
  explicit ModelSearch(reference::Cell cell) : cell_(std::move(cell)) {}

  void add(properties::Observation observation);
  int64_t results() const { return results_; }

  /// How many of the results the model could have rejected.
  int64_t results_that_test(const reference::Model& model) const;

  bool explains(const reference::Model& model);

  /// The cheapest that does. Those near `base` are preferred.
  std::optional<reference::Model> simplest(const reference::Model& base = {});

  /// Others that do, and are close to this one or no dearer.
  std::vector<reference::Model> rivals_of(const reference::Model& model);

 private:
  struct Witness {
    size_t observation;
    int64_t index;
  };

  std::optional<reference::Model> cheapest(const reference::Model& base);
  std::optional<reference::Model> first_of(const std::vector<reference::Model>& candidates);

  reference::Cell cell_;
  std::vector<properties::Observation> observations_;
  // The results that have ruled models out, the latest first: one usually rules out the next too.
  std::vector<Witness> witnesses_;
  int64_t results_ = 0;
};

}  // namespace tilecheck::conformance
