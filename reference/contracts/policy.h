#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "reference/contracts/model.h"

namespace tilecheck::reference {

/// A member of Model, by name, for contract files and searches. Values are positions in `values`;
/// 0 is the exact semantics.
struct Policy {
  std::string_view name;
  std::vector<std::string_view> values;
  size_t (*get)(const Model&);
  void (*set)(Model&, size_t);

  bool is_precision() const { return values[1] == "exact"; }
};

std::span<const Policy> policies();

/// Throws InputError.
const Policy& policy_named(std::string_view name);

}  // namespace tilecheck::reference
