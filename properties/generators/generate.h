#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "properties/generators/builder.h"

namespace tilecheck::properties {

/// Raise it whenever a seed would give another case.
inline constexpr int kGeneratorVersion = 2;

/// All that a case is a function of, with the backend's instruction sets, thresholds and limits.
struct Recipe {
  enum class Kind : uint8_t { single, large, sized, program, invalid };

  reference::Cell cell;
  Kind kind = Kind::single;
  reference::Features features;  // Those that a single op may use.
  uint64_t visit = 0;  // How many cases of this kind the cell has had; if sized, its rung.
  uint64_t seed = 0;
  std::vector<reference::Op> ops;  // Those that the later steps of a program are drawn from.

  /// The seed that `replay` takes.
  std::string text() const;

  /// Throws InputError, also for a seed of another generator version.
  static Recipe parse(std::string_view text);
  static bool looks_like(std::string_view text);

  bool is_one_op() const { return kind != Kind::program && kind != Kind::invalid; }
  bool operator==(const Recipe&) const = default;
};

/// The features are the recipe's, and the rest of `support` is the backend's in that cell.
reference::Case generate(const Recipe& recipe, const Description& backend,
                         const CellSupport& support = {});

/// A plain case of about so many elements, as a rung of the ladder would have it.
reference::Case sized_case(const reference::Cell& cell, const CellSupport& support, int64_t size);

/// One op, as planned, on the default machine.
reference::Case generate(const reference::Cell& cell, const Plan& plan, uint64_t seed);

}  // namespace tilecheck::properties
