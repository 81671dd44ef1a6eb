#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "properties/support/support.h"

namespace tilecheck::properties {

/// What a backend must do. A failure of a later law outranks one of an earlier law in its cell.
enum class Law : uint8_t {
  agrees,              // Each result is one that the contract allows.
  counts_add_up,       // A histogram counts each element once.
  layout_independent,  // The same inputs give the same bits under any layout.
  same_refusals,       // It refuses what the reference does, by the same rule.
  touches_only_output,
  completes,  // With no crash, hang, error, or wrong shape or type.
};
inline constexpr auto kLawNames =
    std::to_array<std::string_view>({"agrees", "counts_add_up", "layout_independent",
                                     "same_refusals", "touches_only_output", "completes"});

/// An element as people read it. A constant has no bits.
struct Shown {
  std::string name;
  std::string bits;
  std::string value;

  bool operator==(const Shown&) const = default;
};

/// The first wrong element.
struct Mismatch {
  std::string tensor;
  int64_t index = 0;       // Row-major in the op's output or, outside it, in the tensor.
  reference::Shape shape;  // What the index counts through.
  int64_t wrong = 0;       // How many elements are.
  std::vector<Shown> inputs;
  std::string exact;  // The result before rounding, where there is one.
  Shown expected;
  Shown actual;

  bool operator==(const Mismatch&) const = default;
};

struct Finding {
  Law law = Law::agrees;
  reference::Cell cell;
  /// Its first line is a clause about the backend, the same for every case with this fault.
  std::string message;
  std::string instruction_set;
  std::optional<Mismatch> mismatch;

  std::string headline() const { return message.substr(0, message.find('\n')); }
  /// Whether it is about the values of results, which a model of the arithmetic might explain.
  bool is_about_values() const {
    return law == Law::agrees || law == Law::counts_add_up || law == Law::layout_independent;
  }

  bool operator==(const Finding&) const = default;
};

// The messages that cases of every size share.
inline constexpr std::string_view kWrongResult = "gives a result that the contract does not allow";
inline constexpr std::string_view kChangedInput = "changes a tensor that it should only read";
inline constexpr std::string_view kWrongForm = "returns tensors of the wrong number, shape or type";

/// The message and the wrong element, on lines that are indented by two spaces.
std::string finding_text(const Finding& finding);

}  // namespace tilecheck::properties
