#pragma once

#include <string>
#include <vector>

#include "properties/backend.h"
#include "properties/generators/draw.h"

namespace tilecheck::properties {

/// Adds a tensor under `name`, with a number after it if that is taken.
View add_tensor(Case& within, const std::string& name, Array array);

/// Stores the values in the elements that a view names. Where it repeats one, the last stays.
void write_through(const View& view, const Array& values, Case& within);

struct Slicing {
  bool stepped = false;   // Whether a slice skips elements.
  int64_t alignment = 1;  // What a slice starts at a multiple of, in bytes.
};

/// Adds tensors full of noise, and gives a view of them with this shape, whose chain has a
/// transform of each kind asked for that the shape allows.
View draw_view(Draw& draw, Case& within, const std::string& name, Encoding encoding,
               const Shape& shape, const std::vector<Transform::Kind>& kinds, Slicing slicing);

/// Adds a tensor, and gives a view of it that holds the values with their second axis innermost,
/// as NHWC does. A matrix is transposed.
View channels_last_view(Case& within, const std::string& name, const Array& values);

/// The same, but the tensor has one more axis, before `axis`, whose other index holds noise. So the
/// view's rows lie apart, or its elements if `axis` is its rank.
View interleaved_view(Draw& draw, Case& within, const std::string& name, const Array& values,
                      int64_t axis);

/// A shape that broadcasts to this one.
Shape draw_broadcast_source(Draw& draw, Shape shape);

}  // namespace tilecheck::properties
