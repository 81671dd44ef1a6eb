#pragma once

#include <initializer_list>
#include <map>
#include <span>
#include <string>
#include <string_view>

#include "reference/programs/placement.h"
#include "reference/signatures/cell.h"

namespace tilecheck::reference {

/// A step with its views resolved: what the rules that need no data look at. Each `require`
/// throws Refusal.
class Operands {
 public:
  /// Checks the view rules. The step and the tensors must outlive it.
  Operands(const Step& step, std::span<const Tensor> tensors,
           decltype(&Placement::of) resolve = Placement::of);

  Cell cell() const { return cell_of(step_, tensors_); }
  const Step& step() const { return step_; }
  const Placement& placement(std::string_view name) const { return placements_.at(name); }
  const Shape& shape(std::string_view name) const { return placement(name).shape; }
  int64_t size(std::string_view name) const { return placement(name).size(); }
  Type type(std::string_view name) const { return tensors_[placement(name).tensor].array.type(); }

  void require(bool holds, std::string_view rule, std::string_view name,
               std::string_view required) const;
  void require_same_type(std::string_view rule, std::initializer_list<std::string_view> names,
                         std::string_view like) const;
  void require_same_shape(std::string_view rule, std::string_view name,
                          std::string_view like) const;
  /// `elementwise.shape`, for inputs against `out`.
  void require_broadcast(std::initializer_list<std::string_view> names) const;
  void require_valid_tolerance() const;
  /// `write.constant`, then `write.repeated`.
  void require_writable_results() const;

 private:
  void require_writable(std::string_view name) const;

  const Step& step_;
  std::span<const Tensor> tensors_;
  std::map<std::string_view, Placement> placements_;
};

/// `NAME.type`, then `NAME.shape`: all that the op's signature says.
void require_signature(const Operands& operands);

}  // namespace tilecheck::reference
