#include "properties/schedule.h"

#include <algorithm>
#include <map>

namespace tilecheck::properties {
namespace {

// Out of this many single ops, one is joined by a program and one by an invalid program.
constexpr size_t kSinglesPerProgram = 6;
constexpr size_t kSinglesPerInvalid = 16;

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
}

Recipe Schedule::at(int64_t index) const {
  const Slot& slot = slots_[index % round_length()];
  Recipe recipe = slot.recipe;
  recipe.visit += index / round_length() * slot.visits;
  recipe.seed = Prng(Prng(seed_).next() + index).next() >> 16;
  return recipe;
}

}  // namespace tilecheck::properties
