#include "conformance/diagnosis/search.h"

#include <algorithm>

#include "conformance/diagnosis/candidates.h"
#include "reference/oracle/evaluator.h"

namespace tilecheck::conformance {

using namespace reference;
using namespace properties;

void ModelSearch::add(Observation observation) {
  results_ += observation.actual.size();
  observations_.push_back(std::move(observation));
}

int64_t ModelSearch::results_that_test(const Model& model) const {
  if (!model.is_loose()) return results_;
  int64_t count = 0;
  for (const Observation& seen : observations_) {
    Evaluator evaluator(seen.call, model);
    for (int64_t i = 0; i < seen.actual.size(); ++i) count += evaluator.leaves_open(i) ? 0 : 1;
  }
  return count;
}

bool ModelSearch::explains(const Model& model) {
  for (auto at = witnesses_.begin(); at != witnesses_.end(); ++at) {
    const Observation& seen = observations_[at->observation];
    if (Evaluator(seen.call, model).accepts(at->index, seen.actual.get(at->index))) continue;
    std::rotate(witnesses_.begin(), at, at + 1);
    return false;
  }
  for (size_t n = 0; n < observations_.size(); ++n) {
    const Observation& seen = observations_[n];
    Evaluator evaluator(seen.call, model);
    for (int64_t i = 0, size = seen.actual.size(); i < size; ++i) {
      if (evaluator.accepts(i, seen.actual.get(i))) continue;
      witnesses_.insert(witnesses_.begin(), {n, i});
      return false;
    }
  }
  return true;
}

std::optional<Model> ModelSearch::first_of(const std::vector<Model>& candidates) {
  const auto found =
      std::ranges::find_if(candidates, [this](const Model& model) { return explains(model); });
  return found == candidates.end() ? std::nullopt : std::optional(*found);
}

// Few results may show that both inputs and results are flushed.
std::optional<Model> ModelSearch::simplest(const Model& base) {
  std::optional<Model> model = cheapest(base);
  if (!model ||
      std::max(model->as<Flush>(kFlushInputs), model->as<Flush>(kFlushResults)) != Flush::wide)
    return model;
  const Model both = flushing(*model, departures_in(cell_));
  return explains(both) ? both : model;
}

std::optional<Model> ModelSearch::cheapest(const Model& base) {
  if (explains(base)) return base;
  std::optional<Model> best;
  // A model that leaves results open stands only if no tighter one, however long, fits.
  const auto settles = [&](const std::vector<Model>& candidates) {
    const std::optional<Model> found = first_of(candidates);
    if (found && (!best || cost_of(*found) < cost_of(*best))) best = found;
    return best && (!best->is_loose() || base.is_loose());
  };
  if (settles(models_near(base, cell_, 1)) || settles(models_near(base, cell_, 2)) ||
      settles(models_near({}, cell_, 3)))
    return best;
  std::set<std::string_view> given;
  for (const Observation& seen : observations_) {
    for (const auto& argument : seen.call.step.arguments) given.insert(argument.first);
  }
  settles(stepwise_models(cell_, given));
  return best;
}

std::vector<Model> ModelSearch::rivals_of(const Model& model) {
  std::vector<Model> rivals = models_near(model, cell_, 1);
  for (const Model& other : models_near(model, cell_, 2)) {
    if (cost_of(other) <= cost_of(model) + kCloseCost && std::ranges::count(rivals, other) == 0)
      rivals.push_back(other);
  }
  std::erase_if(rivals, [&](const Model& other) {
    return other == model || other.is_loose() > model.is_loose() || !explains(other);
  });
  return rivals;
}

}  // namespace tilecheck::conformance
