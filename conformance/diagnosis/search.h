#pragma once

#include <optional>
#include <vector>

#include "conformance/report/record.h"
#include "reference/contracts/model.h"

namespace tilecheck::conformance {

/// The models of a cell that agree with every result given to it.
class ModelSearch {
 public:
  explicit ModelSearch(Cell cell) : cell_(std::move(cell)) {}

  void add(Observation observation);
  int64_t results() const { return results_; }

  /// How many of the results the model could have rejected.
  int64_t results_that_test(const Model& model) const;

  bool explains(const Model& model);

  /// The cheapest that does. Those near `base` are preferred.
  std::optional<Model> simplest(const Model& base = {});

  /// Others that do, and are close to this one or no dearer.
  std::vector<Model> rivals_of(const Model& model);

 private:
  struct Witness {
    size_t observation;
    int64_t index;
  };

  std::optional<Model> cheapest(const Model& base);
  std::optional<Model> first_of(const std::vector<Model>& candidates);

  Cell cell_;
  std::vector<Observation> observations_;
  // The results that have ruled models out, the latest first: one usually rules out the next too.
  std::vector<Witness> witnesses_;
  int64_t results_ = 0;
};

}  // namespace tilecheck::conformance
