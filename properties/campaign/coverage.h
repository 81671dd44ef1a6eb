#pragma once

#include <array>
#include <map>
#include <string>
#include <string_view>

#include "properties/backend.h"
#include "reference/programs/call.h"

namespace tilecheck::properties {

enum class Layout : uint8_t {
  contiguous,
  padded,  // A slice or an index, with untouchable neighbours.
  strided,
  reversed,
  transposed,
  concatenated,
  broadcast,
  overlapping,
  chained,  // Several of the above at once.
  empty,
};
inline constexpr auto kLayoutNames = std::to_array<std::string_view>(
    {"contiguous", "padded", "strided", "reversed", "transposed", "concatenated", "broadcast",
     "overlapping", "chained", "empty"});

/// The first five are classes of inputs, and the rest of exact results against the output type.
// clang-format off
enum class ValueClass : uint8_t { zero, subnormal, normal, infinite, nan, exact, inexact, tie, underflow, overflow };
// clang-format on
inline constexpr auto kValueClassNames =
    std::to_array<std::string_view>({"zero", "subnormal", "normal", "infinite", "nan", "exact",
                                     "inexact", "tie", "underflow", "overflow"});

/// For each form of an op and each layout that was run, a bit for each ValueClass seen there.
using Coverage = std::map<std::pair<std::string, Layout>, uint32_t>;

/// Which of an op's forms a call is, as in "subtract, a" or "saturate"; "plain" for the default.
std::string form_of(const reference::Call& call);

/// The layout that a kernel sees, if it is handed contiguous copies of some operands.
Layout layout_of(const reference::Step& step, const reference::Case& within,
                 std::span<const std::string> copied = {});

/// Adds a call that was checked. Classes are read from a sample of its elements, so coverage is
/// never overstated.
void record_coverage(const reference::Call& call, const reference::Case& within, Coverage& coverage,
                     std::span<const std::string> copied = {});

/// How often each reason was given. Past a few, the rest are counted under the empty one.
using Reasons = std::map<std::string, int64_t>;
void add_reasons(Reasons& reasons, const Reasons& more);

/// What was run in one cell.
struct Tally {
  int64_t cases = 0;  // Judged: passed or failed.
  int64_t failed = 0;
  int64_t unsupported = 0;  // Not judged, for any reason.
  int64_t elements = 0;
  Coverage coverage;
  int64_t largest = 0;  // The most elements in a judged case's principal operand.
  int64_t rows = 0;     // The most along its axes but the last.
  Reasons declined;     // By the kernel.
  Reasons skipped;      // By us, for want of time or memory.

  Tally& operator+=(const Tally& other);
  bool operator==(const Tally&) const = default;
};

}  // namespace tilecheck::properties
