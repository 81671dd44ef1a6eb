#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "reference/formats/array.h"
#include "reference/signatures/handle.h"

namespace tilecheck::reference {

/// Which tile holds each element of a tensor, in row-major order. Tile numbers are taken modulo
/// the machine's tile count.
struct Mapping {
  enum class Kind : uint8_t { linear, one_tile, round_robin, ragged };
  struct Run {
    int64_t length = 1;
    int64_t tile = 0;
    bool operator==(const Run&) const = default;
  };

  Kind kind = Kind::linear;
  int64_t tile = 0;       // one_tile's tile, or round_robin's first.
  int64_t grain = 1;      // round_robin: the elements dealt to each tile in turn.
  std::vector<Run> runs;  // ragged: repeated until the tensor is covered.

  /// Consecutive runs that cover `elements` exactly. Linear is an even split here; a backend
  /// with a linear mapping of its own should use that.
  std::vector<Run> expand(int64_t elements, int64_t tiles) const;

  bool operator==(const Mapping&) const = default;
};

inline constexpr auto kMappingNames =
    std::to_array<std::string_view>({"linear", "one_tile", "round_robin", "ragged"});

struct Tensor {
  std::string name;
  Array array;
  bool constant = false;
  Mapping mapping;
  int64_t misalignment = 0;  // It starts this many elements past a 64-byte boundary.
  /// If not empty, the tensor's true shape, which the array repeats to fill. See stretch.h.
  Shape stretched;

  const Shape& full_shape() const { return stretched.empty() ? array.shape : stretched; }
  int64_t full_size() const { return element_count(full_shape(), limits::kStretchedElements); }

  bool operator==(const Tensor&) const = default;
};

struct View;

/// One link in a view's chain. Each kind reads only the members named beside it.
struct Transform {
  enum class Kind : uint8_t {
    slice,        // axis, begin, end, step
    index,        // axis, begin
    reshape,      // dims: the shape
    flatten,      //
    permute,      // dims: the axes
    reverse,      // axis
    concatenate,  // axis, others: the views that follow this one
    broadcast,    // dims: the shape
  };

  Kind kind = Kind::flatten;
  int64_t axis = 0;
  int64_t begin = 0;
  int64_t end = 0;
  int64_t step = 1;
  std::vector<int64_t> dims;
  std::vector<View> others;

  bool operator==(const Transform&) const;
};

inline constexpr auto kTransformNames = std::to_array<std::string_view>(
    {"slice", "index", "reshape", "flatten", "permute", "reverse", "concatenate", "broadcast"});

struct View {
  size_t tensor = 0;  // A position in Case::tensors.
  std::vector<Transform> transforms;

  /// The tensors that it was made from, with repeats.
  std::vector<size_t> sources() const;

  bool operator==(const View&) const = default;
};

/// Points a view at the same tensors, once they have moved to other positions.
void follow_tensors(View& view, const std::function<size_t(size_t)>& moved);

/// A number as written in a program.
struct Constant {
  std::string text;
  Real value;

  /// Throws InputError.
  static Constant parse(std::string text);
  static Constant of(const Real& value);
  static Constant of(int64_t value) { return of(Real::of(value)); }

  bool operator==(const Constant& other) const { return text == other.text; }
};

/// A tensor operand, a constant, a flag, or the name of a choice such as a `form`.
using Argument = std::variant<View, Constant, bool, std::string>;

/// Its arguments are keyed by the parameter names of docs/semantics.md. The accessors supply a
/// parameter's default, and require the argument to be of their kind.
struct Step {
  Op op;
  std::map<std::string, Argument, std::less<>> arguments;
  std::vector<Step> body;

  bool has(std::string_view name) const { return arguments.contains(name); }
  bool is_tensor(std::string_view name) const;
  const View& view(std::string_view name) const;
  const Real& constant(std::string_view name) const;
  bool flag(std::string_view name) const;
  std::string_view choice(std::string_view name) const;

  bool operator==(const Step&) const = default;
};

/// Which end of each buffer lies against an inaccessible page, so that a read beyond it is caught.
enum class Fence : uint8_t { none, after, before };
inline constexpr auto kFenceNames = std::to_array<std::string_view>({"none", "after", "before"});

/// Where and how a backend should run a case. None of it may change a result.
struct Machine {
  int64_t tiles = 4;
  int64_t threads = 1;
  std::string instruction_set;            // Empty, or one that the backend lacks: its best.
  std::map<std::string, int64_t> tuning;  // Thresholds of the backend; it skips unknown names.
  Fence fence = Fence::none;              // It decides the alignment, in place of `misalignment`.

  bool operator==(const Machine&) const = default;
};

struct Case {
  std::string note;
  std::vector<Tensor> tensors;
  std::vector<Step> program;
  Machine machine;
  std::map<size_t, Array> expect;  // By position in `tensors`.
  std::string refused;             // The rule expected to stop the program, if any.

  bool operator==(const Case&) const = default;
};

}  // namespace tilecheck::reference
