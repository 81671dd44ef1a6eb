#pragma once

#include <utility>
#include <vector>

#include "conformance/testbed.h"

namespace tilecheck::conformance {

/// The results of a cell that a diagnosis must explain: its kept failure's, and its evidence.
std::vector<Observation> known_results(const CellFindings& result);

/// The size and position of a cell's errors, for when nothing explains them.
std::string error_summary(const CellFindings& result);

/// Diagnoses each failing cell. Gives its record, not yet saved, and its minimal case. Where only
/// some failures are explained, that case shows one that is not.
std::vector<std::pair<FailureRecord, Case>> find_causes(Campaign& campaign, Testbed& testbed,
                                                        const Contract& contract);

}  // namespace tilecheck::conformance
