#pragma once

#include <rapidcheck.h>

#include "properties/campaign/schedule.h"

namespace tilecheck::properties {

/// The recipes of a schedule's first rounds, for `rc::check` and `RC_GTEST_PROP`. A recipe has
/// nothing to shrink: give its failing case to `shrink`.
inline rc::Gen<Recipe> recipes(const Support& support, bool programs) {
  constexpr int64_t kRounds = 26;
  const auto schedule = std::make_shared<Schedule>(support, programs, 0);
  const auto index = rc::gen::inRange<int64_t>(0, kRounds * schedule->round_length());
  return rc::gen::noShrink(
      rc::gen::resize(rc::kNominalSize, rc::gen::apply(
                                            [schedule](int64_t at, uint64_t seed) {
                                              Recipe recipe = schedule->at(at);
                                              recipe.seed = seed;
                                              return recipe;
                                            },
                                            index, rc::gen::arbitrary<uint64_t>())));
}

/// RapidCheck prints a counterexample with this, as the seed that `replay` takes.
inline void showValue(const Recipe& recipe, std::ostream& out) { out << recipe.text(); }

}  // namespace tilecheck::properties
