#include "reference/oracle/arithmetic.h"

#include <fmt/format.h>

#include "reference/signatures/op.h"

namespace tilecheck::reference {
namespace {

bool reaches(Flush flush, Type type) {
  if (flush == Flush::none || !is_float(type) || !format_of(type).has_zero) return false;
  return flush == Flush::all || is_wide_float(type);
}

}  // namespace

bool is_subnormal(const Real& value, Encoding encoding) {
  return value.is_finite() && !value.is_zero() &&
         value.binade() - encoding.scale < encoding.format().min_exponent();
}

Arithmetic::Arithmetic(const Call& call, Model model, Trace* trace)
    : model_(std::move(model)),
      trace_(trace),
      output_type_(call.out().type),
      // An op without inputs has no operand type to round to.
      operand_type_(call.inputs.empty() ? Type::boolean
                                        : call.type_of(definition_of(call.step.op).operand)),
      flush_inputs_(model_.as<Flush>(kFlushInputs)),
      flush_results_(model_.as<Flush>(kFlushResults)),
      is_exact_(model_.is_exact()) {}

Real Arithmetic::scalar(const Policy& site, Real value, std::optional<Type> specified) {
  value = operand(at(site, operand(std::move(value), {Type::f32}), specified), {Type::f32});
  seen_by_all_ = seen_;
  return value;
}

void Arithmetic::append_to_trace(std::string_view label, Real value) {
  trace_->push_back({std::string(label), std::move(value)});
}

Real Arithmetic::flushed_input(Real value, Encoding encoding) const {
  const bool flushed = is_subnormal(value, encoding) && reaches(flush_inputs_, encoding.type);
  return flushed ? Real::zero(value.negative) : std::move(value);
}

bool Arithmetic::flushes(const Real& result, Encoding encoding) const {
  if (!reaches(flush_results_, encoding.type) || !is_subnormal(result, encoding)) return false;
  if (does(kTiny["before_rounding"])) return true;
  // After rounding is IEEE 754's sense: to full precision, as if exponents had no lower end.
  const Format& format = encoding.format();
  const int binade =
      does(kTiny["when_stored"]) ? format.min_exponent() + encoding.scale : result.binade();
  return is_subnormal(
      round_to_multiple(result, binade - format.fraction_bits, model_.as<Rounding>(kRounding)),
      encoding);
}

Route Arithmetic::route_at(const Policy& site) const {
  const Route route = route_of(precision_at(site), output_type_, operand_type_);
  return route.last && is_float(*route.last) ? route : Route{};
}

Real Arithmetic::round_through(Route route, Real value, std::string_view label) {
  for (const std::optional<Type> type : {route.first, route.last}) {
    if (!type) continue;
    value = flushes(value, {*type}) ? Real::zero(value.negative) : nearest(value, *type);
    if (trace_ != nullptr) note(fmt::format("{} rounded to {}", label, name_of(*type)), value);
  }
  return value;
}

Real Arithmetic::round_at(const Policy& site, Real value, std::optional<Type> specified) {
  const bool departs = precision_at(site) != Precision::specified;
  if (!departs && !specified) return value;
  return round_through(departs ? route_at(site) : Route{.last = specified}, std::move(value),
                       site.label.empty() ? site.subject : site.label);
}

}  // namespace tilecheck::reference
