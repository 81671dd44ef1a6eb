#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "reference/real.h"
#include "reference/rounding.h"
#include "reference/type.h"

namespace tilecheck::reference {

enum class Overflow : uint8_t { ieee, nan, saturate, saturate_all };
inline constexpr auto kOverflowNames =
    std::to_array<std::string_view>({"ieee", "nan", "saturate", "saturate_all"});

/// A code, and whether it stands in for a value that the type cannot hold.
struct Stored {
  enum class Loss : uint8_t { none, overflow, no_such_value };
  Bits bits = 0;
  Loss loss = Loss::none;
};

Real decode(Bits bits, Encoding encoding);

/// Rounds once to a float type, and applies the overflow mode.
Stored to_float(const Real& value, Encoding encoding, Overflow overflow = Overflow::ieee,
                Rounding rounding = Rounding::nearest_even, uint32_t random = 0);

/// The value that `to_float` would store under `ieee`.
Real nearest(const Real& value, Type type);

/// Rounds to a whole number and saturates; NaN gives 0.
Stored to_integer(const Real& value, Type type, Rounding rounding = Rounding::toward_zero);

/// The low bits of a finite value's whole part, in two's complement.
Bits wrap(const Real& value, Type type);

/// The code of a value that an integer type or bool holds exactly.
std::optional<Bits> exact_integer(const Real& value, Type type);

/// The place of a code other than NaN in the order of values; both zeros are at 0. The difference
/// of two places is a distance in ULPs. For floats and integers of under 64 bits or with a sign.
int64_t ordinal(Bits bits, Type type);

}  // namespace tilecheck::reference
