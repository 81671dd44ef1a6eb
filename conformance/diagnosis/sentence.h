#pragma once

#include <string>
#include <vector>

#include "conformance/report/record.h"
#include "reference/contracts/model.h"

namespace tilecheck::conformance {

/// How a model departs from `base` in a cell: a clause for each departure.
std::vector<std::string> departures_of(const reference::Model& model, const reference::Cell& cell,
                                       const reference::Model& base = {});

/// The same as data, each with the place and the conditions of `context`.
Departures named_departures(const reference::Model& model, const reference::Cell& cell,
                            const reference::Model& base = {}, NamedDeparture context = {});

/// The clauses, between semicolons.
std::string sentence_of(const reference::Model& model, const reference::Cell& cell);

}  // namespace tilecheck::conformance
