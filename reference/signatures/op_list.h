// Every op, once. Each name must have a definition in reference/ops/, and each op that computes
// elements a generator in properties/generators/ops/, or the program does not link. Seeds count
// ops by position, so a new one goes last in its list.
#pragma once

#include <cstdint>

// clang-format off
#define TILECHECK_ELEMENT_OPS(X) \
  X(cast) X(check_accuracy) X(scaled_add) X(histogram) X(add) X(subtract) X(multiply) X(divide) \
  X(clamp) X(select) X(fill) X(copy) X(variance_to_inv_std_dev) X(inv_std_dev_to_variance) \
  X(add_bias) X(bias_grad)
#define TILECHECK_ALL_OPS(X) \
  TILECHECK_ELEMENT_OPS(X) X(set_metadata) X(repeat) X(counted_loop) X(behaviour)
// clang-format on

namespace tilecheck::reference {

#define TILECHECK_ENUMERATOR(name) name,
enum class Op : uint8_t { TILECHECK_ALL_OPS(TILECHECK_ENUMERATOR) };
#undef TILECHECK_ENUMERATOR

}  // namespace tilecheck::reference
