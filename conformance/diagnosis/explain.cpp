#include "conformance/diagnosis/explain.h"

#include <fmt/format.h>

#include "conformance/diagnosis/sentence.h"
#include "properties/laws/compare.h"
#include "reference/numbers/number_text.h"
#include "reference/oracle/evaluator.h"

namespace tilecheck::conformance {

using namespace reference;
using namespace properties;

namespace {

Shown code_row(std::string name, Bits bits, Encoding encoding) {
  return {std::move(name), bits_text(bits, encoding.type), number_text(decode(bits, encoding))};
}

void add_neighbours(const Real& exact, Encoding out, std::vector<Shown>& rows) {
  rows.push_back({"exact", "", number_text(exact)});
  if (!exact.is_finite()) return;
  const auto toward = [&](Rounding direction) {
    return (is_float(out.type) ? to_float(exact, out, Overflow::ieee, direction)
                               : to_integer(exact, out.type, direction))
        .bits;
  };
  rows.push_back(code_row("neighbour below", toward(Rounding::down), out));
  rows.push_back(code_row("neighbour above", toward(Rounding::up), out));
  const Real below = decode(toward(Rounding::down), out);
  const Real gap = decode(toward(Rounding::up), out) - below;
  const auto position = [&](const Real& value) { return (value - below) / gap; };
  if (!position(exact).is_finite() || position(exact).is_zero()) return;
  const auto [low, high] = bounds_of(exact);
  rows.push_back({"way between them", "",
                  exact.inexact ? certain_digits(position(low), position(high))
                                : number_text(nearest(position(exact), Type::f64))});
}

std::string rows_text(const std::vector<Shown>& rows) {
  std::string text;
  for (const Shown& row : rows)
    text += fmt::format("  {:<26} {:<10}  {}\n", row.name, row.bits, row.value);
  return text;
}

JsonValue rows_json(const std::vector<Shown>& rows) {
  return JsonValue::list_of(rows, [](const Shown& row) {
    const JsonValue bits = row.bits.empty() ? JsonValue() : row.bits;
    return JsonValue::object({{"name", row.name}, {"bits", bits}, {"value", row.value}});
  });
}

}  // namespace

Explanation explain(const Call& call, int64_t index, const Contract& contract) {
  if (index < 0 || index >= call.written().size()) {
    throw InputError("--index",
                     fmt::format("an element of the last op's {}", call.written().size()),
                     std::to_string(index));
  }
  const Cell cell = call.cell();
  Explanation result{
      fmt::format("{}, element {} of {}", cell.text(), index, shape_text(call.written().shape)),
      inputs_at(call, index)};
  if (const auto exact = Evaluator(call).expected(index).exact)
    add_neighbours(*exact, call.out(), result.inputs);

  for (const Model& model : contract.terms_for(call).models) {
    Trace trace;
    const Bits bits = Evaluator(call, model, &trace).at(index);
    Explanation::Variant& variant = result.variants.emplace_back();
    variant.model = model == Model{} ? "exact" : sentence_of(model, cell);
    for (const TraceEntry& entry : trace)
      variant.steps.push_back({entry.label, "", number_text(entry.value)});
    variant.steps.push_back(
        code_row(fmt::format("stored as {}", name_of(call.out().type)), bits, call.out()));
  }
  return result;
}

std::string Explanation::text() const {
  std::string result = title + "\n" + rows_text(inputs);
  for (const Variant& variant : variants)
    result += variant.model + ":\n" + rows_text(variant.steps);
  return result;
}

JsonValue Explanation::json() const {
  const auto variant_json = [](const Variant& variant) {
    return JsonValue::object({{"model", variant.model}, {"steps", rows_json(variant.steps)}});
  };
  return JsonValue::object({{"title", title},
                            {"inputs", rows_json(inputs)},
                            {"variants", JsonValue::list_of(variants, variant_json)}});
}

}  // namespace tilecheck::conformance
