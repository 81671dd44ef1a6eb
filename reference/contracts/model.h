#pragma once

#include <vector>

#include "reference/contracts/policy.h"

namespace tilecheck::reference {

/// One way to implement an op: a value for each of its policies. By default it is the exact
/// semantics.
class Model {
 public:
  size_t value_of(const Policy& policy) const {
    for (const Departure& departure : departures_) {
      if (departure.policy == &policy) return departure.value;
    }
    return 0;
  }
  /// For a policy whose values are in the order of an enumeration's.
  template <typename Enum>
  Enum as(const Policy& policy) const {
    return static_cast<Enum>(value_of(policy));
  }
  bool has(Departure departure) const { return value_of(*departure.policy) == departure.value; }

  Model with(Departure departure) const;

  /// The policies that are not at their exact values, in no set order.
  const std::vector<Departure>& departures() const { return departures_; }
  bool is_exact() const { return departures_.empty(); }
  /// Whether it leaves some results open.
  bool is_loose() const;

  auto operator<=>(const Model&) const = default;

 private:
  std::vector<Departure> departures_;
};

/// Reads words such as "via=f32 rounding=up". Throws InputError.
Model model_of(Op op, std::string_view words);

}  // namespace tilecheck::reference
