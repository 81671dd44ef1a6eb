#include <cmath>

#include "float_mode.h"
#include "ops/op.h"
#include "runtime/op_planner.h"

namespace tilecheck::engine {
namespace {

bool is_finite_in_f32(Constant constant) {
  const double* real = std::get_if<double>(&constant.value);
  return real == nullptr || holds_in_default_mode(*real, [](double v) {
           return std::abs(v) <= overflow_limit(Type::f32);
         });
}

void append_conversion(Steps& steps, const char* name, VarianceKernels Kernels::*conversion,
                       const Tensor& x, const Scalar& epsilon, const Tensor& out,
                       OwnOverflow overflow) {
  const auto require_arithmetic = [&](const char* rule, const char* operand, const Tensor& tensor) {
    Rule{rule, name}.type(operand, tensor, is_arithmetic_float(tensor.type()), "f32, f16 or bf16");
  };
  require_arithmetic("elementwise.type", "x", x);
  require_arithmetic("elementwise.type", "out", out);
  require_broadcasts(name, "x", x, out);

  const auto plan = [=](OpPlanner& planner) {
    const double value = planner.as_f32(epsilon);
    if (!std::isfinite(value)) {
      refuse_run("epsilon.finite", name, "epsilon", "a finite number", describe(value));
    }
    const Format format = planner.format(1);
    const VarianceConversion params = {
        .epsilon = value, .output = {record_of(format.type).fraction_bits, least_normal(format)}};
    const auto& [in_f64, direct] = planner.kernels().*conversion;
    Chain& chain = planner.chain();
    const Type to = format.type;
    if (planner.is_plain() && (to == Type::f32 || planner.overflow() == Overflow::ieee) &&
        std::abs(value) < kDirectEpsilonLimit && direct[Type::f32][to] != nullptr) {
      const Type from = planner.format(0).type == to ? to : Type::f32;
      return planner.store(
          chain.emit(direct[from][to], params, to, chain.convert(planner.input(0), from)));
    }
    const Value input = chain.widen(planner.input(0));
    planner.round(chain.emit(in_f64, params, Type::f64, input), {input, input});
  };
  Op op = {.name = name,
           .shape = out.shape(),
           .operands = {{"x", x}, {"out", out, Access::write}},
           .plan = plan,
           .overflow = overflow,
           .can_trap = true};

  if (const auto* tensor = std::get_if<Tensor>(&epsilon)) {
    require_arithmetic("epsilon.operand", "epsilon", *tensor);
    Rule{"epsilon.operand", name}.one_element("epsilon", *tensor);
    op.operands.push_back({"epsilon", *tensor, Access::read, true});
  } else if (const Constant constant = std::get<Constant>(epsilon); !is_finite_in_f32(constant)) {
    refuse("epsilon.finite", name, "epsilon", "a number that is finite in f32", describe(constant));
  }
  append(steps, std::move(op));
}

}  // namespace

void variance_to_inv_std_dev(Steps& steps, const Tensor& x, const Scalar& epsilon,
                             const Tensor& out, OwnOverflow overflow) {
  append_conversion(steps, "variance_to_inv_std_dev", &Kernels::to_inv_std_dev, x, epsilon, out,
                    overflow);
}

void inv_std_dev_to_variance(Steps& steps, const Tensor& x, const Scalar& epsilon,
                             const Tensor& out, OwnOverflow overflow) {
  append_conversion(steps, "inv_std_dev_to_variance", &Kernels::to_variance, x, epsilon, out,
                    overflow);
}

}  // namespace tilecheck::engine
