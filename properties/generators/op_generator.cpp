#include "properties/generators/op_generator.h"

#include <algorithm>

#include "properties/generators/scalars.h"
#include "properties/generators/shapes.h"
#include "properties/generators/sums.h"

namespace tilecheck::properties {

using namespace reference;

namespace {

constexpr int64_t kLongestOtherAxis = 40;

/// Gives each operand a shape and an encoding that agree with those of the others.
class Outliner {
 public:
  Outliner(const Cell& cell, Builder& b) : cell_(cell), b_(b), op_(definition_of(cell.op)) {
    const Parameter& principal = op_.principal();
    const Shape shape = with_rank_of(cell.op, b.shape(op_.least_rank()));
    const int64_t named = principal.least_rank();
    for (int64_t axis = 0; axis < named; ++axis) extents_[principal.axes[axis]] = {shape[axis]};
    extents_[kMoreAxes] = {shape.begin() + named, shape.end()};
  }

  Shape shape_of(const Parameter& parameter) {
    if (parameter.role == Role::element && parameter.name != op_.principal().name)
      return shape_of(op_.parameter(op_.results.front()));
    Shape shape;
    for (const std::string_view axis : parameter.axes) {
      if (!extents_.contains(axis)) extents_[axis] = {b_.draw().log_uniform(kLongestOtherAxis)};
      shape.insert(shape.end(), extents_[axis].begin(), extents_[axis].end());
    }
    return shape;
  }

  Encoding encoding_of(std::string_view name) {
    if (std::ranges::count(op_.share_metadata, name) > 0) name = op_.share_metadata.front();
    if (!encodings_.contains(name)) encodings_[name] = b_.encoding(cell_.type_of(name));
    return encodings_[name];
  }

  Array values_of(const Parameter& parameter) {
    const Shape shape = shape_of(parameter);
    const Encoding encoding = encoding_of(parameter.name);
    const std::optional<int64_t> group = parameter.axis(op_.group);
    if (!op_.sums() || !group || &parameter != &op_.principal() || !is_float(encoding.type) ||
        !b_.wants_countable_terms())
      return b_.values(encoding, shape, encoding_of(op_.results.front()));
    const Plan& plan = b_.plan();
    Array terms = countable_terms(encoding, shape, plan.stretched.empty() ? shape : plan.stretched,
                                  *group, b_.draw().bulk());
    if (!plan.stretched.empty() && !plan.support.limits.finite)
      add_special_terms(terms, *group, b_.draw().bulk());
    return terms;
  }

 private:
  const Cell& cell_;
  Builder& b_;
  const OpDefinition& op_;
  std::map<std::string_view, Shape> extents_;  // Several, for `kMoreAxes`.
  std::map<std::string_view, Encoding> encodings_;
};

}  // namespace

const OpGenerator& generator_of(Op op) {
  static const steps::Generators all = steps::from_every_file();
  static const OpGenerator none;
  const auto found = std::ranges::find(all, name_of(op), &OpGenerator::op);
  return found == all.end() ? none : *found;
}

Step draw_step(const Cell& cell, Builder& builder) {
  const auto own = generator_of(cell.op).draw;
  return (own != nullptr ? own : draw_from_signature)(cell, builder);
}

Step draw_from_signature(const Cell& cell, Builder& b) {
  const OpDefinition& op = definition_of(cell.op);
  Outliner outliner(cell, b);
  Step step{cell.op};
  for (const std::string_view result : op.results) {
    const Parameter& parameter = op.parameter(result);
    const std::string name(result);
    const Array initial =
        parameter.role == Role::updated
            ? outliner.values_of(parameter)
            : noise(outliner.encoding_of(name), outliner.shape_of(parameter), b.draw().bulk());
    step.arguments[name] =
        result == op.results.front() ? b.output(name, initial) : b.later_output(name, initial);
  }
  const bool tensor_scalars = b.uses(kTensorScalar);
  for (const Parameter& parameter : op.parameters) {
    const std::string name(parameter.name);
    if (parameter.role == Role::element) {
      step.arguments[name] = b.broadcast_input(name, outliner.values_of(parameter));
    } else if (parameter.role == Role::whole) {
      step.arguments[name] = b.input(name, outliner.values_of(parameter));
    } else if (parameter.role == Role::choice) {
      b.choose(step, name);
    } else if (parameter.role == Role::flag) {
      if (b.uses(name)) step.arguments[name] = true;
    } else if (!parameter.is_written() && (!parameter.optional || b.uses(name))) {
      const Constant value = draw_float_scale(b.draw());
      step.arguments[name] = value;
      if (parameter.role == Role::scalar && tensor_scalars)
        step.arguments[name] = b.scalar_tensor(name, Type::f32, value.value);
    }
  }
  return step;
}

// Kernels for the types that models compute in are the hand-tuned ones, with the most paths.
int usual_interest(const Cell& cell) {
  const bool one_type = cell.types.front() == cell.types.back();
  if (std::ranges::all_of(cell.types, is_arithmetic)) return one_type ? 10 : 4;
  return one_type || std::ranges::any_of(cell.types, is_arithmetic) ? 3 : 1;
}

}  // namespace tilecheck::properties
