// What a kernel needs besides its arrays. The table in kernels.h says which kind each one takes.
#pragma once

#include <cstdint>
#include <variant>

#include "kernels/codec.h"
#include "tilecheck/engine/types.h"

namespace tilecheck::engine {

struct CastCodecs {
  Codec from;
  Codec to;
};

// Stands for a * x + b * y, plus x if plus_x is set. The scales are f32 values.
struct FloatScales {
  double a = 1;
  double b = 1;
  bool plus_x = false;
};

// Stands for a * x + b * y, modulo the size of the type.
struct IntegerScales {
  uint64_t a;
  uint64_t b;
};

struct ClampCodes {
  uint64_t lo;
  uint64_t hi;
};

struct FillCode {
  uint64_t code;
};

struct RelativeTolerance {
  double value;
};

// The values that a float format would have if its exponents had no upper end.
struct FloatSpacing {
  int fraction_bits;
  double least_normal;
};

struct StochasticRounding {
  FloatSpacing onto;
  const uint64_t* key;  // It changes with each execution, while the plan stays.
};

struct VarianceConversion {
  double epsilon;
  FloatSpacing output;
};

// Results from lowest to highest raise no trap.
struct QuietRange {
  double lowest;
  double highest;
};

struct TrapCheck {
  QuietRange quiet;
  uint8_t enabled;  // A set of TrapKinds.
  Type output;
  double scalars;  // As TrapOperands::scalars.
};

struct LevelTable;

using Params = std::variant<std::monostate, CastCodecs, FloatScales, IntegerScales, ClampCodes,
                            FillCode, RelativeTolerance, StochasticRounding, VarianceConversion,
                            TrapCheck, const LevelTable*>;

}  // namespace tilecheck::engine
