#include "conformance/report/cause.h"

#include <algorithm>

namespace tilecheck::conformance {

using namespace reference;

namespace {

using reference::Field;
using reference::JsonValue;
using Conditions = decltype(NamedDeparture::when);

bool applies(const Conditions& listed, const Conditions& found) {
  return std::ranges::all_of(listed, [&](const auto& condition) {
    const auto own = found.find(condition.first);
    return own != found.end() && std::ranges::includes(condition.second, own->second);
  });
}

/// What holds in some forms. An open value stands for its narrower form too, since they read alike.
Departures in_forms(const Departures& all, const Conditions& forms) {
  Departures chosen;
  for (NamedDeparture departure : all) {
    if (!applies(departure.when, forms)) continue;
    departure.when.clear();
    if (departure.value == "negative_unspecified") departure.value = "unspecified";
    if (departure.policy == "zero_tie")
      departure = {"zero_sign", departure.value == "either" ? "any" : "specified", departure.place};
    chosen.insert(std::move(departure));
  }
  return chosen;
}

}  // namespace

bool lists(const Departures& listed, const Departures& found) {
  return !found.empty() && std::ranges::all_of(found, [&](const NamedDeparture& one) {
    return in_forms(listed, one.when) == in_forms(found, one.when);
  });
}

JsonValue departures_json(const Departures& departures) {
  return JsonValue::list_of(departures, [](const NamedDeparture& departure) {
    auto when = JsonValue::object();
    for (const auto& [key, values] : departure.when) when.add(key, JsonValue::list_of(values));
    auto json = JsonValue::object();
    json.add_unless_empty({{"policy", departure.policy},
                           {"value", departure.value},
                           {"place", departure.place},
                           {"when", when}});
    return json;
  });
}

Departures read_departures(const Field& list) {
  Departures departures;
  for (const Field& entry : list.one_or_many()) {
    entry.allow_keys({"policy", "value", "place", "when"});
    const auto text = [&](const char* key) {
      return entry.find(key) ? entry.at(key).string() : "";
    };
    NamedDeparture departure{text("policy"), text("value"), text("place")};
    if (const auto when = entry.find("when")) {
      for (const auto& [key, values] : when->members()) {
        for (const Field& value : values.one_or_many()) departure.when[key].insert(value.string());
      }
    }
    departures.insert(std::move(departure));
  }
  return departures;
}

}  // namespace tilecheck::conformance
