#include "reference/oracle/arithmetic.h"

#include <fmt/format.h>

#include "reference/numbers/number_text.h"
#include "reference/programs/refusal.h"
#include "reference/signatures/op.h"

namespace tilecheck::reference {
namespace {

bool reaches(Flush flush, const Format& format) {
  if (flush == Flush::none || format.family != Family::floating || !format.has_zero) return false;
  return flush == Flush::all || format.min_exponent() <= format_of(Type::f32).min_exponent();
}

bool is_subnormal(const Real& value, Encoding encoding) {
  return value.is_finite() && !value.is_zero() &&
         value.binade() - encoding.scale < encoding.format().min_exponent();
}

Real largest_of(Encoding encoding) { return decode(encoding.format().largest_code(), encoding); }

/// Moves a value that is outside a format's range a binade further out, so that no rounding brings
/// it back.
Real kept_out_of_range(const Real& value, Encoding encoding) {
  if (largest_of(encoding) < abs(value)) return value * Real::power_of_two(1);
  const bool below = !encoding.format().has_zero && is_subnormal(value, encoding);
  return below ? value * Real::power_of_two(-1) : value;
}

}  // namespace

Arithmetic::Arithmetic(const Call& call, const Model& model, Trace* trace)
    : call_(call),
      model_(model),
      trace_(trace),
      overflow_(model.overflow == Model::OverflowMode::requested
                    ? call.behaviour.overflow
                    : static_cast<Overflow>(static_cast<int>(model.overflow) - 1)),
      stochastic_(call.behaviour.stochastic && definition_of(call.step.op).can_be_stochastic &&
                  call.out.format().bits < 32),
      traps_(definition_of(call.step.op).can_trap &&
             (call.behaviour.trap_invalid || call.behaviour.trap_divide_by_zero ||
              call.behaviour.trap_overflow)),
      plain_(model == Model{} && !stochastic_ && !traps_ && trace == nullptr) {}

void Arithmetic::append_to_trace(std::string_view label, Real value) {
  trace_->push_back({std::string(label), std::move(value)});
}

Real Arithmetic::flushed_input(Real value, Encoding encoding) const {
  const bool flushed =
      reaches(model_.flush_inputs, encoding.format()) && is_subnormal(value, encoding);
  return flushed ? Real::zero(value.negative) : std::move(value);
}

bool Arithmetic::flushes(const Real& result, Encoding encoding) const {
  const Format& format = encoding.format();
  if (!reaches(model_.flush_results, format) || !is_subnormal(result, encoding)) return false;
  if (model_.tiny == Model::Tiny::before_rounding) return true;
  // After rounding is IEEE 754's sense: to full precision, as if exponents had no lower end.
  const int binade = model_.tiny == Model::Tiny::after_rounding
                         ? result.binade()
                         : format.min_exponent() + encoding.scale;
  return is_subnormal(round_to_multiple(result, binade - format.fraction_bits, model_.rounding),
                      encoding);
}

std::optional<Type> Arithmetic::type_of(Precision precision) const {
  const auto if_float = [](Type type) {
    return is_float(type) ? std::optional(type) : std::nullopt;
  };
  switch (precision) {
    case Precision::specified:
    case Precision::exact:
      break;
    case Precision::f64:
      return Type::f64;
    case Precision::f32:
    case Precision::f64_f32:
      return Type::f32;
    case Precision::f16:
    case Precision::f32_f16:
      return Type::f16;
    case Precision::bf16:
    case Precision::f32_bf16:
      return Type::bf16;
    case Precision::output:
      return if_float(call_.out.type);
    case Precision::operand:
    case Precision::f32_operand:
      if (call_.inputs.empty()) break;
      return if_float(call_.input(call_.step.has("y") ? "y" : "x").type());
  }
  return std::nullopt;
}

Real Arithmetic::round_to(const Real& value, Type type, std::string_view label) {
  Real rounded = flushes(value, {type}) ? Real::zero(value.negative) : nearest(value, type);
  if (trace_ != nullptr) note(fmt::format("{} rounded to {}", label, name_of(type)), rounded);
  return rounded;
}

Real Arithmetic::round_through(Real value, Precision precision, std::string_view label) {
  const std::optional<Type> last = type_of(precision);
  if (!last) return value;
  if (precision == Precision::f64_f32)
    return round_to(round_to(value, Type::f64, label), *last, label);
  if (precision == Precision::f32_f16 || precision == Precision::f32_bf16 ||
      precision == Precision::f32_operand) {
    return round_to(round_to(value, Type::f32, label), *last, label);
  }
  return round_to(value, *last, label);
}

Real Arithmetic::through_via(const Real& result) {
  Real value = round(result, model_.via, "result");
  if (model_.via_overflow == Model::ViaOverflow::saturate && value.is_infinite() &&
      result.is_finite()) {
    value = largest_of({type_of(model_.via).value()});
    value.negative = result.negative;
    note("saturated", value);
  }
  return value;
}

/// The model's own answer where the output type has no code for a value.
Stored Arithmetic::substitute(const Real& value, Stored stored) {
  const Format& format = call_.out.format();
  const bool lacks_nan = value.is_nan() && !format.has_nan();
  const bool below_range =
      !format.has_zero && !value.is_nan() && value < Real::power_of_two(format.min_exponent() + 1);
  switch (model_.no_such_value) {
    case Model::NoSuchValue::specified:
      break;
    case Model::NoSuchValue::negative_zero:
      if (lacks_nan) stored.bits = format.sign_bit();
      break;
    case Model::NoSuchValue::magnitude:
      if (!format.has_sign) stored = to_float(abs(value), call_.out, overflow_, model_.rounding);
      break;
    case Model::NoSuchValue::negative_unspecified:
      latitude_.anything |= !format.has_sign && value.negative && !value.is_nan();
      break;
    case Model::NoSuchValue::unspecified:
      latitude_.anything |= lacks_nan || below_range;
      break;
  }
  return stored;
}

// NOLINTBEGIN(performance-unnecessary-value-param): the header says why.
Bits Arithmetic::store_in_full(Real result, int64_t i) {
  note("result", result);
  Real value = through_via(result);
  if (model_.range_test == Model::RangeTest::before_rounding)
    value = kept_out_of_range(value, call_.out);
  if (model_.flush_results != Flush::none && flushes(value, call_.out)) {
    value = Real::zero(value.negative);
  }
  Stored stored = stochastic_ ? to_float(value, call_.out, overflow_, Rounding::stochastic,
                                         random_bits(call_.behaviour.seed, call_.execution, i))
                              : to_float(value, call_.out, overflow_, model_.rounding);
  if (model_.no_such_value != Model::NoSuchValue::specified) stored = substitute(value, stored);
  if (model_.zero_sign != Model::ZeroSign::specified && decode(stored.bits, call_.out).is_zero()) {
    if (model_.zero_sign == Model::ZeroSign::positive) stored.bits = 0;
    latitude_.either_zero = model_.zero_sign == Model::ZeroSign::any;
  }
  if (traps_) check_traps(result, stored.loss, i);
  // A result that the output type cannot hold may still be rounded in another direction.
  if (latitude_.is_settled)
    latitude_.is_settled = (decode(stored.bits, call_.out) - result).is_zero();
  return stored.bits;
}

Bits Arithmetic::store_as_integer_in_full(Real value, int64_t i) {
  note("result", value);
  const Real rounded = round(value, model_.via, "value");
  const bool truncate = model_.to_integer == Model::ToInteger::truncate;
  const Stored stored = to_integer(rounded, call_.out.type,
                                   truncate ? Rounding::toward_zero : Rounding::nearest_even);
  if (traps_) check_traps(value, stored.loss, i);
  if (stored.loss == Stored::Loss::none) return stored.bits;
  latitude_.anything =
      model_.out_of_range == Model::OutOfRange::unspecified ||
      (model_.out_of_range == Model::OutOfRange::nan_unspecified && value.is_nan());
  const bool wraps = model_.out_of_range == Model::OutOfRange::wrap && rounded.is_finite();
  return wraps ? wrap(rounded, call_.out.type) : stored.bits;
}
// NOLINTEND(performance-unnecessary-value-param)

void Arithmetic::check_traps(const Real& result, Stored::Loss loss, int64_t i) const {
  const auto raise_if = [&](bool enabled, std::string_view rule, std::string_view required) {
    if (!enabled) return;
    throw Refusal(rule, fmt::format("element {}", i), required, number_text(result), i);
  };
  const Behaviour& behaviour = call_.behaviour;
  if (result.is_infinite() && !saw_infinity_ && !saw_nan_) {
    raise_if(behaviour.trap_divide_by_zero, "trap.divide_by_zero", "a finite result");
  } else if ((result.is_nan() && !saw_nan_) || loss == Stored::Loss::no_such_value) {
    raise_if(behaviour.trap_invalid, "trap.invalid", "a number that the output type has");
  } else if (loss == Stored::Loss::overflow) {
    raise_if(behaviour.trap_overflow, "trap.overflow", "a result in the output type's range");
  }
}

}  // namespace tilecheck::reference
