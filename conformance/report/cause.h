// A cause as data. Sentences are made for people, and may be reworded; this is what files match.
#pragma once

#include <map>
#include <set>
#include <string>

#include "reference/files/json.h"
#include "reference/files/json_writer.h"

namespace tilecheck::conformance {

/// One way in which a kernel departs from the semantics, with where and when it does so.
struct NamedDeparture {
  std::string policy;  // Empty where results that are left open differ from the body's.
  std::string value;   // At a site, `exact` or the types passed through, as in `f32>f16`.
  std::string place;   // Empty, or words such as `tail=8`, `last=1`, `strided` and `broadcast`.
  std::map<std::string, std::set<std::string>> when;  // Empty: in every form of the op.

  auto operator<=>(const NamedDeparture&) const = default;
};
using Departures = std::set<NamedDeparture>;

/// Whether, in each form in which something was found, just the same is listed.
bool lists(const Departures& listed, const Departures& found);

reference::JsonValue departures_json(const Departures& departures);
/// Throws InputError.
Departures read_departures(const reference::Field& list);

/// What a cause stands for as release 0.1.0 worded it. Empty if it names no model.
Departures departures_in_released_words(const std::string& cause);

}  // namespace tilecheck::conformance
