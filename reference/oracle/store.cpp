#include "reference/oracle/store.h"

#include <fmt/format.h>

#include "reference/numbers/number_text.h"
#include "reference/programs/refusal.h"
#include "reference/signatures/op.h"

namespace tilecheck::reference {
namespace {

Real largest_of(Encoding encoding) { return decode(encoding.format().largest_code(), encoding); }

/// Moves a value that is outside a format's range a binade further out, so that no rounding brings
/// it back.
Real kept_out_of_range(const Real& value, Encoding encoding) {
  if (largest_of(encoding) < abs(value)) return value * Real::power_of_two(1);
  const bool below = !encoding.format().has_zero && is_subnormal(value, encoding);
  return below ? value * Real::power_of_two(-1) : value;
}

Overflow overflow_of(const Call& call, const Model& model) {
  if (const size_t own = model.value_of(kOverflow); own != 0) return static_cast<Overflow>(own - 1);
  const bool takes_a_mode = definition_of(call.step.op).find(kOverflowName) != nullptr;
  return takes_a_mode ? call.behaviour.overflow : Overflow::ieee;
}

}  // namespace

Store::Store(const Call& call, Arithmetic& m)
    : call_(call),
      m_(m),
      out_(call.out()),
      via_(m.route_at(kVia)),
      rounding_(m.model().as<Rounding>(kRounding)),
      overflow_(overflow_of(call, m.model())),
      stochastic_(call.behaviour.stochastic && definition_of(call.step.op).can_be_stochastic &&
                  out_.format().bits < 32),
      traps_(definition_of(call.step.op).can_trap &&
             (call.behaviour.trap_invalid || call.behaviour.trap_divide_by_zero ||
              call.behaviour.trap_overflow)),
      path_(!m.model().is_exact() || stochastic_ || traps_ || m.is_traced() ? Path::in_full
            : is_float(out_.type)                                           ? Path::to_float
                                                                            : Path::to_integer) {}

// NOLINTNEXTLINE(performance-unnecessary-value-param): a reference would keep it out of registers.
Bits Store::code_in_full(Real result, int64_t i) {
  Latitude unused;
  return stored(result, i, unused).bits;
}

Expected Store::expected(Bounded result, int64_t i) {
  const Bits code = stored(result.value, i, result.allowed).bits;
  // A result that the output type cannot hold may still be rounded in another direction.
  if (result.allowed.is_settled)
    result.allowed.is_settled = (decode(code, out_) - result.value).is_zero();
  return {code, std::move(result.value), std::move(result.allowed)};
}

Stored Store::stored(const Real& result, int64_t i, Latitude& allowed) {
  m_.note("result", result);
  const Stored made =
      is_float(out_.type) ? as_float(result, i, allowed) : as_integer(result, allowed);
  if (traps_) check_traps(result, made.loss, i);
  return made;
}

Real Store::through_via(const Real& result) {
  if (!via_.last) return result;
  Real value = m_.round_through(via_, result, kVia.subject);
  if (value.is_infinite() && result.is_finite() && m_.does(kViaOverflow["saturate"])) {
    value = largest_of({*via_.last});
    value.negative = result.negative;
    m_.note("saturated", value);
  }
  return value;
}

/// The model's own answer where the output type has no code for a value.
Stored Store::substitute(const Real& value, Stored stored, Latitude& allowed) const {
  const Format& format = out_.format();
  const bool lacks_nan = value.is_nan() && !format.has_nan();
  if (lacks_nan && m_.does(kNoSuchValue["negative_zero"])) stored.bits = format.sign_bit();
  if (!format.has_sign && m_.does(kNoSuchValue["magnitude"]))
    stored = to_float(abs(value), out_, overflow_, rounding_);
  if (m_.does(kNoSuchValue["negative_unspecified"]))
    allowed.anything |= !format.has_sign && value.negative && !value.is_nan();
  if (m_.does(kNoSuchValue["unspecified"])) {
    allowed.anything |= lacks_nan || (!format.has_zero && !value.is_nan() &&
                                      value < Real::power_of_two(format.min_exponent() + 1));
  }
  return stored;
}

Stored Store::as_float(const Real& result, int64_t i, Latitude& allowed) {
  Real value = through_via(result);
  if (m_.does(kRangeTest["before_rounding"])) value = kept_out_of_range(value, out_);
  if (m_.flushes(value, out_)) value = Real::zero(value.negative);
  Stored made = stochastic_ ? to_float(value, out_, overflow_, Rounding::stochastic,
                                       random_bits(call_.behaviour.seed, call_.execution, i))
                            : to_float(value, out_, overflow_, rounding_);
  if (m_.model().value_of(kNoSuchValue) != 0) made = substitute(value, made, allowed);
  if (m_.model().value_of(kZeroSign) != 0 && decode(made.bits, out_).is_zero()) {
    if (m_.does(kZeroSign["positive"])) made.bits = 0;
    allowed.either_zero |= m_.does(kZeroSign["any"]);
  }
  return made;
}

Stored Store::as_integer(const Real& result, Latitude& allowed) {
  const Real value = m_.round_through(via_, result, "value");
  Stored made = to_integer(
      value, out_.type,
      m_.does(kToInteger["nearest_even"]) ? Rounding::nearest_even : Rounding::toward_zero);
  if (made.loss == Stored::Loss::none) return made;
  allowed.anything = m_.does(kOutOfRange["unspecified"]) ||
                     (m_.does(kOutOfRange["nan_unspecified"]) && result.is_nan());
  if (m_.does(kOutOfRange["wrap"]) && value.is_finite()) made.bits = wrap(value, out_.type);
  return made;
}

void Store::check_traps(const Real& result, Stored::Loss loss, int64_t i) const {
  const auto raise_if = [&](bool enabled, std::string_view rule, std::string_view required) {
    if (!enabled) return;
    throw Refusal(rule, fmt::format("element {}", i), required, number_text(result), i);
  };
  const Behaviour& behaviour = call_.behaviour;
  const SpecialsSeen seen = m_.seen();
  if (result.is_infinite() && !seen.infinity && !seen.nan) {
    raise_if(behaviour.trap_divide_by_zero, "trap.divide_by_zero", "a finite result");
  } else if ((result.is_nan() && !seen.nan) || loss == Stored::Loss::no_such_value) {
    raise_if(behaviour.trap_invalid, "trap.invalid", "a number that the output type has");
  } else if (loss == Stored::Loss::overflow) {
    raise_if(behaviour.trap_overflow, "trap.overflow", "a result in the output type's range");
  }
}

}  // namespace tilecheck::reference
