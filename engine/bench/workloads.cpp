#include "workloads.h"

#include <fmt/format.h>

#include <set>

namespace tilecheck::engine::bench {
namespace {

using enum Type;
using oracle::rounded;

constexpr Type kFloats[] = {f32, f16, bf16};
constexpr Type kIntegers[] = {i8, u8, i16, u16, i32, u32, i64, u64};

Slot written(Type type) { return {type, Access::write}; }
Slot scalar(Type type, Values values) { return {type, Access::read, values, Shape{}}; }

std::string title(std::string_view op, Type type) {
  return fmt::format("{} {}", op, name_of(type));
}

// Integer results wrap.
Real stored(Real value, Type type) { return oracle::converted(value, type, type); }

Workload cast_of(Type from, Type to) {
  return {.name = fmt::format("{} -> {}", name_of(from), name_of(to)),
          .slots = {{from}, written(to)},
          .append = [](Graph&, Program& p, const Tensors& t, double) { cast(p, t[0], t[1]); },
          .element = [=](const Reals& v) { return oracle::converted(v[0], from, to); },
          .one_line = [](const std::vector<Array>& a) { cast(a[0], a[1]); }};
}

Workload scaled_add_of(Type x, Type y, std::optional<Form> two_scales = {}) {
  const double a = oracle::is_float(x) ? kA : 3;
  const double b = oracle::is_float(x) ? kB : 7;
  ScaledAddOptions options;
  if (two_scales) options = {.a = a, .form = *two_scales};
  const bool plus_x = two_scales == Form::x_minus_ax_plus_by;
  const std::string term = x == y ? "b*y" : fmt::format("b*({} y)", name_of(y));
  return {.name = fmt::format("{} {} {}", name_of(x),
                              plus_x       ? "x - a*x +"
                              : two_scales ? "a*x +"
                                           : "x +=",
                              term),
          .slots = {{x, Access::update}, {y}},
          .append = [=](Graph&, Program& p, const Tensors& t,
                        double sign) { scaled_add(p, t[0], t[1], sign * b, options); },
          .element =
              [=](const Reals& v) {
                const Real by = b * (oracle::is_float(x) ? rounded(v[1], f32) : v[1]);
                return stored((plus_x ? v[0] - a * v[0] : two_scales ? a * v[0] : v[0]) + by, x);
              },
          .one_line = [=](const std::vector<Array>& t) { scaled_add(t[0], t[1], b, options); }};
}

Workload histogram_of(Type type, int64_t levels) {
  return {.name = fmt::format("histogram {}, {} levels", name_of(type), levels),
          .slots = {{type},
                    {type, Access::read, Values::levels, Shape{levels}},
                    {u32, Access::write, Values::normal, Shape{levels + 1}}},
          .append = [](Graph&, Program& p, const Tensors& t,
                       double) { histogram(p, t[0], t[1], t[2]); },
          .reduction =
              [](const Reals& x, const Reals& edges) {
                Reals counts(edges.size() + 1);
                for (const Real v : x) ++counts[std::ranges::upper_bound(edges, v) - edges.begin()];
                return counts;
              },
          .one_line = [](const std::vector<Array>& a) { histogram(a[0], a[1], a[2]); }};
}

Workload bias_of(Type type, int64_t inner) {
  return {
      .name = fmt::format("bias {}, inner {}", name_of(type), inner),
      .slots = {{type, Access::update}, {type, Access::read, Values::normal, Shape{inner}}},
      .append = [](Graph&, Program& p, const Tensors& t, double) { add_bias(p, t[0], t[1], t[0]); },
      .element = [=](const Reals& v) { return rounded(v[0] + v[1], type); },
      .inner = inner};
}

Workload bias_grad_of(Type type) {
  constexpr int64_t kChannels = 64;
  return {.name = title("bias_grad", type),
          .slots = {{type}, {type, Access::write, Values::normal, Shape{kChannels}}},
          .append = [](Graph&, Program& p, const Tensors& t, double) { bias_grad(p, t[0], t[1]); },
          .reduction =
              [=](const Reals& x, const Reals&) {
                Reals sums(kChannels);
                for (size_t i = 0; i < x.size(); ++i) sums[i % kChannels] += x[i];
                return sums;
              },
          .inner = kChannels};
}

Workload clamp_of(Type type) {
  return {
      .name = title("clamp", type),
      .slots = {{type}, scalar(type, Values::minus_one), scalar(type, Values::one), written(type)},
      .append = [](Graph&, Program& p, const Tensors& t,
                   double) { clamp(p, t[0], t[1], t[2], t[3]); },
      .element = [](const Reals& v) { return std::min(std::max(v[0], v[1]), v[2]); }};
}

Workload select_of(Type type) {
  return {.name = title("select", type),
          .slots = {{type}, {type}, {boolean, Access::read, Values::mask}, written(type)},
          .append = [](Graph&, Program& p, const Tensors& t,
                       double) { select(p, t[0], t[1], t[2], t[3]); },
          .element = [](const Reals& v) { return v[2] != 0 ? v[0] : v[1]; }};
}

template <class Function>
Workload binary_of(std::string_view name, Type type,
                   void (*op)(Steps&, const Tensor&, const Tensor&, const Tensor&, OwnOverflow),
                   Function function) {
  return {
      .name = title(name, type),
      .slots = {{type}, {type}, written(type)},
      .append = [=](Graph&, Program& p, const Tensors& t, double) { op(p, t[0], t[1], t[2], {}); },
      .element = [=](const Reals& v) { return stored(function(v[0], v[1]), type); }};
}

void plain_multiply(Steps& steps, const Tensor& x, const Tensor& y, const Tensor& out,
                    OwnOverflow) {
  multiply(steps, x, y, out);
}

Workload variance_of(bool to_variance, Type from, Type to) {
  constexpr float kEpsilon = 1e-3F;
  return {.name = fmt::format("{} {} -> {}",
                              to_variance ? "inv_std_dev_to_variance" : "variance_to_inv_std_dev",
                              name_of(from), name_of(to)),
          .slots = {{from, Access::read, Values::positive}, written(to)},
          .append =
              [=](Graph&, Program& p, const Tensors& t, double) {
                to_variance ? inv_std_dev_to_variance(p, t[0], kEpsilon, t[1])
                            : variance_to_inv_std_dev(p, t[0], kEpsilon, t[1]);
              },
          .element =
              [=](const Reals& v) {
                return rounded(
                    to_variance ? 1 / (v[0] * v[0]) - kEpsilon : 1 / std::sqrt(v[0] + kEpsilon),
                    to);
              }};
}

Workload chain(bool fuse) {
  const auto append = [](Graph& graph, Program& p, const Tensors& t, double sign) {
    const Tensor wide = graph.add_temporary(f32, t[0].shape());
    cast(p, t[0], wide);
    clamp(p, wide, t[1], t[2], wide);
    scaled_add(p, t[3], wide, sign * kB);
    cast(p, t[3], t[4]);
  };
  return {.name = fuse ? "chain" : "chain, unfused",
          .slots = {{f16},
                    scalar(f32, Values::minus_one),
                    scalar(f32, Values::one),
                    {f32, Access::update},
                    written(bf16)},
          .append = append,
          .element =
              [](const Reals& v) {
                return rounded(rounded(v[3] + kB * std::clamp(v[0], v[1], v[2]), f32), bf16);
              },
          .fuse = fuse};
}

Workload under(Workload workload, std::string_view name, const Behaviour& behaviour) {
  workload.name += fmt::format(", {}", name);
  workload.stochastic = behaviour.rounding == Rounding::stochastic;
  workload.one_line = nullptr;
  workload.append = [behaviour, inner = workload.append](Graph& graph, Program& p, const Tensors& t,
                                                         double sign) {
    Program body;
    inner(graph, body, t, sign);
    p.with_behaviour(behaviour, body);
  };
  return workload;
}

void add_ops_of(Type type, std::vector<Workload>& all) {
  all.push_back(select_of(type));
  all.push_back(
      {.name = title("copy", type),
       .slots = {{type}, written(type)},
       .append = [](Graph&, Program& p, const Tensors& t, double) { copy(p, t[0], t[1]); },
       .element = [](const Reals& v) { return v[0]; }});
  all.push_back({.name = title("fill", type),
                 .slots = {written(type)},
                 .append = [](Graph&, Program& p, const Tensors& t, double) { fill(p, t[0], 1); },
                 .element = [](const Reals&) { return 1; }});
  if (type > f64) all.insert(all.end(), {histogram_of(type, 16), histogram_of(type, 256)});

  const bool is_arithmetic = std::ranges::count(kFloats, type) != 0;
  if (!is_arithmetic && std::ranges::count(kIntegers, type) == 0) return;
  all.insert(all.end(),
             {binary_of("add", type, add, std::plus()),
              binary_of("subtract", type, subtract, std::minus()),
              binary_of("multiply", type, plain_multiply, std::multiplies()), clamp_of(type),
              scaled_add_of(type, type), scaled_add_of(type, type, Form::add)});
  if (!is_arithmetic) return;
  all.insert(all.end(), {binary_of("divide", type, divide, std::divides()), bias_of(type, 64),
                         bias_grad_of(type), scaled_add_of(type, type, Form::x_minus_ax_plus_by),
                         variance_of(false, type, type), variance_of(true, type, type)});
}

}  // namespace

std::vector<Workload> table_workloads() {
  Workload transposed = scaled_add_of(f32, f32);
  transposed.name += ", y transposed";
  transposed.transposed = true;
  return {scaled_add_of(f32, f32),
          scaled_add_of(f32, f32, Form::add),
          scaled_add_of(f16, f16),
          scaled_add_of(bf16, bf16),
          scaled_add_of(f32, f16),
          scaled_add_of(f16, f16, Form::add),
          transposed,
          cast_of(f32, f16),
          cast_of(f16, f32),
          cast_of(f32, bf16),
          cast_of(f32, e4m3fn),
          cast_of(f32, e5m2),
          cast_of(f32, e4m3fnuz),
          cast_of(e4m3fn, f32),
          cast_of(f16, e4m3fn),
          cast_of(f32, i8),
          histogram_of(f32, 16),
          histogram_of(f32, 256),
          histogram_of(f16, 16),
          histogram_of(f16, 256),
          bias_of(f32, 3),
          bias_of(f32, 64),
          bias_of(f16, 3),
          bias_of(f16, 64),
          clamp_of(f32),
          select_of(f32),
          chain(true),
          chain(false)};
}

std::vector<Workload> op_workloads() {
  std::vector<Workload> all;
  for (const Type from : {f32, f16, bf16, e4m3fn}) {
    for (const Type to : {f32, f16, bf16, e4m3fn}) {
      if (from != to) all.push_back(cast_of(from, to));
    }
  }
  for (const Type type : kFloats) add_ops_of(type, all);
  all.push_back({.name = "check_accuracy f32",
                 .slots = {{f32}, written(boolean)},
                 .append = [](Graph&, Program& p, const Tensors& t,
                              double) { check_accuracy(p, t[0], t[1], 0x1p-12); },
                 .element =
                     [](const Reals& v) {
                       return std::abs(rounded(v[0], f16) - v[0]) < std::abs(v[0]) * 0x1p-12 ? 1
                                                                                             : 0;
                     }});
  all.push_back({.name = "multiply f16 by an f32 scalar",
                 .slots = {{f16}, scalar(f32, Values::normal), written(f16)},
                 .append = [](Graph&, Program& p, const Tensors& t,
                              double) { multiply(p, t[0], t[1], t[2], {.tolerance = 0}); },
                 .element = [](const Reals& v) { return rounded(v[0] * v[1], f16); }});
  return all;
}

std::vector<Workload> all_workloads() {
  std::vector<Workload> all = op_workloads();
  for (int i = 0; i < kTypeCount; ++i) {
    const auto type = static_cast<Type>(i);
    add_ops_of(type, all);
    for (int to = 0; to < kTypeCount; ++to) all.push_back(cast_of(type, static_cast<Type>(to)));
    for (const Type x : kFloats) all.push_back(scaled_add_of(x, type));
  }
  for (const Type from : kFloats) {
    for (const Type to : kFloats)
      all.insert(all.end(), {variance_of(false, from, to), variance_of(true, from, to)});
  }
  for (const Workload& plain :
       {cast_of(f32, bf16), cast_of(f32, e4m3fn), scaled_add_of(f16, f16)}) {
    all.insert(all.end(), {under(plain, "stochastic", {.rounding = Rounding::stochastic}),
                           under(plain, "traps on", {.trap_divide_by_zero = true})});
  }
  std::set<std::string> seen;
  std::erase_if(all, [&](const Workload& workload) { return !seen.insert(workload.name).second; });
  return all;
}

}  // namespace tilecheck::engine::bench
