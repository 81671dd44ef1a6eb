// The passes that cut a range out of an axis, through the views and down to the tensors, so that
// a case gets smaller and keeps its kind of layout.
#include <algorithm>
#include <bit>

#include "properties/laws/observation.h"
#include "properties/shrink/passes.h"
#include "reference/signatures/axes.h"

namespace tilecheck::properties {

using namespace reference;

namespace {

using Kind = Transform::Kind;

struct Cut {
  int64_t axis = 0;
  int64_t begin = 0;
  int64_t end = 0;

  int64_t length() const { return end - begin; }
};

Array without(const Array& array, Cut cut) {
  Shape shape = array.shape;
  shape[cut.axis] -= cut.length();
  Array result{array.encoding, shape};
  const int64_t inner = row_major_strides(shape)[cut.axis] * array.width();
  const int64_t row = array.shape[cut.axis] * inner;
  for (auto at = array.bytes.begin(); at != array.bytes.end(); at += row) {
    result.bytes.insert(result.bytes.end(), at, at + cut.begin * inner);
    result.bytes.insert(result.bytes.end(), at + cut.end * inner, at + row);
  }
  return result;
}

class Cutter {
 public:
  explicit Cutter(const Case& original) : original_(original) {}

  /// Edits the first `links` transforms of the view so that their result lacks the range. False
  /// if a reshape is in the way.
  bool cut_view(View& view, size_t links, Cut cut) {
    if (cut.length() == 0) return true;
    if (links == 0) {
      cuts_.emplace(view.tensor, cut);  // Overlapping views share the first one's cut.
      return true;
    }
    Transform& t = view.transforms[links - 1];
    const Shape before = shape_of(
        {view.tensor,
         {view.transforms.begin(), view.transforms.begin() + static_cast<int64_t>(links) - 1}});
    const bool on_axis = t.axis == cut.axis;
    switch (t.kind) {
      case Kind::slice:
        if (on_axis) cut = cut_slice(t, cut);
        break;
      case Kind::index:
        cut.axis += t.axis <= cut.axis ? 1 : 0;
        break;
      case Kind::permute:
        cut.axis = t.dims[cut.axis];
        break;
      case Kind::reverse:
        if (on_axis) cut = {cut.axis, before[cut.axis] - cut.end, before[cut.axis] - cut.begin};
        break;
      case Kind::broadcast:
        t.dims[cut.axis] -= cut.length();
        cut.axis -= std::ssize(t.dims) - std::ssize(before);
        if (cut.axis < 0 || before[cut.axis] == 1) return true;
        break;
      case Kind::concatenate:
        return cut_parts(view, links, before[t.axis], cut);
      case Kind::reshape:
      case Kind::flatten:
        return false;
    }
    return cut_view(view, links - 1, cut);
  }

  /// The case's tensors, with the cuts made.
  std::vector<Tensor> tensors() const {
    std::vector<Tensor> result;
    for (const Tensor& t : original_.tensors) {
      const auto cut = cuts_.find(result.size());
      result.push_back({t.name, cut == cuts_.end() ? t.array : without(t.array, cut->second),
                        t.constant, t.mapping, t.misalignment});
    }
    return result;
  }

  Shape shape_of(const View& view) const { return Placement::of(view, original_.tensors).shape; }

 private:
  static Cut cut_slice(Transform& t, Cut cut) {
    const int64_t end = std::min(t.begin + cut.end * t.step, t.end);
    // A cut at the very end takes the gap before it, so that no gap is left dangling.
    const int64_t begin = std::max(t.begin, end - cut.length() * t.step);
    t.end -= end - begin;
    return {cut.axis, begin, end};
  }

  bool cut_parts(View& view, size_t links, int64_t first_extent, Cut cut) {
    Transform& t = view.transforms[links - 1];
    int64_t start = 0;
    const auto share = [&](int64_t extent) {
      if (t.axis != cut.axis) return cut;
      const int64_t offset = std::exchange(start, start + extent);
      return Cut{cut.axis, std::clamp<int64_t>(cut.begin - offset, 0, extent),
                 std::clamp<int64_t>(cut.end - offset, 0, extent)};
    };
    return cut_view(view, links - 1, share(first_extent)) &&
           std::ranges::all_of(t.others, [&](View& other) {
             return cut_view(other, other.transforms.size(), share(shape_of(other)[t.axis]));
           });
  }

  const Case& original_;
  std::map<size_t, Cut> cuts_;
};

std::optional<Case> cut_from(const Case& program, const Dimension& dimension, int64_t begin,
                             int64_t end) {
  Cutter cutter(program);
  Case edited{.program = program.program, .machine = program.machine};
  for (const auto& [name, axis] : dimension.axes) {
    View& view = std::get<View>(only_op(edited)->arguments[name]);
    if (!cutter.cut_view(view, view.transforms.size(), {axis, begin, end})) return std::nullopt;
  }
  edited.tensors = cutter.tensors();
  return edited;
}

/// Ranges to cut from an extent. First all but a short end, since a slow failure allows few
/// successes; then powers of two, which keep the length's remainder by a vector width.
std::vector<std::pair<int64_t, int64_t>> ranges_in(int64_t extent) {
  std::vector<std::pair<int64_t, int64_t>> ranges;
  const auto keep = [&](int64_t kept) {
    if (kept <= 0 || kept >= extent || std::ranges::count(ranges, std::pair(kept, extent)) > 0)
      return;
    ranges.emplace_back(kept, extent);
    ranges.emplace_back(0, extent - kept);
  };
  for (int64_t power = 1; power < extent; power *= 2) {
    for (const int64_t kept : {power, power + 1, power + extent % power}) keep(kept);
  }
  for (auto power = static_cast<int64_t>(std::bit_floor(static_cast<uint64_t>(extent))); power > 0;
       power /= 2) {
    keep(extent - power);
    if (2 * power < extent) ranges.emplace_back((extent - power) / 2, (extent + power) / 2);
  }
  if (extent == 1) ranges.emplace_back(0, 1);
  return ranges;
}

/// A reduction may need a few elements from anywhere.
std::vector<std::pair<int64_t, int64_t>> inner_ranges(int64_t extent) {
  constexpr int64_t kMostParts = 32;
  std::vector<std::pair<int64_t, int64_t>> ranges;
  for (int64_t length = extent / 4; length > 0 && length * kMostParts >= extent; length /= 2) {
    for (int64_t begin = 0; begin + length <= extent; begin += length)
      ranges.emplace_back(begin, begin + length);
  }
  return ranges;
}

}  // namespace

bool shorter_axes(const FailingCase& failing, const Offer& offer) {
  const Case& program = failing.program;
  const Step* step = only_op(program);
  if (step == nullptr || !has_valid_views(*step, program)) return false;

  const std::vector<Dimension> dimensions = dimensions_of(*step, program.tensors);
  for (const Dimension& dimension : dimensions) {
    auto ranges = ranges_in(dimension.extent);
    if (!is_element_wise(step->op))
      std::ranges::copy(inner_ranges(dimension.extent), std::back_inserter(ranges));
    for (const auto& [begin, end] : ranges) {
      std::optional<Case> candidate = cut_from(program, dimension, begin, end);
      if (!candidate) break;
      if (offer(*std::move(candidate))) return true;
    }
  }
  // A fault may need two extents to stay equal.
  for (size_t d = 0; d + 1 < dimensions.size(); ++d) {
    const int64_t extent = dimensions[d].extent;
    for (const int64_t kept : {int64_t{2}, extent / 2, extent - 1}) {
      if (dimensions[d + 1].extent != extent || kept < 2 || kept >= extent) continue;
      for (const int64_t begin : {kept, int64_t{0}}) {
        const int64_t end = begin + extent - kept;
        std::optional<Case> candidate = cut_from(program, dimensions[d], begin, end);
        if (candidate && has_valid_views(*only_op(*candidate), *candidate))
          candidate = cut_from(*candidate, dimensions[d + 1], begin, end);
        if (candidate && offer(*std::move(candidate))) return true;
      }
    }
  }
  return false;
}

// A sum may need all that its terms add up to, so two become one.
bool fewer_terms(const FailingCase& failing, const Offer& offer) {
  constexpr int64_t kMostTerms = 16;
  const Step* step = only_op(failing.program);
  if (step == nullptr || !definition_of(step->op).sums() ||
      !has_valid_views(*step, failing.program))
    return false;
  const OpDefinition& op = definition_of(step->op);
  const View& summed = step->view(op.principal().name);
  const size_t x = summed.tensor;
  const Array& terms = failing.program.tensors[x].array;
  const int64_t group = op.principal().axis(op.group).value_or(-1);
  if (!summed.transforms.empty() || terms.size() > kMostTerms || !is_float(terms.type()) ||
      group >= std::ssize(terms.shape) || (group >= 0 && terms.shape[group] != 1))
    return false;
  const int64_t along = group == 0 ? 1 : 0;
  Array column{terms.encoding, Shape(std::max(op.least_rank(), along + 1), 1), terms.bytes};
  column.shape[along] = terms.size();
  for (int64_t last = 1; last < terms.size(); ++last) {
    for (int64_t first = 0; first < last; ++first) {
      Case edited = failing.program;
      Array& merged = edited.tensors[x].array;
      merged = without(column, {along, last, last + 1});
      merged.set(first, to_float(terms.value(first) + terms.value(last), terms.encoding).bits);
      if (offer(std::move(edited))) return true;
    }
  }
  return false;
}

bool without_reshapes(const FailingCase& failing, const Offer& offer) {
  const Case& program = failing.program;
  const Step* step = only_op(program);
  if (step == nullptr || !is_element_wise(step->op) || !has_valid_views(*step, program))
    return false;
  const Cutter cutter(program);
  for (const auto& [name, argument] : step->arguments) {
    const auto* view = std::get_if<View>(&argument);
    if (view == nullptr || view->transforms.empty()) continue;
    if (view->transforms.back().kind != Kind::reshape &&
        view->transforms.back().kind != Kind::flatten)
      continue;
    // The plain operands take the shape that this one had, which cuts can then go through.
    Case edited = program;
    View& undone = std::get<View>(only_op(edited)->arguments[name]);
    undone.transforms.pop_back();
    for_each_operand(program.program, [&](const View& other) {
      if (other.transforms.empty() && cutter.shape_of(other) == cutter.shape_of(*view)) {
        edited.tensors[other.tensor].array.shape = cutter.shape_of(undone);
      }
    });
    if (offer(std::move(edited))) return true;
  }
  return false;
}

bool less_padding(const FailingCase& failing, const Offer& offer) {
  const Case& program = failing.program;
  const Step* step = only_op(program);
  if (step == nullptr || !has_valid_views(*step, program)) return false;
  for (const auto& [name, argument] : step->arguments) {
    const auto* view = std::get_if<View>(&argument);
    if (view == nullptr || view->transforms.empty()) continue;
    // A scalar inside the output moves to its first element, out of the way of cuts.
    const Placement written =
        Placement::of(step->view(definition_of(step->op).results.front()), program.tensors);
    if (view->transforms.back().kind == Kind::index && view->tensor == written.tensor &&
        !written.table) {
      Case edited = program;
      only_op(edited)->arguments[name] =
          View{view->tensor, {{Kind::flatten}, {Kind::index, 0, written.offset}}};
      if (offer(std::move(edited))) return true;
    }
    if (view->transforms[0].kind != Kind::slice) continue;
    const Transform& slice = view->transforms[0];
    const int64_t extent = program.tensors[view->tensor].array.shape[slice.axis];
    for (const Cut cut : {Cut{slice.axis, 0, slice.begin}, Cut{slice.axis, 0, slice.begin / 2},
                          Cut{slice.axis, slice.end, extent},
                          Cut{slice.axis, (slice.end + extent + 1) / 2, extent}}) {
      Case edited = program;
      edited.tensors[view->tensor].array = without(program.tensors[view->tensor].array, cut);
      Transform& moved = std::get<View>(only_op(edited)->arguments[name]).transforms[0];
      const int64_t shift = cut.end <= slice.begin ? cut.length() : 0;
      moved.begin -= shift;
      moved.end -= shift;
      if (offer(std::move(edited))) return true;
    }
  }
  return false;
}

}  // namespace tilecheck::properties
