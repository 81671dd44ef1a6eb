#pragma once

#include <string>

#include "conformance/record.h"
#include "reference/model.h"

namespace tilecheck::conformance {

/// How a model departs from `base` in a cell, as clauses between semicolons. Empty if it does not.
std::string sentence_of(const Model& model, const Cell& cell, const Model& base = {});

}  // namespace tilecheck::conformance
