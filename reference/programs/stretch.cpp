#include "reference/programs/stretch.h"

#include <algorithm>
#include <ranges>

#include "reference/errors.h"
#include "reference/programs/operands.h"
#include "reference/programs/refusal.h"
#include "reference/signatures/op.h"

namespace tilecheck::reference {
namespace {

// Repeats are copied from a piece of about this size, which stays in the cache.
constexpr int64_t kCachedBytes = 1 << 17;

/// Repeats the first `period` bytes until there are `size`.
void repeat_bytes(uint8_t* bytes, int64_t period, int64_t size) {
  for (int64_t done = period, piece = period; done < size; done += piece) {
    if (done <= kCachedBytes) piece = done;
    std::memcpy(bytes + done, bytes, std::min(piece, size - done));
  }
}

/// The axes of a core and of its full shape, with the bytes in one step along each.
struct Stretching {
  Stretching(const Array& array, const Shape& shape)
      : core(array.shape),
        full(shape),
        core_steps(row_major_strides(core)),
        full_steps(row_major_strides(full)) {
    for (int64_t& step : core_steps) step *= array.width();
    for (int64_t& step : full_steps) step *= array.width();
  }

  /// Whether nothing is stretched after this axis.
  bool is_dense(size_t axis) const { return core_steps[axis] == full_steps[axis]; }

  Shape core;
  Shape full;
  std::vector<int64_t> core_steps;
  std::vector<int64_t> full_steps;
};

void unfold_axis(const Stretching& s, size_t axis, const uint8_t* from, uint8_t* to) {
  const int64_t step = s.full_steps[axis];
  if (s.is_dense(axis)) std::memcpy(to, from, s.core[axis] * step);
  for (int64_t i = 0; i < s.core[axis] && !s.is_dense(axis); ++i)
    unfold_axis(s, axis + 1, from + i * s.core_steps[axis], to + i * step);
  repeat_bytes(to, s.core[axis] * step, s.full[axis] * step);
}

/// Calls `visit(core offset, offset, length)`, in bytes, for each run that lies in order in both.
template <typename Visit>
bool walk_runs(const Stretching& s, size_t axis, int64_t from, int64_t to, const Visit& visit) {
  const int64_t step = s.full_steps[axis];
  for (int64_t i = 0; i < s.full[axis]; i += s.is_dense(axis) ? s.core[axis] : 1) {
    const bool goes_on =
        s.is_dense(axis)
            ? visit(from, to + i * step, std::min(s.core[axis], s.full[axis] - i) * step)
            : walk_runs(s, axis + 1, from + i % s.core[axis] * s.core_steps[axis], to + i * step,
                        visit);
    if (!goes_on) return false;
  }
  return true;
}

}  // namespace

bool is_stretched(const Case& program) {
  return std::ranges::any_of(program.tensors, [](const Tensor& t) { return !t.stretched.empty(); });
}

void validate_stretching(const Case& program) {
  if (!is_stretched(program)) return;
  const auto require = [](bool holds, std::string_view required, std::string_view found) {
    if (!holds) throw InputError("stretch_to", required, found);
  };
  require(program.program.size() == 1 && computes_elements(program.program[0].op),
          "a program of one op", "another");
  require(program.expect.empty() && program.refused.empty(), "no `expect` or `refused`", "one");
  const Step& step = program.program[0];
  const OpDefinition& definition = definition_of(step.op);
  for (const Parameter& parameter : definition.parameters) {
    if (!step.is_tensor(parameter.name)) continue;
    const View& view = step.view(parameter.name);
    const auto is_allowed = [](const Transform& transform) {
      return transform.kind == Transform::Kind::permute || transform.kind == Transform::Kind::index;
    };
    require(std::ranges::all_of(view.transforms, is_allowed), "views that only permute and index",
            "another view");
    for (const std::string_view result : definition.results) {
      if (result == parameter.name || step.view(result).tensor != view.tensor) continue;
      require(!parameter.is_written() && step.view(result) == view,
              "inputs that are the output or do not overlap it", parameter.name);
    }
    require(parameter.can_stretch || program.tensors[view.tensor].stretched.empty(),
            "an operand whose elements may repeat", parameter.name);
  }
  try {
    definition.validate(Operands(step, program.tensors));
    definition.validate(Operands(step, program.tensors, stretched_placement));
  } catch (const Refusal& refusal) {
    require(false, "an op that is valid both before and after stretching", refusal.what());
  }
  // Otherwise one element of the core would stand for some that are written and some that are not.
  for (const std::string_view result : definition.results) {
    const View& view = step.view(result);
    const Tensor& tensor = program.tensors[view.tensor];
    require(tensor.stretched.empty() ||
                tensor.full_size() / stretched_placement(view, program.tensors).size() ==
                    tensor.array.size() / Placement::of(view, program.tensors).size(),
            "an output that is indexed only along axes that are not stretched", result);
  }
  for (const Parameter& parameter : definition.parameters) {
    if (!step.is_tensor(parameter.name) || definition.stretches_freely()) continue;
    Shape core = Placement::of(step.view(parameter.name), program.tensors).shape;
    const Shape full = stretched_placement(step.view(parameter.name), program.tensors).shape;
    const std::optional<int64_t> axis = parameter.axis(definition.group);
    if (axis && core.size() == full.size()) core[*axis] = full[*axis];
    require(core == full, "stretching only along the axis of the op's groups", parameter.name);
  }
}

Placement stretched_placement(const View& view, std::span<const Tensor> tensors,
                              std::string_view /*operand*/) {
  const Shape& shape = tensors[view.tensor].full_shape();
  Placement placement{shape, row_major_strides(shape), 0, view.tensor};
  for (const Transform& transform : view.transforms) {
    if (transform.kind == Transform::Kind::permute) {
      placement.permute(transform.dims);
      continue;
    }
    placement.offset += transform.begin * placement.strides[transform.axis];
    placement.shape.erase(placement.shape.begin() + transform.axis);
    placement.strides.erase(placement.strides.begin() + transform.axis);
  }
  return placement;
}

int64_t tensor_axis(const View& view, int64_t axis) {
  for (const Transform& link : std::views::reverse(view.transforms)) {
    if (link.kind == Transform::Kind::permute) {
      axis = link.dims[axis];
    } else if (axis >= link.axis) {
      ++axis;
    }
  }
  return axis;
}

void unfold(const Tensor& tensor, std::span<uint8_t> bytes) {
  if (tensor.stretched.empty()) {
    std::ranges::copy(tensor.array.bytes, bytes.begin());
  } else {
    unfold_axis({tensor.array, tensor.stretched}, 0, tensor.array.bytes.data(), bytes.data());
  }
}

Case unfolded(Case program) {
  for (Tensor& tensor : program.tensors) {
    if (tensor.stretched.empty()) continue;
    Array full = Array::zeros(tensor.array.encoding, tensor.stretched);
    unfold(tensor, full.bytes);
    tensor.array = std::move(full);
    tensor.stretched.clear();
  }
  return program;
}

int64_t repeats_of(int64_t index, const Shape& core, const Shape& full) {
  int64_t repeats = 1;
  for (size_t axis = core.size(); axis-- > 0; index /= core[axis])
    repeats *= (full[axis] - index % core[axis] - 1) / core[axis] + 1;
  return repeats;
}

void for_each_departure(const Array& core, const Shape& full, std::span<const uint8_t> bytes,
                        const std::function<bool(int64_t, int64_t, Bits)>& visit) {
  const int width = core.width();
  const auto compare = [&](int64_t from, int64_t to, int64_t length) {
    if (length == 0 || std::memcmp(&core.bytes[from], &bytes[to], length) == 0) return true;
    for (int64_t at = 0; at < length; at += width) {
      Bits code = 0;
      std::memcpy(&code, &bytes[to + at], width);
      const int64_t in_core = (from + at) / width;
      if (code != core.get(in_core) && !visit((to + at) / width, in_core, code)) return false;
    }
    return true;
  };
  if (full == core.shape) {
    compare(0, 0, std::ssize(bytes));
  } else {
    walk_runs({core, full}, 0, 0, 0, compare);
  }
}

}  // namespace tilecheck::reference
