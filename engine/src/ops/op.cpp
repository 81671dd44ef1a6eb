#include "ops/op.h"

#include <fmt/format.h>

#include <cmath>

#include "float_mode.h"
#include "graph/overlap.h"
#include "graph/step.h"
#include "graph/view.h"
#include "runtime/op_planner.h"

namespace tilecheck::engine {

void append(Steps& steps, Op op) {
  for (const Operand& operand : op.operands) {
    if (operand.is_written()) require_writable(op.name, operand.name, operand.tensor);
  }
  steps.append({std::move(op)});
}

Op raw_copy(const Tensor& from, const Tensor& to) {
  return {.name = "copy",
          .shape = to.shape(),
          .operands = {{"x", from}, {"out", to, Access::write}},
          .plan = [](OpPlanner& planner) { planner.store_codes(planner.input(0)); },
          .is_execution = false};
}

void require_writable(std::string_view op, std::string_view operand, const Tensor& tensor) {
  if (const Variable* constant = constant_named(address_map_of(tensor))) {
    refuse("write.constant", op, operand, "no element of a constant",
           constant->name.empty() ? "one" : "one of " + constant->name);
  }
  if (names_an_element_twice(address_map_of(tensor))) {
    refuse("write.repeated", op, operand, "a view that names each element once", "a repeat");
  }
}

void require_tolerance(std::string_view op, double tolerance) {
  if (holds_in_default_mode(tolerance, [](double v) { return std::isfinite(v) && v >= 0; })) return;
  refuse("tolerance.range", op, "tolerance", "a finite number, at least 0", describe(tolerance));
}

void require_broadcasts(std::string_view op, std::string_view operand, const Tensor& input,
                        const Tensor& out) {
  if (broadcasts(input.shape(), out.shape())) return;
  refuse("elementwise.shape", op, operand, "a shape that broadcasts to " + describe(out.shape()),
         describe(input.shape()));
}

void require_channels(std::string_view op, const Tensor& x) {
  if (x.rank() < 2) refuse("bias.shape", op, "x", "rank 2 or more", describe(x.shape()));
}

void Rule::type(std::string_view operand, const Tensor& tensor, bool holds,
                std::string_view required) const {
  if (!holds) refuse(id, op, operand, required, name_of(tensor.type()));
}

void Rule::type_as(std::string_view operand, const Tensor& tensor, const Tensor& model) const {
  type(operand, tensor, same_type(tensor.type(), model.type()), name_of(model.type()));
}

void Rule::shape(std::string_view operand, const Tensor& tensor, const Shape& required) const {
  if (tensor.shape() == required) return;
  refuse(id, op, operand, "shape " + describe(required), describe(tensor.shape()));
}

void Rule::one_element(std::string_view operand, const Tensor& tensor) const {
  if (tensor.elements() != 1) refuse(id, op, operand, "one element", describe(tensor.shape()));
}

std::optional<Int128> whole_value(Constant constant) {
  const auto fits = [](double v) { return v >= -0x1p63 && v < 0x1p64 && std::trunc(v) == v; };
  const double* real = std::get_if<double>(&constant.value);
  if (real != nullptr && !holds_in_default_mode(*real, fits)) return std::nullopt;
  return std::visit([](auto value) { return static_cast<Int128>(value); }, constant.value);
}

Int128 require_whole(const Rule& rule, std::string_view operand, Constant constant, Type type) {
  const auto value = whole_value(constant);
  if (!value || *value < lowest_of(type) || *value > highest_of(type)) {
    refuse(rule.id, rule.op, operand, fmt::format("a whole number that fits {}", name_of(type)),
           describe(constant));
  }
  return *value;
}

}  // namespace tilecheck::engine
