#include <algorithm>
#include <bit>

#include "properties/generators/op_generator.h"
#include "properties/generators/views.h"

namespace tilecheck::properties::steps {

using namespace reference;

namespace {

// One case in so many has more levels than a table in fast memory, or an index of 16 bits, holds.
constexpr int64_t kCasesPerLongTable = 32;
// A sound kernel may compare each element with each level, so their product stays under this.
constexpr int64_t kMostComparisons = int64_t{1} << 30;
constexpr int64_t kPastByteIndices = 257;
constexpr int64_t kMostLevelsOfARung = 4200;

int64_t draw_long_table(Draw& draw) {
  const int64_t power = int64_t{1} << draw.pick({11, 11, 12, 12, 13, 13, 14, 16});
  return power + (draw.one_in(2) ? draw.between(-1, 1) : draw.between(2, power / 4));
}

int64_t draw_usual_level_count(Draw& draw) {
  switch (draw.weighted({1, 5, 4, 2})) {
    case 0:
      return 0;
    case 1:
      return draw.between(1, 18);
    case 2: {
      const int64_t power = int64_t{1} << draw.between(4, 8);
      return power + draw.between(-1, 1);
    }
    default:
      return draw.between(19, 1500);
  }
}

int64_t draw_level_count(Builder& b, int64_t elements) {
  Draw& draw = b.draw();
  const Plan& plan = b.plan();
  const int64_t most = kMostComparisons / std::max<int64_t>(elements, 1);
  if (!plan.stretched.empty() && most >= kPastByteIndices && b.cycle(std::vector{false, true}))
    return draw.between(kPastByteIndices, std::min(most, kMostLevelsOfARung));
  if (plan.directed || plan.sized) return draw.between(2, 6);
  const bool is_long = !plan.chained && draw.one_in(kCasesPerLongTable);
  return std::min(is_long ? draw_long_table(draw) : draw_usual_level_count(draw), most);
}

Array draw_levels(Draw& draw, Encoding encoding, int64_t count) {
  const ValueSource source(encoding, encoding);
  const size_t kind = draw.weighted({3, 3, 1});
  std::vector<Bits> codes;
  while (std::ssize(codes) < count) {
    Bits code = kind == 0 ? source.hard(draw.bulk()) : source.ordinary(draw.bulk());
    if (kind == 2) {  // Evenly spaced, which kernels may bin by arithmetic.
      const Real level =
          Real::of(std::ssize(codes) - count / 2) * Real::power_of_two(encoding.scale - 2);
      code = to_float(encoding.format().has_sign ? level : abs(level), encoding,
                      Overflow::saturate_all)
                 .bits;
    }
    if (!encoding.format().is_nan(code)) codes.push_back(code);
  }
  std::ranges::stable_sort(codes, {}, [&](Bits code) { return ordinal(code, encoding.type); });
  return Array::vector_of(encoding, codes);
}

/// Puts a third of the data on a level, its negative, or a neighbouring code.
void move_onto_levels(Array& x, const Array& levels, Prng& prng) {
  const Format& format = x.encoding.format();
  const std::array<Bits, 6> changes{0, 0, 0, 1, ~Bits{0}, format.sign_bit()};
  for (int64_t i = prng.below(3), size = levels.size() > 0 ? x.size() : 0; i < size; i += 3) {
    // The bins at the ends, and beside a power of two, are where an index goes wrong.
    const int64_t last = levels.size() - 1;
    const std::array<int64_t, 4> picks{
        prng.below(last + 1), prng.below(last + 1), prng.below(2) * last,
        std::min(last,
                 (int64_t{1} << prng.below(1 + std::bit_width(static_cast<uint64_t>(last)))) - 1)};
    const Bits level = levels.get(picks[prng.below(4)]);
    x.set(i, (level + changes[prng.below(changes.size())]) & format.mask());
  }
}

Array draw_counts_so_far(Builder& b, Type type, int64_t bins, int64_t elements) {
  Prng& prng = b.draw().bulk();
  Array counts = ValueSource({type}, {Type::f32})
                     .array({bins}, b.draw().pick({Texture::ordinary, Texture::hard}), prng);
  const bool must_fit = !is_float(type) && !(b.plan().may_be_refused && b.draw().one_in(4));
  const Bits most = format_of(type).mask();
  for (int64_t i = 0; must_fit && i < bins; ++i)
    counts.set(i, std::min(counts.get(i), most - std::min<Bits>(most, elements)));
  return counts;
}

Step draw_histogram(const Cell& cell, Builder& b) {
  Draw& draw = b.draw();
  const Encoding encoding = b.encoding(cell.types[0]);
  const bool absolute = b.uses("absolute");
  const bool accumulate = b.uses("accumulate");
  const Shape shape = b.shape();
  const int64_t elements = element_count(b.full_shape(), limits::kStretchedElements);
  int64_t level_count = draw_level_count(b, elements);
  if (const auto& axes = b.plan().support.limits.axes; axes.contains("levels"))
    level_count = axes.at("levels").fitted(level_count);
  const Array levels = draw_levels(draw, encoding, level_count);

  Array x = b.values(encoding, shape, encoding);
  if (b.plan().texture != Texture::uniform) move_onto_levels(x, levels, draw.bulk());

  const int64_t bins = levels.size() + 1;
  Step step{cell.op};
  step.arguments["out"] =
      accumulate ? b.output("out", draw_counts_so_far(b, cell.types[1], bins, elements))
                 : b.output("out", {cell.types[1]}, {bins});
  step.arguments["x"] = b.input("x", x);
  // Broadcasting or overlap would undo the order of the levels.
  const Layout layout = b.plan().layout;
  const bool any_view =
      layout >= Layout::padded && layout <= Layout::concatenated && !b.plan().chained;
  step.arguments["levels"] =
      any_view ? b.input("levels", levels) : add_tensor(b.result(), "levels", levels);
  if (absolute) step.arguments["absolute"] = true;
  if (accumulate) step.arguments["accumulate"] = true;
  return step;
}

}  // namespace

Generators generate_histogram() {
  return {{"histogram", draw_histogram,
           [](const Cell& cell) { return is_arithmetic(cell.types[0]) ? 10 : 3; }}};
}

}  // namespace tilecheck::properties::steps
