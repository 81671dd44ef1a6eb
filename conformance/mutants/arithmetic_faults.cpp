// Faults of scaled add, the accuracy test, histograms and their neighbours.
#include "conformance/mutants/fault.h"

namespace tilecheck::conformance {

using namespace reference;

namespace {

bool has_constant_scales(const Scene& s) {
  return !s.step().is_tensor("a") && !s.step().is_tensor("b");
}

void scales_swapped(Scene& s) {
  if (!s.step().has("a") || !has_constant_scales(s) || s.step().choice("form") != "subtract")
    return;
  s.redo_with([](Call& call) { std::swap(call.step.arguments["a"], call.step.arguments["b"]); });
}

void tensor_b_not_negated(Scene& s) {
  if (!s.step().is_tensor("b") || s.step().has("a")) return;
  s.redo_with([](Call& call) { call.step.arguments.erase("form"); });
}

void tolerance_inverted(Scene& s) {
  if (!s.step().is_tensor("a") || !s.step().is_tensor("b")) return;
  const Array right = s.out();
  s.redo("a=exact b=exact");
  if (s.out() == right) s.redo("a=f16 b=f16");
}

void tolerance_never_set(Scene& s) {
  if (s.step().is_tensor("b") && !s.step().has("a") && s.step().choice("form") == "subtract")
    s.redo("b=exact");
}

// err <= t * |s| is err < t' * |s| for the next f64, or as good as.
void tolerance_not_strict(Scene& s) {
  s.redo_with([](Call& call) {
    const Bits next = to_float(call.step.constant("tolerance"), {Type::f64}).bits + 1;
    call.step.arguments["tolerance"] = Constant::of(decode(next, {Type::f64}));
  });
}

void scale_through_f32(Scene& s) {
  if (s.step().is_tensor("b")) return;
  s.redo_with([](Call& call) {
    call.step.arguments["b"] = Constant::of(nearest(call.step.constant("b"), Type::f32));
  });
}

void no_levels_unwritten(Scene& s) {
  if (s.input("levels").size() == 0) s.skip(0, 1);
}

void accumulate_overwrites(Scene& s) {
  s.redo_with([](Call& call) { call.step.arguments.erase("accumulate"); });
}

void absolute_ignored_on_many_levels(Scene& s) {
  if (s.input("levels").size() > 16)
    s.redo_with([](Call& call) { call.step.arguments.erase("absolute"); });
}

void bin_index_in_a_byte(Scene& s) {
  if (s.size() <= 256 || s.step().flag("accumulate")) return;
  s.out().set(0, s.out().get(0) + s.out().get(256));
  s.out().set(256, 0);
}

void square_overflows(Scene& s) {
  s.redo("steps=f16", 0, [&](int64_t i) { return !(abs(s.input("x").value(i)) < Real::of(256)); });
}

void select_quiets_nan(Scene& s) {
  for (int64_t i = 0; i < s.size(); ++i) {
    if (s.out().value(i).is_nan())
      s.out().set(i, s.out().get(i) | s.call().out().format().nan_code());
  }
}

void times_reciprocal(Scene& s) {
  if (s.placement("y").size() != 1) return;
  s.replace([&](int64_t i, const Real& x) {
    return to_float(x * nearest(Real::of(1) / s.input("y").value(i), Type::f32), s.call().out())
        .bits;
  });
}

}  // namespace

std::vector<Fault> arithmetic_faults() {
  return {
      {"scales-swapped", "scaled_add f16 f16", 1, scales_swapped},
      {"b-not-negated", "scaled_add f32 f16", 1, tensor_b_not_negated},
      {"b-not-negated-integers", "scaled_add i32 i32", 1, tensor_b_not_negated},
      {"scale-narrowed", "scaled_add bf16 bf16", 1, under("b=bf16")},
      {"integer-scale-through-f32", "scaled_add u32 u32", 1, scale_through_f32},
      {"y-narrowed", "scaled_add f16 f32", 1, under("y=f16")},
      {"product-rounded", "scaled_add f32 f32", 1, under("by=f32")},
      {"product-rounded-to-f32", "scaled_add f16 f32", 1, under("by=f32")},
      {"sum-through-f32", "scaled_add f16 f16", 1, under("via=f32")},
      {"sum-through-f64", "scaled_add f32 f32", 1, under("via=f64")},
      {"one-minus-a-rounded", "scaled_add f16 f16", 1, under("grouping=one_minus_a_first")},
      {"tolerance-inverted", "scaled_add f16 f16", 1, tolerance_inverted},
      {"tolerance-never-set", "scaled_add f16 f16", 1, tolerance_never_set},
      {"tolerance-not-strict", "scaled_add f16 f16", 1, tolerance_not_strict},
      {"accuracy-not-strict", "check_accuracy", 1, tolerance_not_strict},
      {"zero-scale-shortcut", "scaled_add f32 f32", 1, under("zero_scale=skips")},
      {"scalar-never-selected", "multiply f16 f32", 1, under("b=exact")},
      {"edge-in-lower-bin", "histogram f32 u32", 1, under("on_level=down")},
      {"nan-dropped", "histogram f16 u32", 1, under("histogram_nan=dropped")},
      {"nan-in-first-bin", "histogram e5m2 f32", 1, under("histogram_nan=first")},
      {"counts-stop-at-256", "histogram bf16 u32", 257, under("counter=bf16")},
      {"counts-stop-at-2048", "histogram f16 u64", 2049, under("counter=f16")},
      {"counts-stop-at-2-to-the-24", "histogram f32 u32", (1 << 24) + 1, under("counter=f32")},
      {"no-levels", "histogram f32 u32", 1, no_levels_unwritten},
      {"accumulate-overwrites", "histogram f16 f32", 1, accumulate_overwrites},
      {"absolute-ignored-past-16-levels", "histogram f32 u64", 1, absolute_ignored_on_many_levels},
      {"bin-index-in-a-byte", "histogram f32 u32", 1, bin_index_in_a_byte},
      {"clamp-loses-nan", "clamp f16", 1, under("clamp_nan=lo")},
      {"crossed-bounds-give-lo", "clamp i16", 1, under("crossed_bounds=lo")},
      {"square-overflows", "inv_std_dev_to_variance f16 f32", 1, square_overflows},
      {"epsilon-narrowed", "variance_to_inv_std_dev f16 f16", 1, under("b=f16")},
      {"select-quiets-nan", "select f32", 1, select_quiets_nan},
      {"divides-by-reciprocal", "divide f32 f32", 1, times_reciprocal},
      {"gradient-summed-in-f64", "bias_grad f32", 3, under("steps=f64")},
  };
}

}  // namespace tilecheck::conformance
