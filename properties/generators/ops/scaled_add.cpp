#include <algorithm>
#include <bit>
#include <cmath>

#include "properties/generators/op_generator.h"
#include "properties/generators/scalars.h"
#include "reference/numbers/number_text.h"

namespace tilecheck::properties::steps {

using namespace reference;

namespace {

struct Form {
  std::string name;
  bool has_a;
};

std::vector<Form> forms_of(const Builder& b) {
  std::vector<Form> forms;
  const auto add_if = [&](bool taken, const char* name) {
    if (taken && !b.needs("a")) forms.push_back({name, false});
    if (taken && b.has("a")) forms.push_back({name, true});
  };
  add_if(!b.needs("subtract") && !b.needs("x_minus_ax_plus_by"), "add");
  add_if(b.has("subtract"), "subtract");
  if (b.has("x_minus_ax_plus_by")) forms.push_back({"x_minus_ax_plus_by", true});
  if (b.plan().sample) return {forms.back()};
  return forms;
}

Type draw_scale_type(Builder& b, Type x) {
  Draw& draw = b.draw();
  if (b.plan().sample) return is_integer(x) ? x : Type::f32;
  if (draw.one_in(4))
    return draw.pick(is_integer(x) ? types_where([](Type t) { return !is_float(t); })
                                   : types_where());
  return is_integer(x) || draw.one_in(3) ? x : Type::f32;
}

/// The scale of y that all but cancels a pair of elements, which is then repeated. What is left is
/// smaller than any intermediate rounding, even where x and y have too few bits to be aimed.
std::optional<Real> cancelling_scale(Array& x, Array& y, double of_x) {
  for (int64_t pair = 0; pair < std::min<int64_t>(x.size(), 64); ++pair) {
    const double scale = -of_x * double_at(x, pair) / double_at(y, pair);
    if (std::isnan(scale) || std::abs(scale) < 0x1p-100 || std::abs(scale) > 0x1p100) continue;
    for (int64_t i = pair; i < x.size(); i += 7) {
      x.set(i, x.get(pair));
      y.set(i, y.get(pair));
    }
    return nearest(decode(std::bit_cast<Bits>(scale), {Type::f64}), Type::f32);
  }
  return std::nullopt;
}

Step draw_scaled_add(const Cell& cell, Builder& b) {
  Draw& draw = b.draw();
  const Encoding x_encoding{cell.types[0]};
  const Encoding y_encoding = b.encoding(cell.types[1]);
  const Form form = b.cycle(forms_of(b));
  const bool tensors = b.uses(kTensorScalar);
  // Selection needs both scales to pass, which independent draws seldom do.
  const bool selectable = b.has(kToleranceName) && draw.one_in(4);
  const auto draw_scale = [&] {
    if (is_integer(x_encoding.type)) return draw_integer_scale(draw);
    return selectable ? draw_scale_near_f16(draw) : draw_float_scale(draw);
  };
  const Constant a = form.has_a ? draw_scale() : Constant::of(1);
  Constant b_scale = draw_scale();

  const Shape shape = b.shape();
  Array x = b.values(x_encoding, shape, x_encoding);
  Array y =
      b.values(y_encoding, shape, is_float(x_encoding.type) ? Encoding{Type::f32} : x_encoding);
  if (is_float(x_encoding.type)) {
    const double a_value = to_double(nearest(a.value, Type::f32));
    const double of_x = form.name == "x_minus_ax_plus_by" ? 1 - a_value : a_value;
    const double of_y =
        (form.name == "subtract" ? -1 : 1) * to_double(nearest(b_scale.value, Type::f32));
    const auto product = [](double scale) -> Relation {
      return {[scale](int64_t /*i*/, double v) { return scale * v; },
              [scale](int64_t /*i*/, double r) { return r / scale; }};
    };
    // Mostly the sum is aimed at, and now and then one of the products or the scale.
    const int64_t target = b.plan().first_visit ? 0 : draw.between(0, 8);
    if (target == 6 && form.has_a) b.aim(x, product(a_value), {draw.pick({Type::f16, Type::bf16})});
    const Relation sum{
        [&](int64_t i, double v) { return of_x * double_at(x, i) + of_y * v; },
        [&](int64_t i, double result) { return (result - of_x * double_at(x, i)) / of_y; }, true};
    if (target != 8) {
      b.aim(y, target == 7 ? product(of_y) : sum, x_encoding);
    } else if (const auto scale = cancelling_scale(x, y, of_x)) {
      b_scale = Constant::of(form.name == "subtract" ? -*scale : *scale);
    }
  }

  Step step{cell.op, {{"x", b.output("x", x)}, {"b", b_scale}}};
  if (form.has_a) step.arguments["a"] = a;
  if (form.name != "add") step.arguments["form"] = form.name;
  const size_t which = !tensors                 ? 0
                       : !form.has_a            ? 1
                       : b.needs(kTensorScalar) ? 3
                                                : draw.pick({1, 2, 3, 3});
  if ((which & 1) != 0)
    step.arguments["b"] = b.scalar_tensor("b", draw_scale_type(b, x_encoding.type), b_scale.value);
  if ((which & 2) != 0)
    step.arguments["a"] = b.scalar_tensor("a", draw_scale_type(b, x_encoding.type), a.value);
  step.arguments["y"] = b.input("y", y);
  b.choose(step, kOverflowName);
  b.choose_tolerance(step, form.has_a && draw.one_in(2) ? a.value : b_scale.value);
  return step;
}

// It has more forms than any other op, and each needs its visits.
int interest_of_scaled_add(const Cell& cell) {
  const bool one_type = cell.types[0] == cell.types[1];
  if (std::ranges::all_of(cell.types, is_arithmetic)) return one_type ? 40 : 12;
  return one_type ? 6 : usual_interest(cell);
}

}  // namespace

Generators generate_scaled_add() {
  return {{"scaled_add", draw_scaled_add, interest_of_scaled_add}};
}

}  // namespace tilecheck::properties::steps
