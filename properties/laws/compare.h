#pragma once

#include <optional>
#include <vector>

#include "properties/laws/finding.h"
#include "properties/laws/observation.h"
#include "reference/contracts/contract.h"

namespace tilecheck::properties {

/// Where two arrays of one type differ. NaNs are equal where `computed` is set, or everywhere if
/// it is null.
std::vector<int64_t> differences(const reference::Array& expected, const reference::Array& actual,
                                 const reference::Array* computed = nullptr);

/// Those of the suspect elements that no model of the terms accepts.
std::vector<int64_t> rejected(const Observation& observation, const reference::Terms& terms,
                              std::vector<int64_t> suspects);

/// The elements that no model of the terms accepts.
std::vector<int64_t> rejected(const Observation& observation, const reference::Terms& terms);

/// The arguments that one element of a call depends on.
std::vector<Shown> inputs_at(const reference::Call& call, int64_t index);

/// Describes the first of the wrong elements, which must be some.
Mismatch mismatch_in(std::string name, const reference::Array& expected,
                     const reference::Array& actual, const std::vector<int64_t>& wrong);

/// The same for an op's output, with that element's inputs and exact result.
Mismatch mismatch_in(const Observation& observation, const reference::Array& expected,
                     const std::vector<int64_t>& wrong);

}  // namespace tilecheck::properties
