#include "ops/check_accuracy.h"

#include <algorithm>
#include <bit>

#include "ops/op.h"
#include "runtime/op_planner.h"

namespace tilecheck::engine {
namespace {

Value through_f16(Chain& chain, Value x) {
  return chain.convert(chain.convert(x, Type::f16), Type::f32);
}

Value is_accurate(Chain& chain, Value x, double tolerance) {
  // A relative error is 0, or from 2^-24 to 1, so holding the tolerance to these bounds changes no
  // answer. It keeps every product within f64's range.
  constexpr double kLeastTolerance = 0x1p-60;
  constexpr double kGreatestTolerance = 2;
  if (tolerance != 0) tolerance = std::clamp(tolerance, kLeastTolerance, kGreatestTolerance);
  return chain.emit(chain.kernels().within_tolerance, RelativeTolerance{tolerance}, Type::boolean,
                    x, through_f16(chain, x));
}

}  // namespace

std::optional<float> accurate_in_f16(const Kernels& kernels, float value, double tolerance) {
  const TypedCode element = {std::bit_cast<uint32_t>(value), Type::f32};
  const Value x = {0, Type::f32};
  Chain chain(kernels);
  if (chain.evaluate(is_accurate(chain, x, tolerance), element) == 0) return std::nullopt;
  chain.clear();
  return std::bit_cast<float>(
      static_cast<uint32_t>(chain.evaluate(through_f16(chain, x), element)));
}

void check_accuracy(Steps& steps, const Tensor& x, const Tensor& out, double tolerance) {
  const Rule types = {"check_accuracy.type", "check_accuracy"};
  types.type("x", x, x.type() == Type::f32, "f32");
  types.type("out", out, out.type() == Type::boolean, "bool");
  Rule{"check_accuracy.shape", types.op}.shape("out", out, x.shape());
  require_tolerance(types.op, tolerance);
  append(steps, {.name = "check_accuracy",
                 .shape = x.shape(),
                 .operands = {{"x", x}, {"out", out, Access::write}},
                 .plan = [tolerance](OpPlanner& planner) {
                   planner.store(is_accurate(planner.chain(), planner.input(0), tolerance));
                 }});
}

}  // namespace tilecheck::engine
