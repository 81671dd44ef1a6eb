// The steps that have a body: repeat, counted_loop and behaviour.
#include <fmt/format.h>

#include "reference/numbers/number_text.h"
#include "reference/ops/definitions.h"

namespace tilecheck::reference::ops {
namespace {

constexpr auto kRoundings = std::to_array<std::string_view>({"nearest_even", "stochastic"});

void validate_loop(const Operands& operands) {
  const Step& step = operands.step();
  const Type type = operands.type("counter");
  const int bits = format_of(type).bits;
  operands.require(is_integer(type) && (bits == 16 || bits == 32) && operands.size("counter") == 1,
                   "loop.counter", "counter", "one i16, u16, i32 or u32");
  operands.require(
      !step.is_tensor("limit") || (operands.type("limit") == type && operands.size("limit") == 1),
      "loop.counter", "limit", "one element of the counter's type");
  for (const char* name : {"initial", "limit"}) {
    operands.require(step.is_tensor(name) || exact_integer(step.constant(name), type),
                     "loop.constant", name, "a whole number that fits the counter");
  }
  operands.require(exact_integer(step.constant("step"), Type::i64).has_value(), "loop.constant",
                   "step", "a whole number that fits i64");
}

}  // namespace

uint64_t loop_turns(const Step& loop, const Real& limit) {
  const Real distance = limit - loop.constant("initial");
  if (distance.is_zero()) return 0;
  const auto turns = exact_integer(distance / loop.constant("step"), Type::u64);
  if (!turns) {
    throw Refusal("loop.step", "step",
                  fmt::format("a step that leads from {} to {}",
                              number_text(loop.constant("initial")), number_text(limit)),
                  number_text(loop.constant("step")));
  }
  return *turns;
}

Definitions define_programs() {
  return {{.name = "repeat", .parameters = {{"n", Role::count}}, .has_body = true},
          {.name = "counted_loop",
           .parameters = {{"counter", Role::output},
                          {"initial", Role::constant},
                          {"limit", Role::scalar},
                          {"step", Role::constant, true, Constant::of(1)}},
           .validate = validate_loop,
           .rules = {"loop.counter", "loop.constant", "loop.step"},
           .has_body = true},
          {.name = "behaviour",
           .parameters = {overflow_parameter(),
                          {"trap_invalid", Role::flag, true},
                          {"trap_divide_by_zero", Role::flag, true},
                          {"trap_overflow", Role::flag, true},
                          {"rounding", Role::choice, true, std::nullopt, kRoundings},
                          {"seed", Role::count, true}},
           .has_body = true}};
}

}  // namespace tilecheck::reference::ops
