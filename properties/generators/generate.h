#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "properties/generators/builder.h"

namespace tilecheck::properties {

/// Raise it whenever a seed would give another case.
inline constexpr int kGeneratorVersion = 1;

/// A multiple of the usual vector widths and unrollings. Probes and diagnosis share it, since some
/// backends compile anew for each shape.
inline constexpr int64_t kPlainLength = 384;

/// All that a case is a function of, with the backend's instruction sets and thresholds.
struct Recipe {
  enum class Kind : uint8_t { single, large, program, invalid };

  Cell cell;
  Kind kind = Kind::single;
  uint64_t scope = 0;  // For a single op the features allowed, else the ops allowed, as a mask.
  uint64_t visit = 0;  // How many cases of this kind the cell has had.
  uint64_t seed = 0;

  /// The seed that `replay` takes.
  std::string text() const;

  /// Throws InputError, also for a seed of another generator version.
  static Recipe parse(std::string_view text);
  static bool looks_like(std::string_view text);

  bool is_one_op() const { return kind <= Kind::large; }
  bool operator==(const Recipe&) const = default;
};

Case generate(const Recipe& recipe, const Description& backend);

/// One op, as planned, on the default machine.
Case generate(const Cell& cell, const Plan& plan, uint64_t seed);

/// A small, ordinary case of one op, which needs just the feature given.
Case sample_case(const Cell& cell, std::optional<Feature> feature);

}  // namespace tilecheck::properties
