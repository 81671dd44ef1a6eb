#include "runtime/op_planner.h"

#include <bit>
#include <cstring>

#include "graph/view.h"
#include "runtime/traps.h"

namespace tilecheck::engine {

OpPlanner::OpPlanner(const PlacedOp& placed, Chain& chain) : placed_(placed), chain_(chain) {
  chain.clear();
  for (size_t i = 0; i < placed.op->operands.size(); ++i) {
    format(i);
    if (placed.op->operands[i].is_written()) output_ = i;
  }
}

Format OpPlanner::format(size_t operand) const {
  const Op& op = *placed_.op;
  const Tensor& tensor = op.operands[operand].tensor;
  return op.is_execution ? current_format(tensor, op.name, op.operands[operand].name)
                         : tensor.declared_format();
}

void OpPlanner::require_same_metadata(size_t operand, size_t model) const {
  if (format(operand) == format(model)) return;
  refuse_run("operand.metadata", placed_.op->name, placed_.op->operands[operand].name,
             describe(format(model)), describe(format(operand)));
}

TypedCode OpPlanner::element(size_t operand) const {
  TypedCode element = {0, format(operand)};
  std::memcpy(&element.code, data(operand), size_of(element.format.type));
  return element;
}

TypedCode OpPlanner::element_given(const Scalar& scalar) const {
  if (const auto* constant = std::get_if<Constant>(&scalar)) return typed_code_of(*constant);
  const auto& operands = placed_.op->operands;
  size_t i = 0;
  while (!operands[i].whole || &operands[i].tensor.view() != &std::get<Tensor>(scalar).view()) ++i;
  return element(i);
}

float OpPlanner::as_f32(const Scalar& scalar) const {
  return std::bit_cast<float>(
      static_cast<uint32_t>(convert_element(kernels(), element_given(scalar), Type::f32)));
}

void OpPlanner::store(Value value) {
  store_codes(chain_.convert(value, format(output_), overflow()));
}

void OpPlanner::store_codes(Value value) { chain_.end(value, placed_.streams[output_]); }

void OpPlanner::round(Value result, const TrapOperands& operands) {
  const Format out = format(output_);
  const Value indices = {placed_.index_stream, Type::u64};
  if (placed_.mode.stochastic) {
    const TypeRecord& record = record_of(out.type);
    // Stochastic rounding gives e8m0's exponents no lower end. This is below all that it moves.
    constexpr double kNoLowerEnd = 0x1p-400;
    const StochasticRounding rounding = {
        .onto = {record.fraction_bits, record.has_sign ? least_normal(out) : kNoLowerEnd},
        .key = &placed_.random_key};
    result = chain_.emit(kernels().round_stochastically, rounding, Type::f64, result, indices);
  }
  if (placed_.mode.traps != 0)
    emit_trap_check(chain_, placed_.mode.traps, out, result, operands, indices);
  store(result);
}

}  // namespace tilecheck::engine
