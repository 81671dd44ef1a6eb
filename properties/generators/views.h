#pragma once

#include <string>
#include <vector>

#include "properties/backend.h"
#include "properties/generators/draw.h"

namespace tilecheck::properties {

/// Adds a tensor under `name`, with a number after it if that is taken.
reference::View add_tensor(reference::Case& within, const std::string& name,
                           reference::Array array);

/// Stores the values in the elements that a view names. Where it repeats one, the last stays.
void write_through(const reference::View& view, const reference::Array& values,
                   reference::Case& within);

struct Slicing {
  bool stepped = false;   // Whether a slice skips elements.
  int64_t alignment = 1;  // What a slice starts at a multiple of, in bytes.
};

/// Adds tensors full of noise, and gives a view of them with this shape, whose chain has a
/// transform of each kind asked for that the shape allows.
reference::View draw_view(Draw& draw, reference::Case& within, const std::string& name,
                          reference::Encoding encoding, const reference::Shape& shape,
                          const std::vector<reference::Transform::Kind>& kinds, Slicing slicing);

/// Adds a tensor, and gives a view of it that holds the values with their second axis innermost,
/// as NHWC does. A matrix is transposed.
reference::View channels_last_view(reference::Case& within, const std::string& name,
                                   const reference::Array& values);

/// The same, but the tensor has one more axis, before `axis`, whose other index holds noise. So the
/// view's rows lie apart, or its elements if `axis` is its rank.
reference::View interleaved_view(Draw& draw, reference::Case& within, const std::string& name,
                                 const reference::Array& values, int64_t axis);

/// A shape that broadcasts to this one.
reference::Shape draw_broadcast_source(Draw& draw, reference::Shape shape);

}  // namespace tilecheck::properties
