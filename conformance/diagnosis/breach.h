#pragma once

#include "conformance/diagnosis/diagnosis.h"

namespace tilecheck::conformance {

struct Breach {
  std::string sentence;
  Departures departures;
};

/// Under a contract that allows some departures: those of a diagnosis that the wrong results need
/// beyond them, which may be none. Nothing if the whole diagnosis is to be named.
std::optional<Breach> breach_of(const Diagnosis& diagnosis, const reference::Contract& contract,
                                const std::vector<properties::Observation>& wrong);

}  // namespace tilecheck::conformance
