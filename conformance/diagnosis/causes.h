#pragma once

#include <vector>

#include "conformance/report/known.h"
#include "conformance/runs/testbed.h"

namespace tilecheck::conformance {

/// The results that a diagnosis must explain: the kept failure's, and the evidence.
std::vector<properties::Observation> known_results(const properties::FailureGroup& found);

/// The size and position of the errors, for when nothing explains them.
std::string error_summary(const properties::FailureGroup& found);

/// A failure, not yet saved, and its minimal case.
struct Diagnosed {
  FailureRecord failure;
  reference::Case program;
};

/// A failure as it stands before diagnosis.
Diagnosed undiagnosed(const properties::KeptCase& kept);

struct Scrutiny {
  const reference::Contract& contract;
  const KnownFailures& known;
  /// Whether every failing case must be judged in full, even where no cause is named.
  bool exhaustive = false;
};

/// Names the causes in each failing cell. Every case with wrong values is then run again with those
/// causes set aside, and what still fails is a failure of its own, so that no cause hides another.
std::vector<Diagnosed> find_causes(properties::Campaign& campaign, Testbed& testbed,
                                   const Scrutiny& scrutiny);

}  // namespace tilecheck::conformance
