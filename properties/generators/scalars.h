#pragma once

#include "properties/backend.h"
#include "properties/generators/draw.h"

namespace tilecheck::properties {

/// A scale for floats: 0, ±1, short decimals, f16 values and their f32 neighbours, extremes.
reference::Constant draw_float_scale(Draw& draw);

/// One that tolerance selection may well replace by an f16.
reference::Constant draw_scale_near_f16(Draw& draw);

/// A whole number that fits i64 or u64.
reference::Constant draw_integer_scale(Draw& draw);

/// A common tolerance, or one at the edge of calling `scale` accurate.
reference::Constant draw_tolerance(Draw& draw, const reference::Real& scale);

/// A finite f32.
reference::Constant draw_epsilon(Draw& draw);

}  // namespace tilecheck::properties
