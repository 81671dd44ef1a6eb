// The passes that replace operands by plainer ones with the same values.
#include <algorithm>
#include <numeric>

#include "properties/generators/views.h"
#include "properties/shrink/passes.h"
#include "reference/programs/stretch.h"

namespace tilecheck::properties {

using namespace reference;

namespace {

using Kind = Transform::Kind;

Array values_of(const View& view, const Case& within) {
  std::vector<Array> memory(within.tensors.size());
  for (const size_t tensor : view.sources()) memory[tensor] = within.tensors[tensor].array;
  return Placement::of(view, within.tensors).gather(memory);
}

/// Gives the only op's operand a tensor of its own, with the old one's mapping and alignment,
/// and this chain, whose values are then set.
Case with_operand(Case program, const std::string& name, const Shape& stored,
                  std::vector<Transform> chain, const Array& values) {
  Step& step = *only_op(program);
  const Tensor old{{},
                   {},
                   false,
                   program.tensors[step.view(name).tensor].mapping,
                   program.tensors[step.view(name).tensor].misalignment};
  View view = add_tensor(program, name + "_", Array::zeros(values.encoding, stored));
  Tensor& added = program.tensors[view.tensor];
  added = {added.name, std::move(added.array), false, old.mapping, old.misalignment};
  // Neighbours that are not zero show a stray write of zero, as well as one of a result.
  added.array.fill(0x5555555555555555U & values.encoding.format().mask());
  view.transforms = std::move(chain);
  write_through(view, values, program);
  step.arguments[name] = std::move(view);
  return program;
}

/// Offers the operand behind each view of a single transform.
bool behind_one_transform(const Case& program, const std::string& name, int64_t old_step,
                          const Offer& offer) {
  const Array values = values_of(only_op(program)->view(name), program);
  const Shape& shape = values.shape;
  const auto behind = [&](const Shape& stored, Transform transform) {
    return offer(with_operand(program, name, stored, {std::move(transform)}, values));
  };
  for (auto axis = std::ssize(shape) - 1; axis >= 0; --axis) {
    if (behind(shape, {Kind::reverse, axis})) return true;
    for (const int64_t step : {int64_t{1}, int64_t{2}, old_step / 2, old_step}) {
      Shape stored = shape;
      stored[axis] = shape[axis] * step + 2;
      if (step > 0 && values.size() * step < (1 << 24) &&
          behind(stored, {Kind::slice, axis, 1, stored[axis] - 1, step}))
        return true;
    }
    Shape stored = shape;
    stored[axis] = 1;
    if (behind(stored, {.kind = Kind::broadcast, .dims = shape})) return true;
  }
  std::vector<int64_t> axes(shape.size());
  std::iota(axes.rbegin(), axes.rend(), 0);
  return shape.size() > 1 &&
         behind({shape.rbegin(), shape.rend()}, {.kind = Kind::permute, .dims = axes});
}

/// The case of one op on plain tensors, on the same machine.
Case plain_on_machine(const Call& call, const Case& original) {
  Case plain = plain_case(call);
  plain.machine = original.machine;
  for (Tensor& tensor : plain.tensors) {
    const Tensor& old = original.tensors[original.program.front().view(tensor.name).tensor];
    tensor.mapping = old.mapping;
    tensor.misalignment = old.misalignment;
  }
  return plain;
}

/// The call as one of a lower rank: a vector, or else rows as long as its last axis.
Call with_rank(Call call, int64_t rank) {
  const OpDefinition& op = definition_of(call.step.op);
  const Parameter& principal = op.principal();
  const Shape old = op.reduces() ? call.input(principal.name).shape : call.written().shape;
  const int64_t count = element_count(old);
  if (std::ssize(old) <= rank || count == 0 || op.least_rank() > 0) return call;
  const Shape shape = rank == 1 ? Shape{count} : Shape{count / old.back(), old.back()};
  if (op.is_element_wise()) return reshaped(std::move(call), shape);
  if (op.reduces()) call.inputs.find(principal.name)->second.shape = shape;
  return call;
}

}  // namespace

bool one_group(const FailingCase& failing, const Offer& offer) {
  const Case& program = failing.program;
  if (program.program.size() != 1) return false;
  const OpDefinition& op = definition_of(program.program[0].op);
  if ((!op.is_element_wise() && op.group.empty()) || (op.reduces() && is_stretched(program)) ||
      execute(program, [](const Call& call) {
        return Array::zeros(call.out(), call.written().shape);
      }).refusal) {
    return false;
  }
  Call call = first_call(program);
  if (failing.verdict.observation) call.asked = failing.verdict.observation->call.asked;
  std::vector<int64_t> suspects = failing.verdict.wrong;
  if (suspects.empty() && call.written().size() > 0) suspects = {0};
  if (suspects.size() > 3)
    suspects = {suspects.front(), suspects[suspects.size() / 2], suspects.back()};
  return std::ranges::any_of(suspects, [&](int64_t i) {
    const Call single = groups_holding(call, {i});
    return offer(plain_case(single)) || offer(plain_on_machine(single, program));
  });
}

bool plainer_views(const FailingCase& failing, const Offer& offer) {
  const Case& program = failing.program;
  const Step* step = only_op(program);
  if (step == nullptr || !has_valid_views(*step, program)) return false;

  std::vector<Case> bases;
  if (const auto& seen = failing.verdict.observation; seen && step == &program.program.front()) {
    for (const int64_t rank : {1, 2, 99})
      bases.push_back(plain_on_machine(with_rank(seen->call, rank), program));
  }
  if (std::ranges::any_of(bases, offer)) return true;
  bases.push_back(program);

  for (const auto& [name, argument] : step->arguments) {
    const auto* view = std::get_if<View>(&argument);
    if (view == nullptr) continue;
    // The first links of the chain give way to a tensor that holds their result.
    for (auto cut = view->transforms.end();; --cut) {
      const Array head = values_of({view->tensor, {view->transforms.begin(), cut}}, program);
      Case candidate = with_operand(program, name, head.shape, {}, head);
      std::get<View>(only_op(candidate)->arguments[name])
          .transforms.assign(cut, view->transforms.end());
      if (offer(std::move(candidate))) return true;
      if (cut == view->transforms.begin()) break;
    }
    if (view->transforms.empty()) continue;
    const Placement placement = Placement::of(*view, program.tensors);
    const int64_t old_step = placement.strides.empty() ? 1 : std::abs(placement.strides.back());
    for (const Case& base : bases) {
      if (behind_one_transform(base, name, old_step, offer)) return true;
    }
  }
  return false;
}

}  // namespace tilecheck::properties
