// The sizes that every op is taken through, whatever the seed.
#pragma once

#include <array>
#include <vector>

#include "properties/generators/builder.h"
#include "properties/support/support.h"

namespace tilecheck::properties {

/// Hidden sizes, feed-forward sizes and vocabularies of well-known language models.
inline constexpr auto kModelWidths = std::to_array<int64_t>(
    {80,   96,    768,   1280,  1536,  2304,  2560,  3072,  3584,  5120,   6144,  7168,
     8960, 11008, 12288, 13824, 14336, 18944, 28672, 32000, 50257, 128256, 151936});

/// A default run takes each op past both of these.
inline constexpr int64_t kLargeElements = int64_t{1} << 24;
inline constexpr int64_t kLargeRows = 65535;

struct Rung {
  reference::Shape shape;  // Of the op's principal operand.
  Layout layout = Layout::contiguous;
  Featured featured = Featured::all;

  int64_t size() const {
    return reference::element_count(shape, reference::limits::kStretchedElements);
  }
  /// Whether it is one of those past 2^31 elements, which are run only on request.
  bool is_huge() const { return size() >= int64_t{1} << 31; }
  auto operator<=>(const Rung&) const = default;
};

/// The shape that is nearest to one long axis, within the op's ranks and the limits.
std::optional<reference::Shape> fitted_length(reference::Op op, int64_t length,
                                              const Limits& limits);

/// The layout if a stretched case of the op can have it in this cell, or else the contiguous one.
Layout stretchable(Layout layout, reference::Op op, const CellSupport& support);

/// The rungs that a cell's limits allow, each once. The first is past 2^24 elements and the second
/// past 65,535 rows, if the limits let them be; the rest go from cheap to dear.
std::vector<Rung> ladder_of(reference::Op op, const CellSupport& support);

/// A shape of about the same size whose groups are short enough to judge, if the op cannot have
/// them stretched.
reference::Shape affordable(reference::Shape shape, reference::Op op, const Limits& limits);

/// The core that stands for a large shape. Its periods are prime, so that an index which wraps at a
/// power of two lands on other values.
reference::Shape core_of(const reference::Shape& full, reference::Op op);

}  // namespace tilecheck::properties
