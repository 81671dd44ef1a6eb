#pragma once

#include <cstdint>

namespace tilecheck::conformance {

/// The bytes that this process could still fill before the system, or the control group that a
/// scheduler or a container put it in, ran out.
int64_t free_memory();

}  // namespace tilecheck::conformance
