#include "properties/support/fitting.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "properties/generators/views.h"
#include "properties/support/support.h"
#include "reference/oracle/evaluator.h"
#include "reference/programs/interpreter.h"
#include "reference/programs/stretch.h"
#include "reference/signatures/axes.h"

namespace tilecheck::properties {

using namespace reference;

namespace {

// Overlapping operands can undo each other's repairs, so those are repeated.
constexpr int kRepairRounds = 4;

/// Calls `visit(parameter, view)` for each tensor operand.
template <typename Single, typename Visit>
void for_each_tensor(Single& single, const Visit& visit) {
  for (auto& [name, argument] : single.program.front().arguments) {
    if (auto* view = std::get_if<View>(&argument))
      visit(definition_of(single.program.front().op).parameter(name), *view);
  }
}

bool is_finite_code(Bits code, const Format& format) {
  return format.family != Family::floating ||
         (!format.is_nan(code) && (code & format.magnitude_mask()) <= format.largest_code());
}

Bits code_of_one(Encoding encoding) {
  return is_float(encoding.type) ? to_float(Real::of(1), encoding, Overflow::saturate).bits : 1;
}

bool is_finite_constant(const Argument& argument, const Parameter& parameter) {
  const auto* constant = std::get_if<Constant>(&argument);
  return constant == nullptr ||
         nearest(constant->value, parameter.role == Role::scalar ? Type::f32 : Type::f64)
             .is_finite();
}

bool has_finite_inputs(const Call& call) {
  for (const auto& [name, array] : call.inputs) {
    for (int64_t i = 0, size = array.size(); i < size; ++i) {
      if (!is_finite_code(array.get(i), array.encoding.format())) return false;
    }
  }
  return std::ranges::all_of(call.step.arguments, [&](const auto& entry) {
    return is_finite_constant(entry.second, definition_of(call.step.op).parameter(entry.first));
  });
}

/// Where a result is not finite, or one that its type cannot hold.
std::vector<int64_t> out_of_range(Call whole) {
  whole.behaviour.trap_invalid = whole.behaviour.trap_divide_by_zero = true;
  whole.behaviour.trap_overflow = true;
  std::vector<int64_t> found;
  for (const Call& call : for_each_result(std::move(whole))) {
    Evaluator evaluator(call);
    for (int64_t i = 0, size = call.written().size(); i < size; ++i) {
      try {
        if (!is_finite_code(evaluator.at(i), call.out().format())) found.push_back(i);
      } catch (const Refusal&) {
        found.push_back(i);
      }
    }
  }
  return found;
}

void make_finite(Case& single) {
  Step& step = single.program.front();
  for (Tensor& tensor : single.tensors) {
    Array& array = tensor.array;
    const Format& format = array.encoding.format();
    for (int64_t i = 0, size = array.size(); i < size; ++i) {
      // The largest value of its sign keeps a histogram's levels in order.
      if (!is_finite_code(array.get(i), format))
        array.set(i, (array.get(i) & format.sign_bit()) | format.largest_code());
    }
  }
  for (auto& [name, argument] : step.arguments) {
    if (!is_finite_constant(argument, definition_of(step.op).parameter(name)))
      argument = Constant::of(1);
  }
}

/// Puts ones where a result is out of range. If that fails, ones go everywhere.
void bring_into_range(Case& single) {
  for (int round = 0; round < kRepairRounds; ++round) {
    const Call call = first_call(single);
    const std::vector<int64_t> bad = out_of_range(call);
    if (bad.empty()) return;
    const bool everywhere = round + 2 >= kRepairRounds;
    // At some scales, an 8-bit float has no 1.
    for (Tensor& tensor : single.tensors) {
      if (everywhere) tensor.array.encoding.scale = 0;
    }
    for (auto& [name, argument] : single.program.front().arguments) {
      const Parameter& parameter = definition_of(call.step.op).parameter(name);
      if (everywhere && std::holds_alternative<Constant>(argument) && name != "tolerance")
        argument = Constant::of(1);
      const auto* view = std::get_if<View>(&argument);
      if (view == nullptr || parameter.role == Role::output) continue;
      Placement placement = Placement::of(*view, single.tensors);
      const bool lines_up = parameter.role != Role::whole && parameter.role != Role::scalar;
      if (lines_up) placement = placement.broadcast_to(call.written().shape);
      const std::vector<Address> addresses = placement.addresses();
      const auto set_to_one = [&](int64_t i) {
        Array& array = single.tensors[addresses[i].tensor].array;
        array.set(addresses[i].index, code_of_one(array.encoding));
      };
      if (lines_up && call.results.size() == 1) std::ranges::for_each(bad, set_to_one);
      for (int64_t i = 0; everywhere && i < std::ssize(addresses); ++i) set_to_one(i);
    }
  }
}

/// A limit on an axis implies that the axis exists.
int64_t rank_implied_by(const Limits& limits) {
  int64_t rank = limits.axes.contains("m") ? 2 : limits.axes.contains("n") ? 1 : 0;
  for (int64_t axis = rank; axis < limits::kRank && !limits.axes.empty(); ++axis) {
    if (limits.axes.contains(std::to_string(axis))) rank = axis + 1;
  }
  return rank;
}

bool has_allowed_shape(const Case& single, const Limits& limits) {
  const Step& step = single.program.front();
  const Shape shape = principal_shape(step, single);
  for (const auto& [name, sizes] : limits.axes) {
    if (step.is_tensor(name) && !definition_of(step.op).parameter(name).can_stretch &&
        !sizes.has(Placement::of(step.view(name), single.tensors).size()))
      return false;
  }
  return fitted(shape, limits, 0) == shape;
}

class LimitedBackend final : public Backend {
 public:
  LimitedBackend(std::unique_ptr<Backend> inner, const Limits& given)
      : inner_(std::move(inner)), description_(inner_->description()), given_(given) {
    const bool names_its_ops = !description_.kernels.empty();
    for (const Op op : all_ops()) {
      if (names_its_ops ? !description_.kernels.contains(op) : !computes_elements(op)) continue;
      Limits& limits = description_.kernels[op].limits;
      limits = limits & given;
    }
    description_.whole_programs &= given == Limits{};
    if (auto* fencing = dynamic_cast<Fencing*>(inner_.get()))
      fencing->keep_alignment(given.alignment);
  }

  const Description& description() const override { return description_; }

  Outcome run(const Case& program) override {
    if (!description_.whole_programs) {
      // A backend copies what does not lie as its kernel declared, so only the user's word counts.
      Limits limits = declared_limits(*this, program.program.front().op);
      limits.alignment = given_.alignment;
      limits.contiguous = given_.contiguous;
      if (limits != Limits{} && !is_within(program, limits))
        return {.status = Outcome::Status::not_offered, .message = "is outside the stated limits"};
    }
    return inner_->run(program);
  }

 private:
  std::unique_ptr<Backend> inner_;
  Description description_;
  Limits given_;
};

}  // namespace

std::optional<Shape> fitted(Shape shape, const Limits& limits, int64_t least_rank) {
  const Sizes ranks =
      limits.ranks & Sizes::range(std::max(least_rank, rank_implied_by(limits)), limits::kRank);
  if (ranks.is_empty()) return std::nullopt;
  const int64_t rank = ranks.fitted(std::ssize(shape));
  for (; std::ssize(shape) > rank; shape.erase(shape.begin())) {
    if (shape.size() > 1) shape[1] *= shape[0];
  }
  shape.insert(shape.begin(), rank - std::ssize(shape), 1);
  // What an axis gains or loses, the ones before it make up for.
  double owed = 1;
  for (int64_t axis = rank - 1; axis >= 0; --axis) {
    const Sizes sizes = limits.sizes_of(axis, rank);
    if (sizes.is_empty()) return std::nullopt;
    const double wanted = static_cast<double>(shape[axis]) * owed;
    shape[axis] = sizes.fitted(static_cast<int64_t>(std::ceil(wanted)));
    owed = wanted > 0 && shape[axis] > 0 ? wanted / static_cast<double>(shape[axis]) : 1;
    if (owed > 0.5 && owed < 1) owed = 1;
  }
  // The longest axis gives way first.
  if (element_count(shape, INT64_MAX) > limits.elements) {
    std::vector<int64_t> axes(rank);
    std::iota(axes.begin(), axes.end(), 0);
    std::ranges::stable_sort(axes, std::greater(), [&](int64_t axis) { return shape[axis]; });
    for (const int64_t axis : axes) {
      const Sizes sizes = limits.sizes_of(axis, rank);
      const int64_t others = element_count(shape, INT64_MAX) / shape[axis];
      shape[axis] =
          std::min(shape[axis],
                   std::max(sizes.at_most(limits.elements / others).value_or(0), sizes.fitted(1)));
    }
  }
  return element_count(shape, INT64_MAX) <= limits.elements ? std::optional(shape) : std::nullopt;
}

void fit(Case& single, const Limits& limits) {
  Step& step = single.program.front();
  for (const std::string& name : limits.scalars) {
    if (!step.is_tensor(name) || definition_of(step.op).parameter(name).role != Role::element)
      continue;
    Array& old = single.tensors[step.view(name).tensor].array;
    // A stretched operand is never copied, so a kernel that takes no strides needs it in full.
    if (limits.contiguous && is_stretched(single) && old.size() > 1) {
      old.fill(old.get(0));
      continue;
    }
    Array scalar = Array::zeros(old.encoding, {});
    if (old.size() > 0) scalar.set(0, old.get(0));
    step.arguments[name] = add_tensor(single, name, std::move(scalar));
  }
  if (limits.finite) make_finite(single);
  if (limits.in_range) bring_into_range(single);
  if (limits.alignment == 1) return;
  for (Tensor& tensor : single.tensors)
    tensor.misalignment -=
        tensor.misalignment % std::max<int64_t>(limits.alignment / tensor.array.width(), 1);
}

void fence_to_keep_alignment(Case& single, int64_t alignment) {
  const int64_t count =
      element_count(principal_shape(single.program.front(), single), limits::kStretchedElements);
  const auto is_ragged = [&](const Tensor& tensor) {
    return (tensor.full_size() | count) * tensor.array.width() % alignment != 0;
  };
  if (single.machine.fence == Fence::after && std::ranges::any_of(single.tensors, is_ragged))
    single.machine.fence = Fence::before;
}

bool is_within(const Case& single, const Limits& limits) {
  bool holds = limits.allows(cell_of(single).types) && has_allowed_shape(single, limits);
  const Shape shape = principal_shape(single.program.front(), single);
  for_each_tensor(single, [&](const Parameter& parameter, const View& view) {
    const Placement placement = Placement::of(view, single.tensors);
    const Tensor& tensor = single.tensors[placement.tensor];
    const bool is_scalar = limits.scalars.contains(std::string(parameter.name));
    const bool is_broadcast = parameter.role == Role::element && !is_scalar &&
                              tensor.stretched.empty() && placement.shape != shape;
    const int64_t start = (tensor.misalignment | placement.offset) * tensor.array.width();
    holds = holds && start % limits.alignment == 0 &&
            (!is_scalar || placement.size() == 1 ||
             (!tensor.stretched.empty() && tensor.array.is_uniform())) &&
            (!limits.contiguous || (placement.is_contiguous() && !is_broadcast));
  });
  if (!holds || !limits.finite) return holds;
  const Call call = first_call(single);
  return has_finite_inputs(call) && (!limits.in_range || out_of_range(call).empty());
}

std::unique_ptr<Backend> limited(std::unique_ptr<Backend> backend, const Limits& given) {
  return std::make_unique<LimitedBackend>(std::move(backend), given);
}

Limits declared_limits(const Backend& backend, Op op) {
  const auto& kernels = backend.description().kernels;
  return kernels.contains(op) ? kernels.at(op).limits : Limits{};
}

}  // namespace tilecheck::properties
