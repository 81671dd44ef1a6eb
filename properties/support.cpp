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

struct Reply {
  std::optional<Features> features;
  bool broke = false;  // It hung or crashed, and was asked no more.
};

Reply ask(Backend& backend, const Cell& cell) {
  Reply reply;
  const auto accepts = [&](std::optional<Feature> feature) {
    const Outcome::Status status = backend.run(sample_case(cell, feature)).status;
    reply.broke = status == Outcome::Status::hung || status == Outcome::Status::crashed;
    return !Outcome{status}.is_void();
  };
  if (!accepts({})) return reply;
  Features features;
  for (const Feature feature : features_of(cell)) {
    if (!reply.broke && accepts(feature)) features.add(feature);
  }
  return {features, reply.broke};
}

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
  return ask(backend, cell).features;
}

Support probe_support(std::span<Backend* const> backends, const std::vector<Op>& ops) {
  if (backends.front()->description().whole_programs) return full_support(ops);
  std::vector<Cell> cells;
  for (const Op op : ops) std::ranges::copy(cells_of(op), std::back_inserter(cells));

  // An op's cells after the first that hangs or crashes count as supported without being asked,
  // since each question could cost a timeout or a restart; the run will report the fault. What a
  // job that ran ahead has learnt of them is dropped, so that the jobs make no difference.
  std::mutex mutex;
  std::map<Op, std::set<int64_t>> broken;
  const auto follows_a_break = [&](int64_t i) {
    const std::lock_guard lock(mutex);
    const std::set<int64_t>& places = broken[cells[i].op];
    return !places.empty() && *places.begin() < i;
  };
  std::vector<Reply> replies(cells.size());
  share_among(backends, std::ssize(cells), [&](Backend& backend, int64_t i) {
    if (!follows_a_break(i)) replies[i] = ask(backend, cells[i]);
    const std::lock_guard lock(mutex);
    if (replies[i].broke) broken[cells[i].op].insert(i);
    return true;
  });
  Support support;
  for (int64_t i = 0; i < std::ssize(cells); ++i) {
    const std::optional<Features> features = follows_a_break(i) ? Features() : replies[i].features;
    if (features) support[cells[i]] = *features;
  }
  return support;
}

}  // namespace tilecheck::properties
