#pragma once

#include <bitset>
#include <set>
#include <string>

#include "reference/formats/type.h"

namespace tilecheck::properties {

/// The ways in which results are wrong, such as "normal becomes zero" or "off by a few ULPs".
class Symptoms {
 public:
  void add(reference::Bits expected, reference::Bits actual, reference::Type type);
  std::set<std::string> names() const;

  Symptoms& operator|=(const Symptoms& other) {
    seen_ |= other.seen_;
    return *this;
  }

 private:
  std::bitset<64> seen_;
};

}  // namespace tilecheck::properties
