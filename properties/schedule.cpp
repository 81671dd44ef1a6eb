#include "properties/schedule.h"

#include <algorithm>
#include <map>

namespace tilecheck::properties {
namespace {

// Out of this many single ops, one is joined by a program and one by an invalid program.
constexpr size_t kSinglesPerProgram = 8;
constexpr size_t kSinglesPerInvalid = 24;

// A large case takes as long as fifty small ones. A campaign of many ops needs that time for its
// cells, forms and layouts; one of few has time to spare.
constexpr size_t kFewOps = 2;
constexpr int64_t kLargeOddsOfFewOps = 3;
constexpr int64_t kLargeOdds = 20;

}  // namespace

Schedule::Schedule(const Support& support, bool programs, uint64_t seed) : seed_(seed) {
  std::map<Op, std::vector<Slot>> by_op;
  uint64_t op_mask = 0;
  for (const auto& [cell, features] : support) {
    op_mask |= uint64_t{1} << static_cast<int>(cell.op);
    const auto visits = static_cast<uint64_t>(interest_of(cell));
    for (uint64_t visit = 0; visit < visits; ++visit) {
      // A cell's visits are spread over the round, so the more it has, the sooner its first.
      by_op[cell.op].push_back({{cell, Recipe::Kind::single, features.mask(), visit},
                                visits,
                                (static_cast<double>(visit) + 0.5) / static_cast<double>(visits)});
    }
  }
  for (auto& [op, slots] : by_op) {
    std::ranges::stable_sort(slots, {}, &Slot::position);
    for (size_t i = 0; i < slots.size(); ++i) {
      Slot& slot = slots[i];
      slot.position = static_cast<double>(i) / static_cast<double>(slots.size());
      slots_.push_back(slot);
      const auto add = [&](Recipe::Kind kind) {
        slots_.push_back({{slot.recipe.cell, kind, op_mask}, 1, slot.position});
      };
      if (programs && i % kSinglesPerProgram == kSinglesPerProgram - 1) add(Recipe::Kind::program);
      if (programs && i % kSinglesPerInvalid == 7) add(Recipe::Kind::invalid);
    }
  }
  std::ranges::stable_sort(slots_, {}, &Slot::position);
  large_odds_ = by_op.size() <= kFewOps ? kLargeOddsOfFewOps : kLargeOdds;
}

Recipe Schedule::at(int64_t index) const {
  const Slot& slot = slots_[index % round_length()];
  Recipe recipe = slot.recipe;
  recipe.visit += index / round_length() * slot.visits;
  Prng prng(Prng(seed_).next() + index);
  recipe.seed = prng.next() >> 16;
  if (recipe.is_one_op() && prng.below(large_odds_) == 0) recipe.kind = Recipe::Kind::large;
  return recipe;
}

}  // namespace tilecheck::properties
