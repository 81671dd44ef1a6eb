#pragma once

#include <string>
#include <vector>

#include "conformance/report/record.h"
#include "reference/contracts/contract.h"
#include "reference/files/json_writer.h"

namespace tilecheck::conformance {

/// How one element comes about, under each model that a contract allows.
struct Explanation {
  struct Variant {
    std::string model;
    std::vector<properties::Shown> steps;
  };

  std::string title;
  std::vector<properties::Shown>
      inputs;  // With the exact result and its neighbours in the output type.
  std::vector<Variant> variants;

  std::string text() const;
  reference::JsonValue json() const;
};

/// Throws InputError if the call has no such element.
Explanation explain(const reference::Call& call, int64_t index,
                    const reference::Contract& contract);

}  // namespace tilecheck::conformance
