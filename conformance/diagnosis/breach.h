#pragma once

#include "conformance/diagnosis/diagnosis.h"

namespace tilecheck::conformance {

/// Of all that a diagnosis found, the part that takes the wrong results outside the contract, as a
/// cause. Empty if the contract allows no departure there, or if no small part does.
std::string breach_of(const Diagnosis& diagnosis, const Contract& contract,
                      const std::vector<Observation>& wrong);

}  // namespace tilecheck::conformance
