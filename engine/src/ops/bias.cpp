#include <algorithm>
#include <numeric>

#include "graph/view.h"
#include "ops/arithmetic.h"
#include "ops/channel_sums.h"
#include "runtime/op_planner.h"

namespace tilecheck::engine {
namespace {

void require_vector_for(std::string_view op, const Tensor& x, std::string_view name,
                        const Tensor& vector) {
  const Rule types = {"bias.type", op};
  types.type("x", x, is_arithmetic_float(x.type()), "f32, f16 or bf16");
  types.type_as(name, vector, x);
  require_channels(op, x);
  Rule{"bias.shape", op}.shape(name, vector, {x.shape()[1]});
}

// The axes from the outermost in memory to the innermost. A sum can take them in any order, so a
// tensor that is only permuted needs no copy.
std::vector<int64_t> axes_in_memory_order(const Tensor& x) {
  std::vector<int64_t> axes(x.rank());
  std::iota(axes.begin(), axes.end(), 0);
  const auto& boxes = address_map_of(x).boxes;
  if (boxes.size() == 1) {
    std::ranges::sort(axes, std::greater(),
                      [&](int64_t axis) { return boxes[0].sides[axis].stride; });
  }
  return axes;
}

}  // namespace

void add_bias(Steps& steps, const Tensor& x, const Tensor& bias, const Tensor& out,
              OwnOverflow overflow) {
  constexpr std::string_view kOp = "add_bias";
  Rule{"bias.type", kOp}.type_as("out", out, x);
  require_vector_for(kOp, x, "bias", bias);
  Rule{"bias.shape", kOp}.shape("out", out, x.shape());
  Shape along_axis_1(x.rank() - 1, 1);
  along_axis_1[0] = bias.elements();
  append(steps, arithmetic_op(kOp, Arithmetic::add, {"x", x}, {"bias", bias.reshape(along_axis_1)},
                              out, overflow));
}

void bias_grad(Steps& steps, const Tensor& x, const Tensor& out, OwnOverflow overflow) {
  require_vector_for("bias_grad", x, "out", out);
  require_writable("bias_grad", "out", out);

  const std::vector<int64_t> axes = axes_in_memory_order(x);
  const Tensor ordered = x.permute(axes);
  const Shape& shape = ordered.shape();
  const auto channel_axis = shape.begin() + (std::ranges::find(axes, 1) - axes.begin());
  const Channels channels = {nullptr, x.type(), count_of({shape.begin(), channel_axis}),
                             *channel_axis, count_of({channel_axis + 1, shape.end()})};
  const Tensor sums = make_variable(Type::f64, out.shape());
  const Tensor worst_terms = make_variable(Type::f64, out.shape());
  const auto task = [channels](const Setting& setting, std::span<std::byte* const> data) {
    Channels placed = channels;
    placed.data = data[0];
    return make_channel_sums(setting, placed, reinterpret_cast<double*>(data[1]),
                             reinterpret_cast<double*>(data[2]));
  };
  append(steps, {.name = "bias_grad.sum",
                 .operands = {{"x", ordered, Access::read, true},
                              {"sums", sums, Access::write, true},
                              {"worst_terms", worst_terms, Access::write, true}},
                 .task = task,
                 .is_execution = false});
  append(steps,
         {.name = "bias_grad",
          .shape = out.shape(),
          .operands = {{"sums", sums}, {"worst_terms", worst_terms}, {"out", out, Access::write}},
          .plan =
              [](OpPlanner& planner) {
                planner.round(planner.input(0), {planner.input(1), planner.input(1)});
              },
          .overflow = overflow,
          .can_trap = true});
}

}  // namespace tilecheck::engine
