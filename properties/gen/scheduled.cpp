#include "properties/gen/scheduled.h"

#include "properties/campaign/schedule.h"
#include "properties/gen/smaller_cases.h"

namespace tilecheck::gen {

rc::Gen<properties::Recipe> recipes(const properties::Support& support, bool programs) {
  // In this many rounds, even a cell that is visited once a round meets each layout twice.
  constexpr int64_t kRounds = 26;
  const auto schedule = std::make_shared<properties::Schedule>(support, programs, 0);
  return [schedule](rc::Random random, int /*size*/) {
    properties::Draw draw(random.next());
    properties::Recipe recipe =
        schedule->at(draw.between(0, kRounds * schedule->round_length() - 1));
    recipe.seed = random.next();
    return rc::shrinkable::just(recipe);
  };
}

rc::Gen<reference::Case> cases(const rc::Gen<properties::Recipe>& chosen,
                               const properties::Description& backend) {
  return [=](const rc::Random& random, int size) {
    return rc::shrinkable::shrinkRecur(generate(chosen(random, size).value(), backend),
                                       &smaller_cases);
  };
}

}  // namespace tilecheck::gen
