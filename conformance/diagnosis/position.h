#pragma once

#include <optional>
#include <string>

#include "conformance/report/record.h"

namespace tilecheck::conformance {

/// Where a backend takes a second path, as found by giving it one element many times over.
struct SecondPath {
  int64_t width = 0;       // If not 0, in the last (length mod width) elements.
  int64_t last = 0;        // If not 0, in that many last elements at any length.
  bool strided = false;    // Throughout strided views.
  bool broadcast = false;  // In some elements, in no set pattern, where y is broadcast.

  /// As `NamedDeparture::place` has it.
  std::string words() const;
  /// "in the last (length mod 32) elements", with the clause to go there.
  std::string around(const std::string& clause) const;
};

/// The one element of an element-wise call, `count` times.
reference::Call repeated(const reference::Call& single, int64_t count);

/// Runs an element-wise call with its operands in every other element of their tensors.
std::optional<properties::Observation> observe_strided(properties::Backend& backend,
                                                       const reference::Call& call);

/// A length at which most vector loops have a body and every size of remainder.
inline constexpr int64_t kRaggedLength = 63;

/// Runs an element-wise call with the first element of its y, broadcast. Nothing if it has no y.
std::optional<properties::Observation> observe_broadcast(properties::Backend& backend,
                                                         reference::Call call);

/// Nothing, if this element gives one result everywhere, or differs in no such pattern.
std::optional<SecondPath> find_second_path(properties::Backend& backend,
                                           const reference::Call& single);

/// Nothing, if this element gives the same result wherever it stands when y is broadcast.
std::optional<SecondPath> find_broadcast_path(properties::Backend& backend,
                                              const reference::Call& single);

}  // namespace tilecheck::conformance
