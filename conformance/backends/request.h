#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "conformance/backends/guarded_block.h"
#include "conformance/backends/protocol.h"
#include "reference/op.h"
#include "reference/placement.h"

namespace tilecheck::conformance {

/// For a valid case of one op: something that it needs and a kernel has not declared.
std::optional<Ability> missing_ability(const reference::Case& single, Abilities declared);

/// A valid case of one op, as a `call` message for a kernel. An operand lies in its own tensor
/// where the kernel can take it so, and in a contiguous copy elsewhere.
class Request {
 public:
  /// The case must outlive the request.
  Request(const reference::Case& single, Abilities abilities);

  const std::string& text() const { return text_; }
  const GuardedBlock& block() const { return block_; }

  /// Every tensor of the case, given the block as it came back.
  std::vector<reference::Array> tensors_after(std::string_view returned) const;

 private:
  struct Copy {
    reference::Placement placement;
    size_t offset = 0;
    bool is_written = false;
  };

  void add_operand(const reference::Parameter& parameter, const reference::Placement& placement);
  void add_mapping(std::string_view name, const reference::Placement& placement);
  void add_setting(const reference::Parameter& parameter);
  void describe(std::string_view kind, std::string_view name, reference::Encoding encoding,
                size_t offset, const reference::Shape& shape, const std::vector<int64_t>& strides);

  const reference::Case& case_;
  const reference::Step& step_;
  Abilities abilities_;
  reference::Placement written_;
  bool overlaps_ = false;
  std::vector<reference::Array> memory_;  // The case's arrays, once a copy has needed them.
  std::map<size_t, size_t> offsets_;      // Of the tensors that are in the block.
  std::vector<Copy> copies_;
  std::string text_;
  GuardedBlock block_;
};

}  // namespace tilecheck::conformance
