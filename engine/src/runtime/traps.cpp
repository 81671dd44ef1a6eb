#include "runtime/traps.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace tilecheck::engine {
namespace {

QuietRange quiet_range(Format out) {
  if (!is_float(out.type)) {
    // The doubles that truncate into the type.
    const auto lowest = static_cast<double>(lowest_of(out.type));
    return {std::min(lowest, std::nextafter(lowest - 1, 0.0)),
            std::nextafter(static_cast<double>(highest_of(out.type) + 1), 0.0)};
  }
  const double limit = overflow_limit(out);
  // e8m0 has no zero. This share of its least value is the tie that still rounds up to that value.
  constexpr double kTieBelow = 0.75;
  return {record_of(out.type).has_sign ? -limit : kTieBelow * least_normal(out), limit};
}

// For a result outside the quiet range.
uint8_t trap_for(Type out, double result, double operands) {
  if (std::isinf(result) && std::isfinite(operands)) return kTrapDivideByZero;
  if (!is_float(out) || (std::isnan(result) && !std::isnan(operands))) return kTrapInvalid;
  const TypeRecord& record = record_of(out);
  if (std::isnan(result)) return record.nan == kNoCode ? kTrapInvalid : 0;
  if (std::isinf(result)) return record.infinity == kNoCode ? kTrapInvalid : 0;
  return !record.has_sign && result <= 0 ? kTrapInvalid : kTrapOverflow;
}

void flag_traps(const Params& params, Output out, const void* result, const void* x, const void* y,
                size_t n) {
  auto* flags = static_cast<uint8_t*>(out.array);
  const auto at = [](const void* values, size_t i) {
    return static_cast<const double*>(values)[i];
  };
  const TrapCheck check = std::get<TrapCheck>(params);
  const QuietRange quiet = check.quiet;
  std::fill_n(flags, n, 0);
  for (size_t i = 0; i < n; ++i) {
    if (at(result, i) >= quiet.lowest && at(result, i) <= quiet.highest) continue;
    // Halved, so that a cast's one operand cannot overflow by standing for both.
    const double operands = std::abs(at(x, i)) / 2 + std::abs(at(y, i)) / 2 + check.scalars;
    flags[i] = trap_for(check.output, at(result, i), operands) & check.enabled;
  }
}

void keep_first(const Params&, Output out, const void* flags, const void* indices, const void*,
                size_t n) {
  auto& first = *static_cast<FirstTrap*>(out.array);
  for (size_t i = 0; i < n; ++i) {
    const uint8_t kind = static_cast<const uint8_t*>(flags)[i];
    if (kind == 0) continue;
    const int64_t index = static_cast<const int64_t*>(indices)[i];
    if (index < first.index) first = {index, kind};
  }
}

}  // namespace

void emit_trap_check(Chain& chain, uint8_t enabled, Format out, Value result,
                     const TrapOperands& operands, Value indices) {
  const TrapCheck check = {.quiet = quiet_range(out),
                           .enabled = enabled,
                           .output = out.type,
                           .scalars = operands.scalars};
  const Value flags = chain.emit(flag_traps, check, Type::u8, result, operands.x, operands.y);
  chain.emit(keep_first, {}, Type::u8, flags, indices);
  chain.redirect(kResultSlot);
}

void raise_trap(const Op& op, const FirstTrap& trap) {
  using Words = std::pair<const char*, const char*>;
  const auto [rule, event] = trap.kind == kTrapInvalid ? Words("trap.invalid", "invalid operation")
                             : trap.kind == kTrapOverflow
                                 ? Words("trap.overflow", "overflow")
                                 : Words("trap.divide_by_zero", "division by zero");
  const auto out = std::ranges::find_if(op.operands, &Operand::is_written);
  throw Trap({rule, op.name, out->name, fmt::format("no {}", event),
              fmt::format("one at index {}", trap.index)},
             trap.index);
}

}  // namespace tilecheck::engine
