#pragma once

#include <vector>

#include "conformance/diagnosis/diagnosis.h"

namespace tilecheck::conformance {

/// Finds the simplest models that explain the known results, and confirms them on fresh inputs
/// that tell rivals apart. `thorough` also tries tails, strides and very long counts unprompted.
/// A backend that cannot be asked is diagnosed from the known results alone.
Diagnosis diagnose(properties::Backend& backend, const reference::Cell& cell,
                   const properties::CellSupport& support,
                   const std::vector<properties::Observation>& known, bool thorough = false);

}  // namespace tilecheck::conformance
