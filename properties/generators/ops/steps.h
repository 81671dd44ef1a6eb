#pragma once

#include "properties/generators/builder.h"

namespace tilecheck::properties {

/// A valid step in the cell, whose tensors are added to the builder's case.
Step draw_step(const Cell& cell, Builder& builder);

namespace steps {

Step cast(const Cell& cell, Builder& b);
Step check_accuracy(const Cell& cell, Builder& b);
Step scaled_add(const Cell& cell, Builder& b);
Step histogram(const Cell& cell, Builder& b);
Step binary(const Cell& cell, Builder& b);
Step clamp(const Cell& cell, Builder& b);
Step select(const Cell& cell, Builder& b);
Step fill(const Cell& cell, Builder& b);
Step copy(const Cell& cell, Builder& b);
Step variance(const Cell& cell, Builder& b);
Step add_bias(const Cell& cell, Builder& b);
Step bias_grad(const Cell& cell, Builder& b);

}  // namespace steps
}  // namespace tilecheck::properties
