#pragma once

#include <bitset>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "properties/support/cell.h"

namespace tilecheck::properties {

/// What a case may need of a backend beyond its cell. Views, broadcasting and overlap are not
/// here: any backend can be given those, by copying if need be.
enum class Feature : uint8_t {
  a,  // scaled_add's.
  subtract,
  x_minus_ax_plus_by,
  tensor_scalar,  // A scale or an epsilon given as a tensor.
  tolerance,      // One that gives another result than tolerance 0 does.
  overflow_nan,
  overflow_saturate,
  overflow_saturate_all,
  scale,  // An 8-bit float's, other than 0.
  absolute,
  accumulate,
};

inline constexpr auto kFeatureNames = std::to_array<std::string_view>(
    {"a", "subtract", "x_minus_ax_plus_by", "tensor_scalar", "tolerance", "overflow_nan",
     "overflow_saturate", "overflow_saturate_all", "scale", "absolute", "accumulate"});

class Features {
 public:
  Features() = default;
  explicit Features(uint64_t mask) : bits_(mask) {}
  static Features all() { return Features(~uint64_t{0}); }

  bool has(Feature feature) const { return bits_[static_cast<size_t>(feature)]; }
  Features& add(Feature feature) {
    bits_.set(static_cast<size_t>(feature));
    return *this;
  }
  /// These and one more, less any that it rules out by being another value of the same ability.
  Features replacing(Feature feature) const;
  bool any() const { return bits_.any(); }
  uint64_t mask() const { return bits_.to_ullong(); }

 private:
  std::bitset<kFeatureNames.size()> bits_;
};

/// The ability that a kernel declares in order to be asked about a feature.
std::string_view ability_for(Feature feature);

/// The features that mean something in a cell.
std::vector<Feature> features_of(const Cell& cell);

/// For a valid case of one op: whether its result differs from that at tolerance 0. A backend
/// with no tolerance parameter declines such a case, and runs any other.
bool needs_tolerance(const Case& single);

/// The cases of one cell that a backend takes.
struct CellSupport {
  Features features;
  Features needed;  // It takes no case without one of these.
  Limits limits;    // As declared and as learned.
  Limits declared;
  bool takes_strides = true;
};

using Support = std::map<Cell, CellSupport>;

/// Every cell of the ops, with every feature.
Support full_support(const std::vector<Op>& ops);

}  // namespace tilecheck::properties
