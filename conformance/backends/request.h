#pragma once

#include <deque>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "conformance/backends/guarded_block.h"
#include "conformance/backends/protocol.h"
#include "properties/backend.h"
#include "reference/programs/placement.h"
#include "reference/signatures/op.h"

namespace tilecheck::conformance {

/// A valid case of one op, as a `call` message for a kernel. An operand lies in its own tensor
/// where the kernel can take it so, and in a contiguous copy elsewhere.
class Request {
 public:
  /// The case and the offer must outlive the request.
  Request(const reference::Case& single, const Offer& kernel);

  /// The operands that need a copy. A stretched case cannot be laid out if there are any.
  const std::vector<std::string>& copied() const { return copied_; }

  /// Throws OutOfMemory.
  GuardedBlock lay_out(Arena& arena, Memory memory) const;
  std::string text(const GuardedBlock& block) const;

  /// Gives the outcome every tensor of the case, from the block as the kernel left it.
  void collect(const GuardedBlock& block, properties::Outcome& outcome) const;

 private:
  /// A `tensor` or `mapping` line, whose offset is known only once the block is.
  struct Operand {
    std::string_view kind;
    std::string_view name;
    size_t buffer = 0;
    size_t offset = 0;  // In bytes, from the buffer's start.
    reference::Shape shape;
    std::vector<int64_t> strides;
  };

  struct Copy {
    reference::Placement placement;
    size_t buffer = 0;
    bool is_written = false;
  };

  reference::Placement placement_of(const reference::Parameter& parameter,
                                    decltype(&reference::Placement::of) resolve,
                                    const reference::Shape& output) const;
  bool takes_in_place(const reference::Placement& placement) const;
  void add_operand(const reference::Parameter& parameter, const reference::Placement& placement);
  void add_mapping(const reference::Parameter& parameter);
  void add_setting(const reference::Parameter& parameter);
  size_t add_buffer(std::string_view name, const reference::Tensor& tensor);
  std::vector<reference::Array> tensors_in(const GuardedBlock& block) const;

  const reference::Case& case_;
  const reference::Step& step_;
  const Offer& kernel_;
  bool is_stretched_;
  reference::Placement written_;
  bool overlaps_ = false;
  std::vector<reference::Array> memory_;  // The case's arrays, once a copy has needed them.
  std::deque<reference::Tensor> made_;    // The copies and the mappings.
  std::vector<GuardedBlock::Content> contents_;
  std::map<size_t, size_t> buffers_;  // Of the tensors that are handed over as they are.
  std::vector<Operand> operands_;
  std::vector<Copy> copies_;
  std::vector<std::string> copied_;
  std::string settings_;
};

}  // namespace tilecheck::conformance
