#include "properties/support.h"

#include <algorithm>
#include <mutex>
#include <set>

#include "properties/generators/generate.h"
#include "properties/jobs.h"
#include "reference/interpreter.h"
#include "reference/op.h"

namespace tilecheck::properties {
namespace {

bool takes(Op op, std::string_view name) {
  return std::ranges::count(definition_of(op).parameters, name, &Parameter::name) > 0;
}

/// Asks one backend about cells. Once an op has hung or crashed it asks no more about that op,
/// since each question could then cost a timeout or a restart; the run will report the fault.
class Prober {
 public:
  std::optional<Features> ask(Backend& backend, const Cell& cell) {
    if (!accepts(backend, cell, {})) return std::nullopt;
    Features features;
    for (const Feature feature : features_of(cell)) {
      if (!is_broken(cell.op) && accepts(backend, cell, feature)) features.add(feature);
    }
    return features;
  }

 private:
  bool is_broken(Op op) {
    const std::lock_guard lock(mutex_);
    return broken_.contains(op);
  }

  bool accepts(Backend& backend, const Cell& cell, std::optional<Feature> feature) {
    if (is_broken(cell.op)) return true;
    const Outcome::Status status = backend.run(sample_case(cell, feature)).status;
    if (status == Outcome::Status::hung || status == Outcome::Status::crashed) {
      const std::lock_guard lock(mutex_);
      broken_.insert(cell.op);
    }
    return status != Outcome::Status::unsupported;
  }

  std::mutex mutex_;
  std::set<Op> broken_;
};

}  // namespace

std::vector<Feature> features_of(const Cell& cell) {
  std::vector<Feature> features;
  const auto add_if = [&](bool applies, std::initializer_list<Feature> some) {
    if (applies) features.insert(features.end(), some);
  };
  const Op op = cell.op;
  const Type out = op == Op::scaled_add ? cell.types.front() : cell.types.back();
  const bool mixed_multiply = op == Op::multiply && cell.types[0] != cell.types[1];
  const bool may_select =
      op == Op::scaled_add && (out == Type::f16 || cell.types == std::vector{Type::f32, Type::f16});
  add_if(op == Op::scaled_add, {Feature::a, Feature::subtract, Feature::x_minus_ax_plus_by});
  add_if(op == Op::scaled_add || takes(op, "epsilon"), {Feature::tensor_scalar});
  add_if(op == Op::check_accuracy || mixed_multiply || may_select, {Feature::tolerance});
  add_if(takes(op, "overflow") && (is_float(out) || mixed_multiply),
         {Feature::overflow_nan, Feature::overflow_saturate, Feature::overflow_saturate_all});
  add_if(std::ranges::any_of(cell.types, is_scalable), {Feature::scale});
  add_if(op == Op::histogram, {Feature::absolute, Feature::accumulate});
  return features;
}

bool needs_tolerance(const Case& single) {
  const Step& step = single.program.front();
  if (!takes(step.op, "tolerance") || step.constant("tolerance").is_zero()) return false;
  Call call = first_call(single);
  const Array as_given = exact_kernel(call);
  call.step.arguments["tolerance"] = Constant::of(0);
  return exact_kernel(call) != as_given;
}

Support full_support(const std::vector<Op>& ops) {
  Support support;
  for (const Op op : ops) {
    for (const Cell& cell : cells_of(op)) {
      Features& features = support[cell];
      for (const Feature feature : features_of(cell)) features.add(feature);
    }
  }
  return support;
}

std::optional<Features> probe_cell(Backend& backend, const Cell& cell) {
  if (std::ranges::count(cells_of(cell.op), cell) == 0) return std::nullopt;
  return Prober().ask(backend, cell);
}

Support probe_support(std::span<Backend* const> backends, const std::vector<Op>& ops) {
  if (backends.front()->description().whole_programs) return full_support(ops);
  std::vector<Cell> cells;
  for (const Op op : ops) std::ranges::copy(cells_of(op), std::back_inserter(cells));

  Prober prober;
  std::vector<std::optional<Features>> answers(cells.size());
  share_among(backends, std::ssize(cells), [&](Backend& backend, int64_t i) {
    answers[i] = prober.ask(backend, cells[i]);
    return true;
  });
  Support support;
  for (size_t i = 0; i < cells.size(); ++i) {
    if (answers[i]) support[cells[i]] = *answers[i];
  }
  return support;
}

}  // namespace tilecheck::properties
