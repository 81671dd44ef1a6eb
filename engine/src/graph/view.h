// What a Tensor points to.
#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "graph/address_map.h"
#include "graph/variable.h"
#include "tilecheck/engine/tensor.h"

namespace tilecheck::engine {

struct View {
  Format declared_format;
  AddressMap address_map;
  // Each variable that the view was made from, once, even if none of its elements is left.
  std::vector<std::shared_ptr<Variable>> made_from;
};

inline const AddressMap& address_map_of(const Tensor& tensor) { return tensor.view().address_map; }

bool broadcasts(const Shape& from, const Shape& to);

// The tensor's format as it is now. Throws RunError if its variables disagree.
Format current_format(const Tensor& tensor, std::string_view op, std::string_view operand);

}  // namespace tilecheck::engine
