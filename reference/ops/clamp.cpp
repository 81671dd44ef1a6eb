#include <algorithm>

#include "reference/ops/definitions.h"

namespace tilecheck::reference::ops {
namespace {

constexpr auto kZeroTies = std::to_array<PolicyValue>(
    {{"keeps_x", "keeps the sign of zero"}, {"either", "gives either sign for zero", true}});
constexpr auto kClampNans = std::to_array<PolicyValue>(
    {{"kept", "keeps a NaN x"}, {"lo", "a NaN x becomes lo"}, {"hi", "a NaN x becomes hi"}});
constexpr auto kNanBounds = std::to_array<PolicyValue>(
    {{"ignored", "ignores a NaN bound"}, {"propagates", "a NaN bound gives NaN"}});
constexpr auto kCrossings =
    std::to_array<PolicyValue>({{"hi", "lo > hi gives hi"}, {"lo", "lo > hi gives lo"}});

constexpr Policy kZeroTie{.name = "zero_tie", .values = kZeroTies};
constexpr Policy kClampNan{.name = "clamp_nan", .values = kClampNans};
constexpr Policy kNanBound{.name = "nan_bound", .values = kNanBounds};
constexpr Policy kCrossedBounds{.name = "crossed_bounds",
                                .values = kCrossings,
                                .matters = [](Departure, const Cell&) { return true; }};

void validate_clamp(const Operands& operands) {
  operands.require(is_number(operands.type("out")), "elementwise.type", "out",
                   "f32, f16, bf16 or an integer");
  operands.require_same_type("elementwise.type", {"x", "lo", "hi"}, "out");
  operands.require_broadcast({"x", "lo", "hi"});
}

Real clamped(Real r, const Real& lo, const Real& hi, const Arithmetic& m) {
  if (m.does(kNanBound["propagates"]) && (lo.is_nan() || hi.is_nan())) return Real::nan();
  if (r.is_nan() && m.does(kClampNan["lo"])) r = lo.is_nan() ? hi : lo;
  if (r.is_nan() && m.does(kClampNan["hi"])) r = hi.is_nan() ? lo : hi;
  if (r < lo) r = lo;
  if (hi < r) r = hi;
  return m.does(kCrossedBounds["lo"]) && r < lo ? lo : r;
}

bool has_both_zeros(std::initializer_list<Real> values) {
  const auto has_zero = [&](bool negative) {
    return std::ranges::any_of(
        values, [&](const Real& v) { return v.is_zero() && v.negative == negative; });
  };
  return has_zero(false) && has_zero(true);
}

Element bind_clamp(const Call& call, Arithmetic& m) {
  const Array& x = call.input("x");
  const Array& lo = call.input("lo");
  const Array& hi = call.input("hi");
  const auto result = [&](int64_t i) {
    return clamped(m.read(x, i), m.read(lo, i), m.read(hi, i), m);
  };
  if (!m.does(kZeroTie["either"])) return result;
  return [&, result](int64_t i) {
    Bounded r{result(i)};
    r.allowed.either_zero =
        r.value.is_zero() && has_both_zeros({m.read(x, i), m.read(lo, i), m.read(hi, i)});
    return r;
  };
}

}  // namespace

Definitions define_clamp() {
  return {
      {.name = "clamp",
       .parameters = {{"x", Role::element},
                      {"lo", Role::element},
                      {"hi", Role::element},
                      {"out", Role::output}},
       .typed = {"out"},
       .combinations = repeated(types_where(is_number)),
       .policies = {&kFlushInputs, &kZeroSign, &kZeroTie, &kClampNan, &kNanBound, &kCrossedBounds},
       .bind = bind_clamp,
       .validate = validate_clamp,
       .rules = {"elementwise.type", "elementwise.shape"}}};
}

}  // namespace tilecheck::reference::ops
