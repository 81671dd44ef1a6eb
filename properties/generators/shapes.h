#pragma once

#include "properties/generators/builder.h"

namespace tilecheck::properties {

/// A small count, or one beside a multiple of a vector's or a block's length.
int64_t draw_small_count(Draw& draw);

/// A count past the thresholds at which kernels block their work or share it among threads.
int64_t draw_large_count(Draw& draw);

/// A few rows of a width that models have.
reference::Shape draw_few_model_rows(Draw& draw);

/// A larger shape that a model might have: rows, sequences of them, whole tiles, or images.
reference::Shape draw_model_shape(Draw& draw);

/// A shape of rank `min_rank` to 6 that suits the plan's count, layout and limits.
reference::Shape draw_shape(Draw& draw, const Plan& plan, int64_t min_rank);

/// The shape, with its first axes merged if the op's principal operand has a fixed, lower rank.
reference::Shape with_rank_of(reference::Op op, const reference::Shape& shape);

/// Another shape with exactly as many elements.
reference::Shape draw_reshaping(Draw& draw, const reference::Shape& shape);

}  // namespace tilecheck::properties
