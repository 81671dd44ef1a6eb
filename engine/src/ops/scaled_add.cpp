#include <fmt/format.h>

#include <bit>
#include <cmath>
#include <limits>

#include "ops/check_accuracy.h"
#include "ops/op.h"
#include "runtime/op_planner.h"

namespace tilecheck::engine {
namespace {

constexpr std::string_view kScaledAdd = "scaled_add";

struct Arguments {
  // Calls visit(name, scale) for each given scale that is a T.
  template <class T, class Visit>
  void for_each_scale(Visit visit) const {
    if (const T* scale = std::get_if<T>(&b)) visit("b", *scale);
    if (const T* scale = options.a ? std::get_if<T>(&*options.a) : nullptr) visit("a", *scale);
  }

  Scalar b;
  ScaledAddOptions options;
};

bool selects_by_tolerance(Type x, Type y, const Arguments& arguments) {
  bool any_tensor = false;
  arguments.for_each_scale<Tensor>([&](auto, const auto&) { any_tensor = true; });
  if (any_tensor) return x == Type::f16 && y == Type::f16;
  return x == Type::f16 || (!arguments.options.a && x == Type::f32 && y == Type::f16);
}

// In the terms of Kernels::scaled_sum.
FloatScales float_scales(const OpPlanner& planner, const Arguments& arguments) {
  const ScaledAddOptions& options = arguments.options;
  float a = options.a ? planner.as_f32(*options.a) : 1;
  float b = planner.as_f32(arguments.b);
  if (selects_by_tolerance(planner.format(0).type, planner.format(1).type, arguments)) {
    const auto half = [&](float v) {
      return accurate_in_f16(planner.kernels(), v, options.tolerance);
    };
    const auto half_a = options.a ? half(a) : a;
    const auto half_b = half(b);
    if (half_a && half_b) std::tie(a, b) = std::pair(*half_a, *half_b);
  }
  // Kernels for bf16 rely on a NaN having no low payload.
  const auto plain = [](double v) {
    return std::isnan(v) ? std::numeric_limits<double>::quiet_NaN() : v;
  };
  const bool plus_x = options.form == Form::x_minus_ax_plus_by;
  return {.a = plain(plus_x ? -a : a),
          .b = plain(options.form == Form::subtract ? -b : b),
          .plus_x = plus_x};
}

// Whether x + a * x fits f64 for every x of the type.
bool is_exact_with_x(double a, Type type) {
  // From here up, subtracting 1 again may round, and so hide that the sum was inexact.
  constexpr double kLeastWithoutFraction = 0x1p52;
  const double sum = 1 + a;
  const int spare_bits = std::countr_zero(std::bit_cast<uint64_t>(sum));
  return std::abs(a) < kLeastWithoutFraction && sum - 1 == a &&
         spare_bits > record_of(type).fraction_bits;
}

bool is_ordinary(double scale) { return scale == 0 || std::isnormal(static_cast<float>(scale)); }

void plan_float(OpPlanner& planner, const Arguments& arguments) {
  Chain& chain = planner.chain();
  const Kernels& kernels = planner.kernels();
  const FloatScales scales = float_scales(planner, arguments);
  const Value x = planner.input(0);
  Value y = planner.input(1);
  if (!is_arithmetic_float(y.format.type)) y = chain.convert(y, Type::f32);

  const Type type = x.format.type;
  const bool one_scale = scales.a == 1 && !scales.plus_x;
  if (planner.is_plain() && (type == Type::f32 || planner.overflow() == Overflow::ieee)) {
    const auto& add_scaled = kernels.add_scaled[type];
    if (one_scale && add_scaled[Type::f32] != nullptr) {
      if (add_scaled[y.format.type] == nullptr) y = chain.convert(y, Type::f32);
      return planner.store(chain.emit(add_scaled[y.format.type], scales, type, x, y));
    }
    if (kernels.scaled_sum[type] != nullptr &&
        (type == Type::f32 ||
         (type == y.format.type && is_ordinary(scales.a) && is_ordinary(scales.b))) &&
        (!scales.plus_x || is_exact_with_x(scales.a, type))) {
      return planner.store(
          chain.emit(kernels.scaled_sum[type], scales, type, x, chain.convert(y, type)));
    }
  }
  if (planner.is_plain() && one_scale && kernels.add_scaled_f32_to_odd != nullptr) {
    const Value x32 = chain.convert(x, Type::f32);
    return planner.store(chain.emit(kernels.add_scaled_f32_to_odd, scales, Type::f32, x32,
                                    chain.convert(y, Type::f32)));
  }
  const TrapOperands operands = {chain.widen(x), chain.widen(y),
                                 std::abs(scales.a) + std::abs(scales.b)};
  planner.round(chain.emit(kernels.scaled_sum_to_odd, scales, Type::f64, operands.x, operands.y),
                operands);
}

void plan_integer(OpPlanner& planner, const Arguments& arguments) {
  const auto wrapped = [&](const Scalar& scale) {
    const auto* constant = std::get_if<Constant>(&scale);
    return constant != nullptr
               ? static_cast<uint64_t>(whole_value(*constant).value_or(0))
               : convert_element(planner.kernels(), planner.element_given(scale), Type::u64);
  };
  const ScaledAddOptions& options = arguments.options;
  const uint64_t a = options.a ? wrapped(*options.a) : 1;
  const uint64_t b = wrapped(arguments.b);
  const IntegerScales scales = {.a = options.form == Form::x_minus_ax_plus_by ? 1 - a : a,
                                .b = options.form == Form::subtract ? -b : b};
  const Value x = planner.input(0);
  const Value y = planner.chain().convert(planner.input(1), x.format);
  planner.store(planner.chain().emit(planner.kernels().scaled_sum_wrapping[size_of(x.format.type)],
                                     scales, x.format, x, y));
}

void require_integer_operands(const Tensor& y, const Arguments& arguments) {
  const auto require_integer = [](std::string_view name, const Tensor& tensor) {
    Rule{"scaled_add.integer_operand", kScaledAdd}.type(name, tensor, !is_float(tensor.type()),
                                                        "an integer or bool, as x is an integer");
  };
  require_integer("y", y);
  arguments.for_each_scale<Tensor>(require_integer);
  arguments.for_each_scale<Constant>([](std::string_view name, Constant scale) {
    if (whole_value(scale)) return;
    refuse("scaled_add.integer_constant", kScaledAdd, name, "a whole number that fits i64 or u64",
           describe(scale));
  });
}

}  // namespace

void scaled_add(Steps& steps, const Tensor& x, const Tensor& y, const Scalar& b,
                const ScaledAddOptions& options) {
  const Arguments arguments = {b, options};
  const bool floats = is_float(x.type());
  Rule{"scaled_add.type", kScaledAdd}.type("x", x, is_number(x.type()),
                                           "f32, f16, bf16 or an integer");
  Rule{"scaled_add.shape", kScaledAdd}.shape("y", y, x.shape());
  if (options.form == Form::x_minus_ax_plus_by && !options.a) {
    refuse("scaled_add.needs_a", kScaledAdd, "a", "a scale, for the form x_minus_ax_plus_by",
           "none");
  }
  arguments.for_each_scale<Tensor>([](std::string_view name, const Tensor& scale) {
    Rule{"scaled_add.scale_size", kScaledAdd}.one_element(name, scale);
  });
  if (!floats) require_integer_operands(y, arguments);
  require_tolerance(kScaledAdd, options.tolerance);

  Op op = {
      .name = std::string(kScaledAdd),
      .shape = x.shape(),
      .operands = {{"x", x, Access::update}, {"y", y}},
      .plan = [=](OpPlanner& planner) { (floats ? plan_float : plan_integer)(planner, arguments); },
      .overflow = options.overflow,
      .can_trap = floats,
      .can_round_stochastically = is_narrow_float(x.type())};
  arguments.for_each_scale<Tensor>([&](const char* name, const Tensor& scale) {
    op.operands.push_back({name, scale, Access::read, true});
  });
  for (const Operand& operand : op.operands) {
    const Type type = operand.tensor.type();
    if (floats ? is_arithmetic_float(type) : type == x.type()) continue;
    op.inserted_casts.push_back(fmt::format("{}: {} -> {}", operand.name, name_of(type),
                                            name_of(floats ? Type::f32 : x.type())));
  }
  append(steps, std::move(op));
}

}  // namespace tilecheck::engine
