#include "properties/campaign/coverage.h"

#include <algorithm>
#include <set>

#include "properties/laws/observation.h"
#include "reference/oracle/evaluator.h"
#include "reference/signatures/features.h"

namespace tilecheck::properties {

using namespace reference;

namespace {

constexpr int64_t kSampledElements = 24;

uint32_t bit(ValueClass value_class) { return 1U << static_cast<int>(value_class); }

ValueClass input_class(const Real& value, Encoding encoding) {
  if (value.is_nan()) return ValueClass::nan;
  if (value.is_infinite()) return ValueClass::infinite;
  if (value.is_zero()) return ValueClass::zero;
  const bool tiny = is_float(encoding.type) && is_subnormal(value, encoding);
  return tiny ? ValueClass::subnormal : ValueClass::normal;
}

uint32_t result_classes(const Real& result, Encoding out) {
  if (!result.is_finite() || result.is_zero()) return bit(ValueClass::exact);
  const bool floating = is_float(out.type);
  const Stored stored = floating ? to_float(result, out) : to_integer(result, out.type);
  if (stored.loss != Stored::Loss::none) return bit(ValueClass::overflow);
  const int quantum =
      floating ? quantum_of(out.format(), result.binade() - out.scale) + out.scale : 0;
  const int lowest = result.exponent + result.significand.trailing_zeros();
  if (lowest >= quantum) return bit(ValueClass::exact);
  return bit(ValueClass::inexact) | (lowest == quantum - 1 ? bit(ValueClass::tie) : 0) |
         (input_class(result, out) == ValueClass::subnormal ? bit(ValueClass::underflow) : 0);
}

template <typename Visit>
void sample(int64_t size, int64_t most, Visit visit) {
  for (int64_t k = 0, count = std::min(size, most); k < count; ++k) visit(k * size / count);
}

std::optional<Layout> layout_of(const Transform& transform) {
  switch (transform.kind) {
    case Transform::Kind::slice:
      return transform.step > 1 ? Layout::strided : Layout::padded;
    case Transform::Kind::index:
      return Layout::padded;
    case Transform::Kind::permute:
      return Layout::transposed;
    case Transform::Kind::reverse:
      return Layout::reversed;
    case Transform::Kind::concatenate:
      return Layout::concatenated;
    case Transform::Kind::broadcast:
      return Layout::broadcast;
    case Transform::Kind::reshape:
    case Transform::Kind::flatten:
      break;
  }
  return std::nullopt;
}

}  // namespace

std::string form_of(const Call& call) {
  const Step& step = call.step;
  std::string form;
  const auto add_if = [&](bool applies, std::string_view word) {
    if (applies) form.append(form.empty() ? "" : ", ").append(word);
  };
  const std::vector<const Parameter*> variations = variations_of(step.op);
  bool has_forms = false;
  for (const Parameter* p : variations) {
    if (p->role != Role::choice || p->name == kOverflowName) continue;
    has_forms = true;
    add_if(step.choice(p->name) != p->choices.front(), step.choice(p->name));
  }
  for (const Parameter* p : variations)
    add_if(p->role == Role::scalar && p->optional && step.has(p->name), p->name);
  add_if(has_tensor_scalar(step), "tensor scalar");
  for (const Parameter* p : variations)
    add_if(p->role == Role::flag && step.flag(p->name), p->name);
  // Where an op has forms of its own, the modes would multiply a list that is long already.
  add_if(call.behaviour.overflow != Overflow::ieee && !has_forms,
         kOverflowNames[static_cast<size_t>(call.behaviour.overflow)]);
  return form.empty() ? "plain" : form;
}

Layout layout_of(const Step& step, const Case& within, std::span<const std::string> copied) {
  const OpDefinition& definition = definition_of(step.op);
  const std::string_view result = definition.results.front();
  const View& written = step.view(result);
  const Shape shape = Placement::of(written, within.tensors).shape;
  const auto is_copied = [&](std::string_view name) {
    return std::ranges::count(copied, name) > 0;
  };
  std::set<Layout> kinds;
  for (const Parameter& parameter : definition.parameters) {
    if (!step.is_tensor(parameter.name)) continue;
    const View& view = step.view(parameter.name);
    const bool in_place = !is_copied(parameter.name);
    if (!parameter.is_written() && view.tensor == written.tensor && in_place && !is_copied(result))
      return Layout::overlapping;
    if (parameter.role == Role::scalar) continue;
    const Placement own = Placement::of(view, within.tensors);
    if (parameter.can_stretch && own.size() == 0) return Layout::empty;
    if (!in_place) continue;
    if (parameter.role == Role::element && own.size() != element_count(shape) &&
        !parameter.is_single(cell_of(step, within.tensors)))
      kinds.insert(Layout::broadcast);
    if (own.is_contiguous()) {
      if (own.size() < within.tensors[own.tensor].array.size()) kinds.insert(Layout::padded);
      continue;
    }
    for (const Transform& transform : view.transforms) {
      if (const auto kind = layout_of(transform)) kinds.insert(*kind);
    }
  }
  if (kinds.size() > 1) return Layout::chained;
  return kinds.empty() ? Layout::contiguous : *kinds.begin();
}

void record_coverage(const Call& call, const Case& within, Coverage& coverage,
                     std::span<const std::string> copied) {
  const OpDefinition& definition = definition_of(call.step.op);
  uint32_t& seen = coverage[{form_of(call), layout_of(call.step, within, copied)}];
  for (const auto& [name, array] : call.inputs) {
    // Conditions and earlier counts are not the values that an op is about.
    const Parameter& parameter = definition.parameter(name);
    if (parameter.type != nullptr || !parameter.read_if.empty()) continue;
    sample(array.size(), kSampledElements, [&seen, &input = array](int64_t i) {
      seen |= bit(input_class(input.value(i), input.encoding));
    });
  }
  if (definition.counts()) return;
  Evaluator evaluator(call);
  // One element of a reduction costs as much as a whole row.
  sample(call.written().size(), definition.reduces() ? 1 : kSampledElements, [&](int64_t i) {
    if (const auto exact = evaluator.expected(i).exact) seen |= result_classes(*exact, call.out());
  });
}

// Those first in the alphabet are kept, so that the order of adding makes no difference.
void add_reasons(Reasons& reasons, const Reasons& more) {
  constexpr size_t kMostReasons = 12;
  for (const auto& [reason, count] : more) reasons[reason] += count;
  while (reasons.size() > kMostReasons + reasons.count("")) {
    const int64_t count = reasons.extract(std::prev(reasons.end())).mapped();
    reasons[""] += count;
  }
}

Tally& Tally::operator+=(const Tally& other) {
  cases += other.cases;
  failed += other.failed;
  unsupported += other.unsupported;
  elements += other.elements;
  largest = std::max(largest, other.largest);
  rows = std::max(rows, other.rows);
  add_reasons(declined, other.declined);
  add_reasons(skipped, other.skipped);
  for (const auto& [key, classes] : other.coverage) coverage[key] |= classes;
  return *this;
}

}  // namespace tilecheck::properties
