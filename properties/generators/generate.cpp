#include "properties/generators/generate.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "properties/generators/machine.h"
#include "properties/generators/ops/steps.h"
#include "properties/generators/programs.h"
#include "properties/generators/shapes.h"
#include "reference/errors.h"
#include "reference/op.h"

namespace tilecheck::properties {
namespace {

constexpr auto kKindNames =
    std::to_array<std::string_view>({"single", "large", "program", "invalid"});

// Visits go round these, so that each form meets each layout before any repeats.
constexpr std::array kLayouts{Layout::contiguous,   Layout::padded,     Layout::strided,
                              Layout::contiguous,   Layout::transposed, Layout::overlapping,
                              Layout::reversed,     Layout::contiguous, Layout::broadcast,
                              Layout::concatenated, Layout::padded,     Layout::chained,
                              Layout::empty};

// Every cell has one early contiguous case whose length does not fit 16 bits.
constexpr uint64_t kLongVisit = 7;
constexpr int64_t kPastShortLengths = 65536;

Plan plan_single(const Recipe& recipe, Draw& draw) {
  Plan plan{Features(recipe.scope), recipe.visit / kLayouts.size() + recipe.visit % kLayouts.size(),
            kLayouts[recipe.visit % kLayouts.size()]};
  const Type source = recipe.cell.types.front();
  if (recipe.visit == 0) {  // Values first: most faults need no particular layout.
    const bool every_code = recipe.cell.op == Op::cast && format_of(source).bits <= 16;
    plan.directed = plan.first_visit = true;
    plan.texture = every_code ? Texture::codes : Texture::hard;
    plan.count = (every_code ? int64_t{1} << std::max(format_of(source).bits, 8) : 8192) + 27;
    return plan;
  }
  const bool dense = plan.layout == Layout::contiguous || plan.layout == Layout::padded;
  const bool large = recipe.kind == Recipe::Kind::large && plan.layout != Layout::empty &&
                     (dense || draw.one_in(5));
  const Op op = recipe.cell.op;
  plan.count = large ? draw_large_count(draw) : draw_small_count(draw);
  // Arithmetic costs several times what a conversion does, so its longest cases are rarer.
  if (large && op != Op::cast && plan.count > kPastShortLengths && draw.one_in(2))
    plan.count = draw_large_count(draw) / 4;
  plan.texture = static_cast<Texture>(
      draw.weighted({large ? 4U : 10U, large ? 6U : 3U, 3, 2, op == Op::histogram ? 4U : 1U}));
  if (recipe.visit == kLongVisit) {
    plan.count = kPastShortLengths + draw.between(1, 5000);
    plan.texture = Texture::sparse;
  }
  if (recipe.cell.op == Op::histogram &&
      recipe.visit % 512 == (is_arithmetic(source) ? 100 : 300)) {
    plan = {.features = plan.features, .turn = plan.turn, .directed = true, .long_fill = true};
  }
  return plan;
}

Plan plan_program(Draw& draw, bool invalid) {
  // Fusion needs plain operands, and a trap far from index 0 needs mostly ordinary values.
  return {
      .features = Features::all(),
      .layout = draw.one_in(2) ? Layout::contiguous : draw.pick(kLayouts),
      .texture = static_cast<Texture>(draw.weighted({3, 4, 2})),
      .count = !invalid && draw.one_in(16) ? draw_large_count(draw) / 4 : draw_small_count(draw),
      .may_be_refused = true,
      .chained = true};
}

Case single_step(const Cell& cell, const Plan& plan, Draw& draw) {
  Builder builder(draw, plan);
  Step step = draw_step(cell, builder);
  builder.result().program = {std::move(step)};
  return std::move(builder.result());
}

/// Sets values whose result the tolerance changes: it turns a scalar of 1 + 2^-12 into 1, and then
/// y cancels x; or it turns one of 2^-26 into 0.
void show_tolerance(Case& sample) {
  Step& step = sample.program.front();
  step.arguments["tolerance"] = Constant::of(2);
  if (step.has("b")) step.arguments["b"] = Constant::parse("0x1.001p0");
  for (Tensor& tensor : sample.tensors) {
    const Real value = tensor.name == "scalar" ? Real::power_of_two(-26)
                                               : Real::of(tensor.name == "x"   ? -1
                                                          : tensor.name == "y" ? 1
                                                                               : 256);
    const Encoding encoding = tensor.array.encoding;
    tensor.array.fill(is_float(encoding.type) ? to_float(value, encoding).bits
                                              : wrap(value, encoding.type));
  }
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (size_t start = 0, end = 0; end != std::string_view::npos; start = end + 1) {
    end = text.find(separator, start);
    parts.push_back(text.substr(start, end - start));
  }
  return parts;
}

std::vector<Op> ops_in(uint64_t mask) {
  std::vector<Op> ops = all_ops();
  std::erase_if(ops, [&](Op op) {
    return !computes_elements(op) || (mask >> static_cast<int>(op) & 1) == 0;
  });
  return ops;
}

}  // namespace

std::string Recipe::text() const {
  return fmt::format("g{}:{}:{}:{:x}:{:x}:{:x}", kGeneratorVersion, cell.text(','),
                     kKindNames[static_cast<size_t>(kind)], scope, visit, seed);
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
                number(parts[3]),
                number(parts[4]),
                number(parts[5])};
  std::transform(names.begin() + 1, names.end(), std::back_inserter(recipe.cell.types), parse_type);
  if (std::ranges::count(cells_of(recipe.cell.op), recipe.cell) == 0) {
    throw InputError(place, "an op and types that go together", recipe.cell.text());
  }
  if (!recipe.is_one_op() && ops_in(recipe.scope).empty())
    throw InputError(place, "some ops", "none");
  return recipe;
}

Case generate(const Recipe& recipe, const Description& backend) {
  Draw draw(recipe.seed);
  Case result;
  if (recipe.is_one_op()) {
    result = single_step(recipe.cell, plan_single(recipe, draw), draw);
    if (recipe.visit == 0) return result;
  } else {
    const bool invalid = recipe.kind == Recipe::Kind::invalid;
    Builder builder(draw, plan_program(draw, invalid));
    draw_program(recipe.cell, ops_in(recipe.scope), builder);
    result = std::move(builder.result());
    if (invalid) damage(draw, result);
  }
  draw_machine(draw, backend, result);
  return result;
}

Case generate(const Cell& cell, const Plan& plan, uint64_t seed) {
  Draw draw(seed);
  return single_step(cell, plan, draw);
}

Case sample_case(const Cell& cell, std::optional<Feature> feature) {
  Case sample =
      generate(cell, {.texture = Texture::ordinary, .count = kPlainLength, .directed = true}, 1);
  Step& step = sample.program.front();
  auto& arguments = step.arguments;
  const bool integer = is_integer(cell.types.front());
  if (step.has("b")) arguments["b"] = Constant::of(2);
  if (step.has("epsilon")) arguments["epsilon"] = Constant::of(1);
  if (step.has("value")) arguments["value"] = Constant::of(1);
  if (!feature) return sample;

  switch (*feature) {
    case Feature::x_minus_ax_plus_by:
      arguments["form"] = std::string("x_minus_ax_plus_by");
      [[fallthrough]];
    case Feature::a:
      arguments["a"] = Constant::of(3);
      break;
    case Feature::subtract:
      arguments["form"] = std::string("subtract");
      break;
    case Feature::tensor_scalar:
      arguments[step.has("b") ? "b" : "epsilon"] = View{sample.tensors.size()};
      sample.tensors.push_back(
          {"scalar", Array::zeros({integer ? cell.types.front() : Type::f32}, {})});
      break;
    case Feature::tolerance:
      show_tolerance(sample);
      break;
    case Feature::overflow_nan:
    case Feature::overflow_saturate:
    case Feature::overflow_saturate_all:
      arguments["overflow"] =
          std::string(kFeatureNames[static_cast<size_t>(*feature)].substr(sizeof "overflow"));
      break;
    case Feature::scale:
      for (Tensor& tensor : sample.tensors)
        tensor.array.encoding.scale = is_scalable(tensor.array.type()) ? 1 : 0;
      break;
    case Feature::absolute:
      arguments["absolute"] = true;
      break;
    case Feature::accumulate:
      arguments["accumulate"] = true;
      sample.tensors[step.view("out").tensor].array.fill(0);
      break;
  }
  return sample;
}

}  // namespace tilecheck::properties
