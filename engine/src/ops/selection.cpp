// The element-wise ops that move codes without computing new ones.

#include "ops/op.h"
#include "runtime/op_planner.h"

namespace tilecheck::engine {
namespace {

// Checks that the inputs broadcast to out.
Op selecting_op(std::string_view name, std::vector<Operand> operands, const Tensor& out,
                std::function<void(OpPlanner&)> plan) {
  for (const Operand& input : operands) require_broadcasts(name, input.name, input.tensor, out);
  operands.push_back({"out", out, Access::write});
  return {std::string(name), out.shape(), std::move(operands), std::move(plan)};
}

}  // namespace

void clamp(Steps& steps, const Tensor& x, const Tensor& lo, const Tensor& hi, const Tensor& out) {
  const Rule types = {"elementwise.type", "clamp"};
  types.type("out", out, is_number(out.type()), "f32, f16, bf16 or an integer");
  types.type_as("x", x, out);
  types.type_as("lo", lo, out);
  types.type_as("hi", hi, out);

  const bool fixed = is_float(out.type()) && lo.elements() == 1 && hi.elements() == 1;
  const auto plan = [fixed](OpPlanner& planner) {
    const Value value = planner.input(0);
    const Kernels& kernels = planner.kernels();
    planner.store_codes(
        fixed ? planner.chain().emit(
                    kernels.clamp_fixed[value.format.type],
                    ClampCodes{.lo = planner.element(1).code, .hi = planner.element(2).code},
                    value.format, value)
              : planner.chain().emit(kernels.clamp[value.format.type], {}, value.format, value,
                                     planner.input(1), planner.input(2)));
  };
  append(steps,
         selecting_op(types.op,
                      {{"x", x}, {"lo", lo, Access::read, fixed}, {"hi", hi, Access::read, fixed}},
                      out, plan));
}

void select(Steps& steps, const Tensor& x, const Tensor& y, const Tensor& condition,
            const Tensor& out) {
  const Rule types = {"elementwise.type", "select"};
  types.type_as("x", x, out);
  types.type_as("y", y, out);
  types.type("condition", condition, condition.type() == Type::boolean, "bool");
  const auto plan = [](OpPlanner& planner) {
    planner.require_same_metadata(0, 3);
    planner.require_same_metadata(1, 3);
    const Format format = planner.format(3);
    planner.store_codes(planner.chain().emit(planner.kernels().select[size_of(format.type)], {},
                                             format, planner.input(0), planner.input(1),
                                             planner.input(2)));
  };
  append(steps, selecting_op(types.op, {{"x", x}, {"y", y}, {"condition", condition}}, out, plan));
}

void copy(Steps& steps, const Tensor& x, const Tensor& out) {
  Rule{"elementwise.type", "copy"}.type_as("x", x, out);
  append(steps, selecting_op("copy", {{"x", x}}, out, [](OpPlanner& planner) {
           planner.require_same_metadata(0, 1);
           planner.store_codes(planner.input(0));
         }));
}

void fill(Steps& steps, const Tensor& out, Constant value, OwnOverflow overflow) {
  if (!is_float(out.type())) require_whole({"fill.value", "fill"}, "value", value, out.type());
  Op op = selecting_op("fill", {}, out, [value](OpPlanner& planner) {
    const Format format = planner.format(0);
    const uint64_t code =
        convert_element(planner.kernels(), typed_code_of(value), format, planner.overflow());
    planner.store_codes(
        planner.chain().emit(planner.kernels().fill[size_of(format.type)], FillCode{code}, format));
  });
  op.overflow = overflow;
  append(steps, std::move(op));
}

}  // namespace tilecheck::engine
