#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "reference/formats/array.h"

namespace tilecheck::properties {

/// A set of whole numbers, such as the lengths that an axis may have. By default it holds all.
class Sizes {
 public:
  static constexpr int64_t kUnbounded = reference::limits::kStretchedElements;

  Sizes() = default;
  static Sizes range(int64_t first, int64_t last, int64_t step = 1);
  static Sizes of(const std::vector<int64_t>& members);
  static Sizes powers_of_two();

  /// Reads a list such as `768,1-64,128-8192:128,256x,pow2`. Throws InputError.
  static Sizes parse(std::string_view text);
  std::string text() const;

  bool is_empty() const { return ranges_.empty(); }
  bool has(int64_t size) const { return at_least(size) == size; }
  /// Whether each range of the other lies within one of these.
  bool includes(const Sizes& other) const;
  std::optional<int64_t> at_least(int64_t size) const;
  std::optional<int64_t> at_most(int64_t size) const;
  /// The next member up from `size`, or else the largest. Requires some member.
  int64_t fitted(int64_t size) const { return at_least(size).value_or(at_most(size).value_or(0)); }

  Sizes operator&(const Sizes& other) const;
  Sizes operator|(const Sizes& other) const;
  bool operator==(const Sizes&) const = default;

 private:
  struct Range {
    int64_t first;
    int64_t last;
    int64_t step;
    bool operator==(const Range&) const = default;
  };

  std::vector<Range> ranges_{{0, kUnbounded, 1}};
};

inline constexpr int64_t kWidestAlignment = 64;

/// The cases of an op that a kernel takes, as declared or as learned. By default it takes all.
struct Limits {
  std::optional<std::vector<reference::Type>> types;
  Sizes ranks;
  /// By axis of the op's largest operand: `n` is its last, `m` the one before, and a number counts
  /// from its first. `levels` is the number of a histogram's.
  std::map<std::string, Sizes> axes;
  int64_t elements = Sizes::kUnbounded;  // The most in that operand.
  int64_t alignment = 1;  // Of each operand's first element, in bytes; a power of two up to 64.
  bool finite = false;    // No input is NaN or infinite.
  bool in_range = false;  // No result is either, or overflows.
  bool contiguous = false;
  std::set<std::string> scalars;  // Element-wise inputs that are one value throughout.

  bool allows(const std::vector<reference::Type>& combination) const;
  Sizes sizes_of(int64_t axis, int64_t rank) const;

  /// As `parse_limits` reads it.
  std::string text() const;

  /// Those that both allow.
  Limits operator&(const Limits& other) const;
  bool operator==(const Limits&) const = default;
};

/// Reads words such as `types=f32,f16 rank=2 n=128x alignment=16 finite`. Throws InputError.
Limits parse_limits(std::string_view words);

}  // namespace tilecheck::properties
