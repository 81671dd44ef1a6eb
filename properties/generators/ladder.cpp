#include "properties/generators/ladder.h"

#include <algorithm>

#include "properties/support/fitting.h"
#include "reference/signatures/op.h"

namespace tilecheck::properties {

using namespace reference;

namespace {

constexpr int64_t kCoreElements = 4096;
constexpr int64_t kShortestPeriod = 7;
// A group that cannot be stretched is judged in full, so it is no longer than this.
constexpr int64_t kLongestGroup = 1 << 18;
constexpr int64_t kTallestWideRung = 8 * kLargeElements;  // In elements.
// A sum's core is long enough for a few ones in it to add up exactly, even in bf16.
constexpr int64_t kMostRepeatsOfASum = 128;
constexpr int64_t kLongestCoreOfASum = 1 << 17;

// A ragged end as well as a long body.
constexpr int64_t kPast = 1027;
// Each layout has paths of its own for large tensors, which mostly start by this size.
constexpr int64_t kLargeInEveryLayout = 1 << 20;

/// Shapes that models have, and large ones in the layouts that models give them.
std::vector<Rung> rungs_of_models() {
  const Shape tall{kLargeRows + kPast, 3};
  const Shape tiles{256, 512};
  const Shape images{2, 64, 56, 56};
  const Shape matrix{1031, 1024};
  const Shape vector{kLargeInEveryLayout + kPast};
  std::vector<Rung> rungs{{tiles}, {{384, 128}}, {images}, {{8, 128, 768}}, {{3, 32, 128, 128}}};
  for (const Featured featured : {Featured::inputs, Featured::output, Featured::all}) {
    for (const Shape& shape : {tiles, tall, images, matrix})
      rungs.push_back({shape, Layout::transposed, featured});
    for (const Shape& shape : {tall, matrix}) rungs.push_back({shape, Layout::padded, featured});
    rungs.push_back({vector, Layout::strided, featured});
  }
  rungs.insert(rungs.end(), {{tiles, Layout::padded},
                             {tall, Layout::broadcast},
                             {matrix, Layout::broadcast},
                             {vector, Layout::overlapping},
                             {matrix, Layout::overlapping},
                             {{6, 64, 56, 56}, Layout::transposed}});
  return rungs;
}

std::vector<Rung> all_rungs() {
  std::vector<Rung> rungs{{{kLargeElements + kPast}}, {{kLargeRows + kPast, 3}}};
  const auto add_neighbours = [&](int first, int last, const Shape& after) {
    for (int power = first; power <= last; ++power) {
      for (const int64_t offset : {1, -1, 0}) {
        Shape& shape = rungs.emplace_back(after).shape;
        shape.insert(shape.begin(), (int64_t{1} << power) + offset);
      }
    }
  };
  add_neighbours(2, 16, {});
  for (const int64_t width : kModelWidths)
    rungs.push_back({{width < kCoreElements ? 5 : 2, width}});
  for (int64_t width = 64; width <= 16384; width *= 2) rungs.push_back({{3, width}});
  add_neighbours(7, 16, {2});
  rungs.insert(rungs.end(), {{{kLargeRows + 2, 2, 3}}, {{2, kLargeRows + 2, 3}}});
  std::ranges::copy(rungs_of_models(), std::back_inserter(rungs));
  add_neighbours(17, 22, {});
  rungs.insert(rungs.end(), {{{1024, 4096}},
                             {{kLargeInEveryLayout + kPast, 8}},
                             {{4099, 4096}},
                             {{2, 3, kLargeElements / 6 + kPast}}});
  add_neighbours(23, 24, {});
  rungs.push_back({{kLargeElements + kPast}, Layout::overlapping});
  for (const int power : {31, 32}) {
    rungs.push_back({{(int64_t{1} << power) + kPast}});
    rungs.push_back({{(int64_t{1} << (power - 12)) + 3, 4096}});
  }
  return rungs;
}

int64_t prime_at_most(int64_t n) {
  for (int64_t divisor = 2; divisor * divisor <= n; ++divisor) {
    if (n % divisor == 0) return prime_at_most(n - 1);
  }
  return n;
}

}  // namespace

std::optional<Shape> fitted_length(Op op, int64_t length, const Limits& limits) {
  const OpDefinition& definition = definition_of(op);
  Shape shape{length};
  if (definition.reduces() && definition.least_rank() > 1) {
    // The length is that of one group.
    shape.assign(definition.least_rank(), 1);
    shape[definition.principal().axis(definition.group) == 0 ? 1 : 0] = length;
  } else if (!limits.sizes_of(0, 1).at_least(length)) {
    shape.insert(shape.begin(), 1);  // Rows make up for what the last axis cannot hold.
  }
  std::optional<Shape> nearest = fitted(shape, limits, definition.least_rank());
  if (!nearest || shape.size() > 1 || length < kLargeInEveryLayout) return nearest;
  // Where the limits ask for many rows, a great length is shared among them.
  const int64_t rows =
      element_count(*nearest, INT64_MAX) / std::max<int64_t>(element_count(shape, INT64_MAX), 1);
  return rows > 1 ? fitted({length / rows + 1}, limits, definition.least_rank()) : nearest;
}

Layout stretchable(Layout layout, Op op, const CellSupport& support) {
  if (layout == Layout::overlapping)
    return definition_of(op).reduces() ? Layout::contiguous : layout;
  const bool has_strides = layout == Layout::padded || layout == Layout::strided ||
                           layout == Layout::transposed ||
                           (layout == Layout::broadcast && is_element_wise(op));
  return has_strides && support.takes_strides && !support.limits.contiguous ? layout
                                                                            : Layout::contiguous;
}

std::vector<Rung> ladder_of(Op op, const CellSupport& support) {
  static const std::vector<Rung> wanted = all_rungs();
  const OpDefinition& definition = definition_of(op);
  std::vector<Rung> rungs;
  std::set<Rung> seen;
  for (Rung rung : wanted) {
    std::optional<Shape> shape = rung.shape.size() == 1
                                     ? fitted_length(op, rung.shape[0], support.limits)
                                     : fitted(rung.shape, support.limits, definition.least_rank());
    if (!shape) continue;
    // Wider rows must not mean fewer of them.
    if (rung.shape.size() == 2 && shape->size() == 2 && rung.shape[0] > rung.shape[1]) {
      const int64_t rows = support.limits.sizes_of(0, 2).fitted(rung.shape[0]);
      if (rows * (*shape)[1] <= std::min(kTallestWideRung, support.limits.elements))
        (*shape)[0] = rows;
    }
    rung.shape = *shape;
    rung.layout = stretchable(rung.layout, op, support);
    if (rung.layout == Layout::transposed && shape->size() < 2) rung.layout = Layout::contiguous;
    if (definition.reduces() && rung.featured == Featured::output) continue;
    if (definition.reduces() || rung.layout == Layout::contiguous) rung.featured = Featured::all;
    if (seen.insert(rung).second) rungs.push_back(rung);
  }
  return rungs;
}

Shape affordable(Shape shape, Op op, const Limits& limits) {
  const OpDefinition& definition = definition_of(op);
  if (definition.stretches_freely()) return shape;
  const int64_t size = element_count(shape, limits::kStretchedElements);
  const std::optional<int64_t> axis = definition.principal().axis(definition.group);
  if (size <= kLongestGroup * (axis ? shape[*axis] : 1)) return shape;
  if (axis) shape[*axis] = 1;
  const Limits shorter = limits & Limits{.elements = axis ? kCoreElements : kLongestGroup};
  shape = fitted(shape, shorter, definition.least_rank()).value_or(shape);
  if (axis) shape[*axis] = size * shape[*axis] / element_count(shape, limits::kStretchedElements);
  return fitted(shape, limits, definition.least_rank()).value_or(shape);
}

Shape core_of(const Shape& full, Op op) {
  const int64_t size = element_count(full, limits::kStretchedElements);
  const int64_t budget = definition_of(op).sums() ? std::clamp(size / kMostRepeatsOfASum,
                                                               kCoreElements, kLongestCoreOfASum)
                                                  : kCoreElements;
  Shape core = full;
  if (!definition_of(op).stretches_freely()) {
    if (const auto axis = definition_of(op).principal().axis(definition_of(op).group)) {
      const int64_t groups = std::max(kCoreElements * full[*axis] / size, kShortestPeriod);
      core[*axis] = std::min(full[*axis], prime_at_most(groups));
    }
    return core;
  }
  // The last axis keeps the longest period, so that comparing goes in long runs.
  while (element_count(core, limits::kStretchedElements) > budget) {
    const auto outer = std::max_element(core.begin(), core.end() - 1);
    int64_t& extent = outer != core.end() - 1 && *outer > kShortestPeriod ? *outer : core.back();
    if (extent <= kShortestPeriod) break;
    const int64_t others = element_count(core, limits::kStretchedElements) / extent;
    extent = prime_at_most(std::clamp(budget / others, kShortestPeriod, extent - 1));
  }
  return core;
}

}  // namespace tilecheck::properties
