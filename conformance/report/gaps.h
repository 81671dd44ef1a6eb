// What a run's verdict does not cover.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "conformance/report/record.h"

namespace tilecheck::conformance {

// Settings of a record that bear on its gaps. The first is for results that were computed one by
// one, so that a case's size means nothing. The second has the limits that a sweep kept to.
inline constexpr std::string_view kSeparateElements = "separate_elements";
inline constexpr std::string_view kSweepLimits = "sweep_limits";

struct Gap {
  std::string kind;  // Such as "declined".
  std::string text;
};

std::vector<Gap> gaps_of(const Record& record);

/// The texts of the gaps of each kind.
std::map<std::string, std::vector<std::string>> gaps_by_kind(const Record& record);

/// The ops that were checked, on how many cases, and how large they were.
std::string scope_text(const Record& record);

/// What has to follow "conforms to exact" for that to be true, if anything.
std::string reservations_text(const Record& record);

/// The commonest few that say something, in brackets after a space; or nothing.
std::string quoted_reasons(const properties::Reasons& reasons);

}  // namespace tilecheck::conformance
