#include "properties/generators/builder.h"

#include <algorithm>
#include <numeric>

#include "properties/generators/scalars.h"
#include "properties/generators/shapes.h"
#include "properties/generators/views.h"

namespace tilecheck::properties {

using namespace reference;

namespace {

using Kind = Transform::Kind;

// Where the layout allows, one element-wise input in so many is a view of an earlier one.
constexpr int64_t kInputsPerSharedOne = 3;

std::vector<Kind> draw_kinds(Draw& draw, Layout layout, bool written) {
  switch (layout) {
    case Layout::padded:
      return {draw.one_in(5) ? Kind::index : Kind::slice};
    case Layout::strided:
      return {Kind::slice};
    case Layout::reversed:
      return std::vector<Kind>(draw.pick({1, 1, 2}), Kind::reverse);
    case Layout::transposed:
      return {Kind::permute};
    case Layout::concatenated:
      return {Kind::concatenate};
    case Layout::broadcast:
      return std::vector<Kind>(written ? 0 : 1, Kind::broadcast);
    case Layout::contiguous:
    case Layout::overlapping:
      return std::vector<Kind>(draw.one_in(8) ? 1 : 0, Kind::reshape);
    case Layout::chained:
    case Layout::empty:
      break;
  }
  std::vector<Kind> kinds(draw.between(layout == Layout::empty ? 0 : 2, 4));
  for (Kind& kind : kinds)
    kind = static_cast<Kind>(draw.weighted({4, 1, 2, 0, 3, 3, 2, written ? 0U : 1U}));
  return kinds;
}

}  // namespace

Encoding Builder::encoding(Type type) {
  if (!is_scalable(type) || !has(kScale)) return {type};
  if (plan_.sample) return {type, 1};
  if (plan_.chained && encodings_.contains(type)) return encodings_[type];
  const int64_t scale = draw_.one_in(4) ? draw_.between(kMinScale, kMaxScale)
                                        : draw_.pick({0, 0, 0, 0, 1, -1, kMinScale, kMaxScale});
  return encodings_[type] = {type, static_cast<int>(scale)};
}

Shape Builder::shape(int64_t min_rank) {
  if (plan_.chained && shape_ && std::ssize(*shape_) >= min_rank) return *shape_;
  return shape_.emplace(plan_.shape ? *plan_.shape : draw_shape(draw_, plan_, min_rank));
}

/// A kernel may round to some other type on its way, whose midpoints are then the hard ones.
Encoding Builder::now_and_then_another(Encoding target) {
  if (plan_.first_visit || !draw_.one_in(8)) return target;
  return {draw_.pick({Type::f32, Type::f16, Type::bf16})};
}

Array Builder::values(Encoding source, const Shape& shape, Encoding target) {
  return ValueSource(source, now_and_then_another(target))
      .array(shape, plan_.texture, draw_.bulk());
}

bool Builder::is_featured(bool written) {
  std::optional<Featured>& featured = plan_.featured;
  if (!featured) {
    featured = static_cast<Featured>(draw_.weighted({plan_.layout == Layout::broadcast ? 0U : 2U, 2,
                                                     plan_.layout == Layout::padded ? 8U : 3U, 2}));
  }
  if (featured == Featured::some) return draw_.one_in(2);
  return featured == Featured::all || written == (featured == Featured::output);
}

std::optional<View> Builder::existing(const std::vector<View>& views, Encoding encoding,
                                      const Shape& shape) {
  std::vector<View> fitting;
  std::ranges::copy_if(views, std::back_inserter(fitting), [&](const View& view) {
    return case_.tensors[view.tensor].array.encoding == encoding &&
           Placement::of(view, case_.tensors).shape == shape;
  });
  if (fitting.empty()) return std::nullopt;
  return draw_.one_in(2) ? fitting.back() : draw_.pick(fitting);
}

/// A view such as frameworks make, which is alike in every operand and can be stretched.
std::optional<View> Builder::regular_view(const std::string& name, const Array& values) {
  const bool stretched = !plan_.stretched.empty();
  const int64_t rank = std::ssize(values.shape);
  if (rank == 0 || values.shape != shape_) return std::nullopt;
  if (plan_.layout == Layout::transposed && rank > 1) {
    if (!channels_last_) channels_last_ = stretched || draw_.one_in(2);
    if (*channels_last_) return channels_last_view(case_, name, values);
  }
  if (stretched && (plan_.layout == Layout::padded || plan_.layout == Layout::strided))
    return interleaved_view(draw_, case_, name, values,
                            plan_.layout == Layout::padded ? rank - 1 : rank);
  return std::nullopt;
}

View Builder::place(const std::string& name, const Array& values, bool written) {
  std::vector<Kind> kinds;
  if (!plan_.directed && is_featured(written)) {
    if (const std::optional<View> view = regular_view(name, values)) return *view;
    if (plan_.stretched.empty()) kinds = draw_kinds(draw_, plan_.layout, written);
  }
  if (kinds.empty()) return add_tensor(case_, name, values);
  const bool stepped =
      plan_.layout == Layout::strided || (plan_.layout == Layout::chained && draw_.one_in(2));
  View view = draw_view(draw_, case_, name, values.encoding, values.shape, kinds,
                        {stepped, plan_.support.limits.alignment});
  write_through(view, values, case_);
  return view;
}

/// An output with views that overlap it: itself, itself shifted, reversed or transposed.
View Builder::overlappable(const std::string& name, const Array& initial) {
  if (initial.shape.empty() || !plan_.stretched.empty() || draw_.one_in(3))
    return aliases_.emplace_back(place(name, initial, true));
  const int64_t axis = draw_.between(0, std::ssize(initial.shape) - 1);
  const int64_t extent = initial.shape[axis];
  const int64_t shift = draw_.log_uniform(std::max<int64_t>(extent, 1));
  Shape wider = initial.shape;
  wider[axis] += shift;
  const size_t tensor =
      add_tensor(case_, name, values(initial.encoding, wider, initial.encoding)).tensor;
  View view{tensor, {{Kind::slice, axis, 0, extent}}};
  View other{tensor, {{Kind::slice, axis, shift, shift + extent}}};
  if (draw_.one_in(2)) std::swap(view, other);
  if (draw_.one_in(3)) {
    other = view;
    const bool square = wider.size() == 2 && initial.shape[0] == initial.shape[1];
    other.transforms.push_back(square ? Transform{.kind = Kind::permute, .dims = {1, 0}}
                                      : Transform{Kind::reverse, axis});
  }
  aliases_.push_back(other);
  write_through(view, initial, case_);
  return view;
}

View Builder::output(const std::string& name, const Array& initial) {
  aliases_.clear();
  std::optional<View> view;
  if (plan_.chained && draw_.one_in(2)) view = existing(offered_, initial.encoding, initial.shape);
  if (view) return *view;
  return plan_.layout == Layout::overlapping ? overlappable(name, initial)
                                             : place(name, initial, true);
}

View Builder::output(const std::string& name, Encoding encoding, const Shape& shape) {
  return output(name, noise(encoding, shape, draw_.bulk()));
}

View Builder::input(const std::string& name, const Array& values) {
  if (auto view = existing(offered_, values.encoding, values.shape); view && !draw_.one_in(4))
    return *view;
  if (auto view = existing(aliases_, values.encoding, values.shape)) {
    write_through(*view, values, case_);
    if (!draw_.one_in(4)) aliases_.clear();
    return *view;
  }
  View view = place(name, values, false);
  if (draw_.one_in(8)) case_.tensors[view.tensor].constant = true;
  return view;
}

/// An earlier input again, from the same address: as in `a + a`, `a + a.T` or `a + a[0]`.
std::optional<View> Builder::view_of_an_input(const Array& like) {
  const Shape& shape = like.shape;
  const int64_t last = std::ssize(shape) - 1;
  const bool transposes =
      plan_.layout == Layout::transposed && last > 0 && shape[last] == shape[last - 1];
  const bool broadcasts = plan_.layout == Layout::broadcast && like.size() > 1;
  if (!transposes && !broadcasts && plan_.layout != Layout::overlapping) return std::nullopt;
  if (!plan_.stretched.empty() || !aliases_.empty()) return std::nullopt;
  std::optional<View> view = existing(element_inputs_, like.encoding, shape);
  if (!view || !draw_.one_in(kInputsPerSharedOne)) return std::nullopt;
  if (broadcasts) view->transforms.push_back({Kind::slice, draw_.between(0, last), 0, 1});
  if (transposes) {
    std::vector<int64_t> axes(shape.size());
    std::iota(axes.begin(), axes.end(), 0);
    std::swap(axes[last], axes[last - 1]);
    view->transforms.push_back({.kind = Kind::permute, .dims = axes});
  }
  return view;
}

View Builder::broadcast_input(const std::string& name, const Array& values) {
  const bool cannot_broadcast = plan_.support.limits.contiguous || plan_.sample ||
                                (!plan_.stretched.empty() && !plan_.support.takes_strides);
  if (cannot_broadcast && values.shape != shape_ && values.size() == 1) {
    Array repeated = Array::zeros(values.encoding, *shape_);
    repeated.fill(values.get(0));
    return input(name, repeated);
  }
  if (const std::optional<View> view = view_of_an_input(values)) return *view;
  // A large case has a whole first input, and rows after it, as a bias or a scale would be.
  const bool as_row = !plan_.stretched.empty() && plan_.layout == Layout::broadcast &&
                      !element_inputs_.empty() && values.shape.size() > 1;
  const bool implicit = plan_.layout == Layout::broadcast
                            ? plan_.stretched.empty() && draw_.one_in(2)
                            : plan_.chained && draw_.one_in(4);
  if (!implicit && !as_row) return element_inputs_.emplace_back(input(name, values));
  const Shape source =
      as_row ? Shape{values.shape.back()} : draw_broadcast_source(draw_, values.shape);
  Array smaller = noise(values.encoding, source, draw_.bulk());
  std::copy_n(values.bytes.begin(), std::min(values.bytes.size(), smaller.bytes.size()),
              smaller.bytes.begin());
  return add_tensor(case_, name, std::move(smaller));
}

View Builder::scalar_tensor(const std::string& name, Type type, const Real& value) {
  const Encoding encoding = this->encoding(type);
  if (auto view = existing(offered_, encoding, {})) return *view;
  Array array = Array::zeros(encoding, Shape(draw_.pick({0, 0, 1, 2}), 1));
  array.set(0, is_float(type) ? to_float(value, encoding).bits : to_integer(value, type).bits);
  if (aliases_.empty() || !plan_.stretched.empty() ||
      case_.tensors[aliases_[0].tensor].array.encoding != encoding)
    return add_tensor(case_, name, array);

  // An element that the op itself overwrites.
  View view = aliases_[0];
  const int64_t size = Placement::of(view, case_.tensors).size();
  if (size == 0) return add_tensor(case_, name, array);
  view.transforms.push_back({Kind::flatten});
  view.transforms.push_back({Kind::index, 0, draw_.between(0, size - 1)});
  write_through(view, array, case_);
  return view;
}

void Builder::choose(Step& step, std::string_view name) {
  const Parameter& parameter = definition_of(step.op).parameter(name);
  // The last choice comes second, since it is the one that differs most from the default.
  std::vector<std::string_view> choices;
  bool needs_one = false;
  for (const std::string_view choice : parameter.choices.subspan(1)) {
    const std::string feature = feature_name(parameter, choice);
    if (has(feature)) choices.insert(choices.begin(), choice);
    needs_one |= needs(feature);
  }
  if (!needs_one) choices.insert(choices.begin(), parameter.choices.front());
  const std::string_view choice = cycle(choices);
  if (plan_.chained && draw_.one_in(2)) return;
  if (choice != parameter.choices.front() || (choices.size() > 1 && draw_.one_in(4)))
    step.arguments[std::string(name)] = std::string(choice);
}

void Builder::choose_tolerance(Step& step, const Real& scale) {
  if (!has(kToleranceName)) {
    step.arguments["tolerance"] = Constant::of(0);
  } else if (draw_.one_in(2)) {
    step.arguments["tolerance"] = draw_tolerance(draw_, scale);
  }
}

void Builder::aim(Array& operand, const Relation& relation, Encoding out) {
  if (plan_.texture == Texture::hard || (plan_.texture == Texture::ordinary && draw_.one_in(2))) {
    properties::aim(operand, relation, now_and_then_another(out), draw_.bulk());
  }
}

}  // namespace tilecheck::properties
