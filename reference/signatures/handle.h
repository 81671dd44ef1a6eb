#pragma once

#include <compare>
#include <string_view>

namespace tilecheck::reference {

struct OpDefinition;

/// Stands for an op in the registry. Ops compare by name.
class Op {
 public:
  Op() = default;
  explicit Op(const OpDefinition& definition);

  friend const OpDefinition& definition_of(Op op) { return *op.definition_; }
  friend std::string_view name_of(Op op) { return op.name_; }

  bool operator==(Op other) const { return definition_ == other.definition_; }
  bool operator==(std::string_view name) const { return name_ == name; }
  std::strong_ordering operator<=>(Op other) const {
    return *this == other ? std::strong_ordering::equal : name_ <=> other.name_;
  }

 private:
  const OpDefinition* definition_ = nullptr;
  std::string_view name_;
};

/// Throws InputError.
Op parse_op(std::string_view name);

}  // namespace tilecheck::reference
