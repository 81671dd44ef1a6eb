#include "reference/contracts/model.h"

#include <algorithm>
#include <sstream>

#include "reference/errors.h"
#include "reference/signatures/op.h"

namespace tilecheck::reference {

Model Model::with(Departure departure) const {
  Model next = *this;
  std::erase_if(next.departures_, [&](Departure d) { return d.policy == departure.policy; });
  if (departure.value != 0)
    next.departures_.insert(std::ranges::lower_bound(next.departures_, departure), departure);
  return next;
}

bool Model::is_loose() const {
  return std::ranges::any_of(departures_,
                             [](Departure d) { return d.policy->values[d.value].is_open; });
}

Model model_of(Op op, std::string_view words) {
  Model model;
  std::istringstream stream{std::string(words)};
  for (std::string word; stream >> word;) {
    const std::string name = word.substr(0, word.find('='));
    const Policy* policy = definition_of(op).find_policy(name);
    if (policy == nullptr) throw unknown_name("policy", name, {});
    std::vector<std::string_view> values;
    for (const PolicyValue& value : policy->values) values.push_back(value.name);
    model = model.with({policy, find_name(name, word.substr(word.find('=') + 1), values)});
  }
  return model;
}

}  // namespace tilecheck::reference
