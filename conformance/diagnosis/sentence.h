#pragma once

#include <string>
#include <vector>

#include "conformance/report/record.h"
#include "reference/contracts/model.h"

namespace tilecheck::conformance {

/// How a model departs from `base` in a cell: a clause for each departure.
std::vector<std::string> departures_of(const Model& model, const Cell& cell,
                                       const Model& base = {});

/// Those clauses, between semicolons.
std::string sentence_of(const Model& model, const Cell& cell);

}  // namespace tilecheck::conformance
