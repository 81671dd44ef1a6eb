#include "ops/arithmetic.h"

#include <bit>
#include <cmath>

#include "ops/check_accuracy.h"
#include "runtime/op_planner.h"

namespace tilecheck::engine {
namespace {

void plan_arithmetic(OpPlanner& planner, Arithmetic arithmetic) {
  Chain& chain = planner.chain();
  const auto& kernel = planner.kernels().arithmetic[static_cast<size_t>(arithmetic)];
  Type carrier = planner.format(0).type;
  if (!planner.is_plain()) {
    carrier = Type::f64;
  } else if (is_narrow_float(carrier) &&
             (planner.overflow() != Overflow::ieee || !kernel[carrier])) {
    // In f32, an overflow of bf16 could not be told from an infinity.
    carrier = carrier == Type::f16 ? Type::f32 : Type::f64;
  }
  const TrapOperands operands = {chain.convert(planner.input(0), carrier),
                                 chain.convert(planner.input(1), carrier)};
  const Value result = chain.emit(kernel[carrier], {}, carrier, operands.x, operands.y);
  if (is_arithmetic_float(carrier)) chain.allow_period();
  planner.round(result, operands);
}

void plan_scalar_multiply(OpPlanner& planner, const Tensor& scalar, double tolerance) {
  Chain& chain = planner.chain();
  const Kernels& kernels = planner.kernels();
  const float given = planner.as_f32(scalar);
  const double scale = accurate_in_f16(kernels, given, tolerance).value_or(given);
  if (planner.is_plain() && planner.overflow() == Overflow::ieee && kernels.scale_f16 != nullptr) {
    return planner.store(
        chain.emit(kernels.scale_f16, FloatScales{.b = scale}, Type::f16, planner.input(0)));
  }
  const TrapOperands operands = {chain.widen(planner.input(0)),
                                 chain.emit(kernels.fill[sizeof(double)],
                                            FillCode{std::bit_cast<uint64_t>(scale)}, Type::f64)};
  const Kernel multiply = kernels.arithmetic[static_cast<size_t>(Arithmetic::multiply)][Type::f64];
  planner.round(chain.emit(multiply, {}, Type::f64, operands.x, operands.y), operands);
}

Op checked_op(std::string_view name, Arithmetic arithmetic, const Tensor& x, const Tensor& y,
              const Tensor& out, OwnOverflow overflow) {
  const Rule types = {"elementwise.type", name};
  if (arithmetic == Arithmetic::divide) {
    types.type("out", out, is_arithmetic_float(out.type()), "f32, f16 or bf16");
  }
  types.type("out", out, is_number(out.type()), "f32, f16, bf16 or an integer");
  types.type_as("x", x, out);
  types.type_as("y", y, out);
  require_broadcasts(name, "x", x, out);
  require_broadcasts(name, "y", y, out);
  return arithmetic_op(name, arithmetic, {"x", x}, {"y", y}, out, overflow);
}

Op scalar_multiply_op(const Operand& halves, Operand scalar, const Tensor& out,
                      const MultiplyOptions& options) {
  require_broadcasts("multiply", halves.name, halves.tensor, out);
  scalar.whole = true;
  return {.name = "multiply",
          .shape = out.shape(),
          .operands = {halves, scalar, {"out", out, Access::write}},
          .plan = [tensor = scalar.tensor, tolerance = options.tolerance](
                      OpPlanner& planner) { plan_scalar_multiply(planner, tensor, tolerance); },
          .overflow = options.overflow,
          .can_trap = true};
}

}  // namespace

Op arithmetic_op(std::string_view name, Arithmetic arithmetic, const Operand& x, const Operand& y,
                 const Tensor& out, OwnOverflow overflow) {
  return {.name = std::string(name),
          .shape = out.shape(),
          .operands = {x, y, {"out", out, Access::write}},
          .plan = [arithmetic](OpPlanner& planner) { plan_arithmetic(planner, arithmetic); },
          .overflow = overflow,
          .can_trap = is_float(out.type())};
}

void add(Steps& steps, const Tensor& x, const Tensor& y, const Tensor& out, OwnOverflow overflow) {
  append(steps, checked_op("add", Arithmetic::add, x, y, out, overflow));
}

void subtract(Steps& steps, const Tensor& x, const Tensor& y, const Tensor& out,
              OwnOverflow overflow) {
  append(steps, checked_op("subtract", Arithmetic::subtract, x, y, out, overflow));
}

void multiply(Steps& steps, const Tensor& x, const Tensor& y, const Tensor& out,
              const MultiplyOptions& options) {
  const auto is_mixed = [&](const Tensor& halves, const Tensor& scalar) {
    return out.type() == Type::f16 && halves.type() == Type::f16 && scalar.type() == Type::f32 &&
           scalar.elements() == 1;
  };
  Op op = is_mixed(x, y) ? scalar_multiply_op({"x", x}, {"y", y}, out, options)
          : is_mixed(y, x)
              ? scalar_multiply_op({"y", y}, {"x", x}, out, options)
              : checked_op("multiply", Arithmetic::multiply, x, y, out, options.overflow);
  require_tolerance("multiply", options.tolerance);
  append(steps, std::move(op));
}

void divide(Steps& steps, const Tensor& x, const Tensor& y, const Tensor& out,
            OwnOverflow overflow) {
  append(steps, checked_op("divide", Arithmetic::divide, x, y, out, overflow));
}

}  // namespace tilecheck::engine
