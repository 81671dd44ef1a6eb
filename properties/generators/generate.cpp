#include "properties/generators/generate.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>

#include "properties/generators/ladder.h"
#include "properties/generators/machine.h"
#include "properties/generators/op_generator.h"
#include "properties/generators/programs.h"
#include "properties/generators/shapes.h"
#include "properties/support/fitting.h"
#include "reference/errors.h"
#include "reference/programs/stretch.h"
#include "reference/signatures/axes.h"
#include "reference/signatures/op.h"

namespace tilecheck::properties {

using namespace reference;

namespace {

constexpr auto kKindNames =
    std::to_array<std::string_view>({"single", "large", "sized", "program", "invalid"});

// Visits go round these, so that each form meets each layout before any repeats.
constexpr std::array kLayouts{Layout::contiguous,   Layout::padded,     Layout::strided,
                              Layout::contiguous,   Layout::transposed, Layout::overlapping,
                              Layout::reversed,     Layout::contiguous, Layout::broadcast,
                              Layout::concatenated, Layout::padded,     Layout::chained,
                              Layout::empty};

// Every cell has one early contiguous case whose length does not fit 16 bits.
constexpr uint64_t kLongVisit = 7;
constexpr int64_t kPastShortLengths = 65536;

// At this place among the layouts, a cell's visits go through every length of tail that a vector
// of up to 64 elements can leave, from the longest. An odd step does so for narrower ones first.
constexpr uint64_t kTailPlace = 3;
constexpr int64_t kWidestVector = 64;
constexpr int64_t kTailStep = 27;
static_assert(kLayouts[kTailPlace] == Layout::contiguous);

// One case in so many has a shape that models have, so that each cell meets them in every form.
constexpr int64_t kSmallCasesPerModelShape = 12;
constexpr int64_t kLargeCasesPerModelShape = 4;

// Learned limits may be narrower than the truth, so one visit in this many ignores them.
constexpr uint64_t kVisitsPerDoubt = 8;

// Past these sizes a case is stretched from a core.
constexpr int64_t kLargestPlainRung = 8200;
constexpr int64_t kLargestPlainCase = 1 << 19;

// An op that counts gets one long run of a single value in so many visits, at one of these.
constexpr uint64_t kVisitsPerLongFill = 512;
constexpr uint64_t kEarlyLongFill = 100;
constexpr uint64_t kLateLongFill = 300;

// A first visit has this many values, or every code, and then a ragged end.
constexpr int64_t kFirstValues = 8192;
constexpr int64_t kRaggedEnd = 27;

void set_shape(Plan& plan, const Shape& wanted, Op op, int64_t largest_plain) {
  const Shape shape = affordable(with_rank_of(op, wanted), op, plan.support.limits);
  plan.shape = shape;
  if (element_count(shape, limits::kStretchedElements) <= largest_plain) return;
  plan.shape = core_of(shape, op);
  if (plan.shape == shape) return;
  plan.stretched = shape;
  plan.layout = stretchable(plan.layout, op, plan.support);
}

Plan plan_rung(const Recipe& recipe, const CellSupport& support, Draw& draw) {
  const std::vector<Rung> ladder = ladder_of(recipe.cell.op, support);
  const Rung rung = ladder.empty() ? Rung{} : ladder[recipe.visit % ladder.size()];
  Plan plan{.support = support,
            .turn = rung.is_huge() ? 0 : static_cast<uint64_t>(draw.between(0, 999)),
            .layout = rung.layout,
            .texture = Texture::sparse,
            .directed = rung.layout == Layout::contiguous,
            .sized = true,
            .featured = rung.featured};
  set_shape(plan, rung.shape, recipe.cell.op, kLargestPlainRung);
  return plan;
}

/// A shape that free drawing would seldom give, if this visit is to have one.
std::optional<Shape> telling_shape(const Recipe& recipe, const Plan& plan, Draw& draw) {
  const Limits& limits = plan.support.limits;
  const OpDefinition& op = definition_of(recipe.cell.op);
  if (recipe.visit % kLayouts.size() == kTailPlace && op.least_rank() <= 1 && limits.axes.empty()) {
    const auto round = static_cast<int64_t>(recipe.visit / kLayouts.size() % kWidestVector);
    const int64_t tail = (kWidestVector - 1 + round * kTailStep) % kWidestVector;
    const int64_t length = plan.count / kWidestVector * kWidestVector + tail;
    return fitted({length > 0 ? length : kWidestVector}, limits, op.least_rank());
  }
  const bool large = recipe.kind == Recipe::Kind::large;
  if (plan.layout == Layout::empty || recipe.visit == kLongVisit ||
      !draw.one_in(large ? kLargeCasesPerModelShape : kSmallCasesPerModelShape))
    return std::nullopt;
  return fitted(large ? draw_model_shape(draw) : draw_few_model_rows(draw), limits,
                op.least_rank());
}

Plan plan_single(const Recipe& recipe, const CellSupport& support, Draw& draw) {
  if (recipe.kind == Recipe::Kind::sized) return plan_rung(recipe, support, draw);
  Plan plan{support, recipe.visit / kLayouts.size() + recipe.visit % kLayouts.size(),
            kLayouts[recipe.visit % kLayouts.size()]};
  if (recipe.visit % kVisitsPerDoubt == kVisitsPerDoubt - 2) plan.support.limits = support.declared;
  const Type source = recipe.cell.types.front();
  const OpDefinition& op = definition_of(recipe.cell.op);
  if (recipe.visit == 0) {  // Values first: most faults need no particular layout.
    const bool every_code = op.converts && format_of(source).bits <= 16;
    plan.directed = plan.first_visit = true;
    plan.texture = every_code ? Texture::codes : Texture::hard;
    plan.count = (every_code ? int64_t{1} << std::max(format_of(source).bits, 8) : kFirstValues) +
                 kRaggedEnd;
    return plan;
  }
  const bool dense = plan.layout == Layout::contiguous || plan.layout == Layout::padded;
  const bool large = recipe.kind == Recipe::Kind::large && plan.layout != Layout::empty &&
                     (dense || draw.one_in(5));
  plan.count = large ? draw_large_count(draw) : draw_small_count(draw);
  // Arithmetic costs several times what a conversion does, so its longest cases are rarer.
  if (large && !op.converts && plan.count > kPastShortLengths && draw.one_in(2))
    plan.count = draw_large_count(draw) / 4;
  plan.texture = static_cast<Texture>(
      draw.weighted({large ? 4U : 10U, large ? 6U : 3U, 3, 2, op.counts() ? 4U : 1U}));
  if (recipe.visit == kLongVisit) {
    plan.count = kPastShortLengths + draw.between(1, 5000);
    plan.texture = Texture::sparse;
  }
  plan.shape = telling_shape(recipe, plan, draw);
  if (op.counts() && recipe.visit % kVisitsPerLongFill ==
                         (is_arithmetic(source) ? kEarlyLongFill : kLateLongFill)) {
    plan.layout = Layout::contiguous;
    plan.directed = plan.long_fill = true;
  }
  return plan;
}

Plan plan_program(Draw& draw, bool invalid) {
  static const CellSupport everything{Features(feature_names().begin(), feature_names().end())};
  // Fusion needs plain operands, and a trap far from index 0 needs mostly ordinary values.
  return {
      .support = everything,
      .layout = draw.one_in(2) ? Layout::contiguous : draw.pick(kLayouts),
      .texture = static_cast<Texture>(draw.weighted({3, 4, 2})),
      .count = !invalid && draw.one_in(16) ? draw_large_count(draw) / 4 : draw_small_count(draw),
      .may_be_refused = true,
      .chained = true};
}

/// Gives each axis that lines up with one of the principal operand's its full length.
void stretch(Case& single, const Shape& full) {
  const Step& step = single.program.front();
  const std::string_view principal = definition_of(step.op).principal().name;
  for (const Dimension& dimension : dimensions_of(step, single.tensors)) {
    const auto own = std::ranges::find(
        dimension.axes, principal, [](const auto& axis) -> std::string_view { return axis.first; });
    if (own == dimension.axes.end()) continue;
    for (const auto& [name, axis] : dimension.axes) {
      const View& view = step.view(name);
      Tensor& tensor = single.tensors[view.tensor];
      tensor.stretched = tensor.full_shape();
      tensor.stretched[tensor_axis(view, axis)] = full[own->second];
    }
  }
}

bool takes_overlap(const Description& backend, Op op) {
  const auto kernel = backend.kernels.find(op);
  return kernel == backend.kernels.end() ||
         std::ranges::count(kernel->second.undeclared, std::string_view("overlap")) == 0;
}

Case single_step(const Cell& cell, Plan plan, Draw& draw, const Description* backend = nullptr) {
  if (plan.long_fill) {
    plan.texture = Texture::uniform;
    plan.shape = fitted({kLargeElements + 3}, plan.support.limits, 0);
  }
  if (plan.stretched.empty()) {
    const int64_t least_rank = definition_of(cell.op).least_rank();
    set_shape(plan, plan.shape ? *plan.shape : draw_shape(draw, plan, least_rank), cell.op,
              plan.long_fill ? 2 * kLargeElements : kLargestPlainCase);
  }
  // A large input is never copied to keep it apart from the output.
  if (!plan.stretched.empty() && plan.layout == Layout::overlapping && backend != nullptr &&
      !takes_overlap(*backend, cell.op))
    plan.layout = Layout::contiguous;
  Builder builder(draw, plan);
  Step step = draw_step(cell, builder);
  Case single = std::move(builder.result());
  single.program = {std::move(step)};
  if (!plan.stretched.empty()) stretch(single, plan.stretched);
  if (backend != nullptr) draw_machine(draw, *backend, single);
  const Limits& limits = plan.support.limits;
  if (limits == Limits{}) return single;
  fit(single, limits);
  if (limits.alignment > plan.support.declared.alignment)
    fence_to_keep_alignment(single, limits.alignment);
  if (plan.directed || is_within(single, limits)) return single;
  // Some views cannot be aligned, or have values that cannot all be repaired.
  plan.layout = Layout::contiguous;
  plan.directed = true;
  return single_step(cell, plan, draw, backend);
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (size_t start = 0, end = 0; end != std::string_view::npos; start = end + 1) {
    end = text.find(separator, start);
    parts.push_back(text.substr(start, end - start));
  }
  return parts;
}

}  // namespace

// Features are written as a mask over those of the cell, to keep seeds short.
std::string Recipe::text() const {
  uint64_t mask = 0;
  const std::vector<Feature> all = features_of(cell);
  for (size_t i = 0; i < all.size(); ++i) mask |= uint64_t{features.count(all[i].name)} << i;
  std::vector<std::string_view> names;
  for (const Op op : ops) names.push_back(name_of(op));
  return fmt::format(
      "g{}:{}:{}:{}:{:x}:{:x}", kGeneratorVersion, cell.text(','),
      kKindNames[static_cast<size_t>(kind)],
      is_one_op() ? fmt::format("{:x}", mask) : fmt::format("{}", fmt::join(names, ",")), visit,
      seed);
}

bool Recipe::looks_like(std::string_view text) {
  const size_t colon = text.find_first_not_of("0123456789", 1);
  return text.starts_with('g') && colon > 1 && colon != std::string_view::npos &&
         text[colon] == ':';
}

Recipe Recipe::parse(std::string_view text) {
  const std::string place = "seed " + quoted_excerpt(text);
  const std::vector<std::string_view> parts = split(text, ':');
  if (parts[0] != fmt::format("g{}", kGeneratorVersion)) {
    throw InputError(place,
                     fmt::format("generator version g{} (replay the saved case file instead)",
                                 kGeneratorVersion),
                     quoted_excerpt(parts[0]));
  }
  if (parts.size() != 6)
    throw InputError(place, "6 parts between colons", std::to_string(parts.size()));
  const auto number = [&](std::string_view part) {
    uint64_t value = 0;
    const auto [end, error] = std::from_chars(part.data(), part.data() + part.size(), value, 16);
    if (error != std::errc() || end != part.data() + part.size())
      throw InputError(place, "a hex number", quoted_excerpt(part));
    return value;
  };
  const std::vector<std::string_view> names = split(parts[1], ',');
  Recipe recipe{{parse_op(names[0])},
                static_cast<Kind>(find_name("kind of case", parts[2], kKindNames)),
                {},
                number(parts[4]),
                number(parts[5])};
  std::transform(names.begin() + 1, names.end(), std::back_inserter(recipe.cell.types), parse_type);
  if (std::ranges::count(cells_of(recipe.cell.op), recipe.cell) == 0) {
    throw InputError(place, "an op and types that go together", recipe.cell.text());
  }
  if (recipe.is_one_op()) {
    const std::vector<Feature> all = features_of(recipe.cell);
    for (size_t i = 0; i < all.size(); ++i) {
      if ((number(parts[3]) >> i & 1) != 0) recipe.features.insert(all[i].name);
    }
    return recipe;
  }
  for (const std::string_view name : split(parts[3], ',')) {
    if (!computes_elements(recipe.ops.emplace_back(parse_op(name))))
      throw InputError(place, "ops that compute elements", name);
  }
  return recipe;
}

Case generate(const Recipe& recipe, const Description& backend, const CellSupport& support) {
  Draw draw(recipe.seed);
  if (recipe.is_one_op()) {
    CellSupport own = support;
    own.features = recipe.features;
    const Plan plan = plan_single(recipe, own, draw);
    return single_step(recipe.cell, plan, draw, plan.first_visit ? nullptr : &backend);
  }
  const bool invalid = recipe.kind == Recipe::Kind::invalid;
  Builder builder(draw, plan_program(draw, invalid));
  draw_program(recipe.cell, recipe.ops, builder);
  Case result = std::move(builder.result());
  if (invalid) damage(draw, result);
  draw_machine(draw, backend, result);
  return result;
}

Case sized_case(const Cell& cell, const CellSupport& support, int64_t size) {
  Plan plan{.support = support, .texture = Texture::ordinary, .directed = true, .sized = true};
  set_shape(plan, fitted_length(cell.op, size, support.limits).value_or(Shape{}), cell.op,
            kLargestPlainRung);
  return generate(cell, plan, 1);
}

Case generate(const Cell& cell, const Plan& plan, uint64_t seed) {
  Draw draw(seed);
  return single_step(cell, plan, draw);
}

}  // namespace tilecheck::properties
