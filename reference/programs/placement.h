#pragma once

#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "reference/programs/case.h"

namespace tilecheck::reference {

/// One element of a case.
struct Address {
  uint32_t tensor = 0;
  uint32_t index = 0;

  auto operator<=>(const Address&) const = default;
};

/// Which elements a view names: a strided walk over one tensor or, where strides cannot express
/// the view, over a table of addresses.
struct Placement {
  Shape shape;
  std::vector<int64_t> strides;  // In elements; zero and negative ones occur.
  int64_t offset = 0;
  size_t tensor = 0;  // With a table, the view's first tensor.
  std::shared_ptr<const std::vector<Address>> table;

  /// Throws Refusal, naming `operand`, if the view breaks a rule.
  static Placement of(const View& view, std::span<const Tensor> tensors,
                      std::string_view operand = "view");

  int64_t size() const { return element_count(shape, limits::kStretchedElements); }

  /// Whether the elements are consecutive ones of `tensor`, from `offset`.
  bool is_contiguous() const;

  /// Axis i becomes the old `axes[i]`.
  void permute(const std::vector<int64_t>& axes);

  /// Requires `broadcasts_to(shape, target)`, or a single element.
  Placement broadcast_to(const Shape& target) const;

  /// In the view's row-major order.
  std::vector<Address> addresses() const;

  bool repeats_an_element() const;

  /// The view's elements, from one array per tensor of the case.
  Array gather(std::span<const Array> memory) const;
  void scatter(const Array& values, std::span<Array> memory) const;
};

}  // namespace tilecheck::reference
