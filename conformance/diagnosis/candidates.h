#pragma once

#include <set>
#include <vector>

#include "conformance/report/record.h"
#include "reference/contracts/model.h"

namespace tilecheck::conformance {

/// The departures that could change a result in the cell.
std::vector<reference::Departure> departures_in(const reference::Cell& cell);

/// The model under a processor's flush mode, which reaches inputs and results alike, as far as
/// these departures allow.
reference::Model flushing(reference::Model model,
                          const std::vector<reference::Departure>& departures);

/// How much a model has to assume. One that leaves results open costs more than several that do
/// not.
int cost_of(const reference::Model& model);

/// A difference in cost that is less than that of a whole departure.
inline constexpr int kCloseCost = 4;

/// The models within `changes` changes of `base`, the cheapest first.
std::vector<reference::Model> models_near(const reference::Model& base, const reference::Cell& cell,
                                          int changes);

/// The ways to compute the op step by step in the cell's own types, f32 and f64, each with at
/// most one other departure; the cheapest first. These may have many departures. `given` is the
/// parameters that some call had.
std::vector<reference::Model> stepwise_models(const reference::Cell& cell,
                                              const std::set<std::string_view>& given);

}  // namespace tilecheck::conformance
