// The accuracy test, for ops that select a scale by it.
#pragma once

#include <optional>

#include "kernels/kernels.h"

namespace tilecheck::engine {

// The value rounded to f16, if that is accurate.
std::optional<float> accurate_in_f16(const Kernels& kernels, float value, double tolerance);

}  // namespace tilecheck::engine
