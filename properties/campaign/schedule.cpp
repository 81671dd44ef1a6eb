#include "properties/campaign/schedule.h"

#include <algorithm>
#include <map>

namespace tilecheck::properties {

using namespace reference;

namespace {

// Out of this many single ops, one is joined by a program and one by an invalid program.
constexpr size_t kSinglesPerProgram = 8;
constexpr size_t kSinglesPerInvalid = 24;
constexpr int kOpsPerProgram = 3;

// A large case takes as long as fifty small ones. A campaign of many ops needs that time for its
// cells, forms and layouts; one of few has time to spare.
constexpr size_t kFewOps = 2;
constexpr int64_t kLargeOddsOfFewOps = 3;
constexpr int64_t kLargeOdds = 20;

// With this few cells, each climbs the whole ladder. With more, the cells of an op take turns, and
// this many of the most interesting get the first two rungs, which are the telling ones.
constexpr size_t kFewCells = 16;
constexpr size_t kCellsTakenFar = 16;
constexpr size_t kTellingRungs = 2;

// After that, each of an op's likeliest cells gets every cheap rung that it has not had.
constexpr size_t kLikelyCells = 6;
constexpr int kLikelyInterest = 10;
constexpr int64_t kLargestCheapRung = (1 << 20) + 1;

// Rungs lie this far apart, and further after a large one, so that they take under half the time.
constexpr int64_t kCasesPerRung = 3;
constexpr int64_t kElementsWorthACase = 1 << 18;
// After the climb, a rung in any cell comes once in this many cases.
constexpr int64_t kCasesPerLaterRung = 257;

/// Each op's cells, the most interesting first.
std::map<Op, std::vector<Cell>> cells_by_op(const Support& support) {
  std::map<Op, std::vector<Cell>> by_op;
  for (const auto& entry : support) by_op[entry.first.op].push_back(entry.first);
  for (auto& [op, cells] : by_op) std::ranges::stable_sort(cells, std::greater(), interest_of);
  return by_op;
}

int bytes_per_element(const Cell& cell) {
  int bytes = 0;
  for (const Type type : cell.types) bytes += format_of(type).bytes();
  return bytes;
}

}  // namespace

Schedule::Schedule(const Support& support, bool programs, uint64_t seed, int64_t largest)
    : support_(support), seed_(seed) {
  plan_rounds(programs);
  plan_climb(largest);
}

void Schedule::plan_rounds(bool programs) {
  std::map<Op, std::vector<Slot>> by_op;
  for (const auto& [cell, support] : support_) {
    const auto visits = static_cast<uint64_t>(interest_of(cell));
    for (uint64_t visit = 0; visit < visits; ++visit) {
      // A cell's visits are spread over the round, so the more it has, the sooner its first.
      by_op[cell.op].push_back({{cell, Recipe::Kind::single, support.features, visit},
                                visits,
                                (static_cast<double>(visit) + 0.5) / static_cast<double>(visits)});
    }
  }
  for (auto& [op, slots] : by_op) {
    ops_.push_back(op);
    std::ranges::stable_sort(slots, {}, &Slot::position);
    for (size_t i = 0; i < slots.size(); ++i) {
      Slot& slot = slots[i];
      slot.position = static_cast<double>(i) / static_cast<double>(slots.size());
      slots_.push_back(slot);
      const auto add = [&](Recipe::Kind kind) {
        slots_.push_back({{slot.recipe.cell, kind}, 1, slot.position});
      };
      if (programs && i % kSinglesPerProgram == kSinglesPerProgram - 1) add(Recipe::Kind::program);
      if (programs && i % kSinglesPerInvalid == kSinglesPerProgram - 1) add(Recipe::Kind::invalid);
    }
  }
  std::ranges::stable_sort(slots_, {}, &Slot::position);
  large_odds_ = by_op.size() <= kFewOps ? kLargeOddsOfFewOps : kLargeOdds;
}

void Schedule::plan_climb(int64_t largest) {
  const auto by_op = cells_by_op(support_);
  std::vector<std::tuple<size_t, size_t, Recipe, int64_t>> steps;  // By rung, then by cell.
  std::multimap<size_t, Recipe> cheap;
  const size_t further = kCellsTakenFar / std::max<size_t>(by_op.size(), 1);
  for (const auto& [op, cells] : by_op) {
    const bool few = support_.size() <= kFewCells;
    const size_t climbers = std::min(cells.size(), few ? kFewCells : 1 + further);
    for (size_t c = 0; c < std::min(cells.size(), std::max(climbers, kLikelyCells)); ++c) {
      const CellSupport& support = support_.at(cells[c]);
      const std::vector<Rung> ladder = ladder_of(op, support);
      for (size_t rung = 0; rung < ladder.size(); ++rung) {
        const int64_t size = ladder[rung].size();
        if (ladder[rung].is_huge() || size > largest) continue;
        const Recipe recipe{cells[c], Recipe::Kind::sized, support.features, rung};
        if (c < climbers && (few || rung < kTellingRungs || (rung + seed_) % climbers == c)) {
          steps.emplace_back(rung < kTellingRungs ? 0 : rung, c, recipe, size);
        } else if (size <= kLargestCheapRung && interest_of(cells[c]) >= kLikelyInterest) {
          cheap.emplace(rung, recipe);
        }
      }
    }
  }
  std::ranges::stable_sort(
      steps, {}, [](const auto& step) { return std::pair(std::get<0>(step), std::get<1>(step)); });
  // Every op has had a small case before the first large one.
  int64_t index = 2 * std::ssize(by_op) + kCasesPerRung;
  for (const auto& [rung, cell, recipe, size] : steps) {
    climb_.push_back(recipe);
    climb_indices_.push_back(index);
    index += 1 + kCasesPerRung + size / kElementsWorthACase;
  }
  for (const auto& [rung, recipe] : cheap) {
    climb_.push_back(recipe);
    climb_indices_.push_back(index);
    index += 2;
  }
}

Recipe Schedule::seeded(Recipe recipe, Prng& prng) const {
  recipe.seed = prng.next() >> 16;
  if (recipe.kind == Recipe::Kind::single && prng.below(large_odds_) == 0)
    recipe.kind = Recipe::Kind::large;
  if (recipe.is_one_op()) return recipe;
  // A few ops at a time meet each other often. A conversion lets any of them feed any other.
  for (int i = 0; i < kOpsPerProgram; ++i) recipe.ops.push_back(ops_[prng.below(std::ssize(ops_))]);
  std::ranges::copy_if(ops_, std::back_inserter(recipe.ops),
                       [](Op op) { return definition_of(op).converts; });
  return recipe;
}

Recipe Schedule::at(int64_t index) const {
  Prng prng(Prng(seed_).next() + index);
  const auto next = std::ranges::lower_bound(climb_indices_, index);
  const int64_t climbed = next - climb_indices_.begin();
  if (next != climb_indices_.end() && *next == index) return seeded(climb_[climbed], prng);

  const int64_t later = climb_.empty() ? 0 : std::max<int64_t>(index - climb_indices_.back(), 0);
  if (later > 0 && later % kCasesPerLaterRung == 0) {
    Recipe recipe = climb_[prng.below(std::ssize(climb_))];
    const auto first = support_.lower_bound({recipe.cell.op});
    const auto last = std::find_if(
        first, support_.end(), [&](const auto& entry) { return entry.first.op != recipe.cell.op; });
    const auto& [cell, support] = *std::next(first, prng.below(std::distance(first, last)));
    // The same rung of another cell is the same size, unless their limits differ.
    if (support.limits == support_.at(recipe.cell).limits)
      recipe = {cell, Recipe::Kind::sized, support.features, recipe.visit};
    return seeded(recipe, prng);
  }
  const int64_t ordinary = index - climbed - later / kCasesPerLaterRung;
  const Slot& slot = slots_[ordinary % round_length()];
  Recipe recipe = slot.recipe;
  recipe.visit += ordinary / round_length() * slot.visits;
  return seeded(recipe, prng);
}

std::vector<Recipe> Schedule::huge() const {
  std::vector<Recipe> recipes;
  Prng prng(seed_);
  for (const auto& [op, cells] : cells_by_op(support_)) {
    const Cell& lightest = *std::ranges::min_element(cells, {}, bytes_per_element);
    for (const Cell& cell : support_.size() <= kFewCells ? std::set(cells.begin(), cells.end())
                                                         : std::set{cells.front(), lightest}) {
      const std::vector<Rung> ladder = ladder_of(op, support_.at(cell));
      for (size_t rung = 0; rung < ladder.size(); ++rung) {
        const Recipe recipe{cell, Recipe::Kind::sized, support_.at(cell).features, rung};
        if (ladder[rung].is_huge()) recipes.push_back(seeded(recipe, prng));
      }
    }
  }
  return recipes;
}

}  // namespace tilecheck::properties
