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

/// A shape that broadcasts to this one.
Shape draw_broadcast_source(Draw& draw, Shape shape);

}  // namespace tilecheck::properties
