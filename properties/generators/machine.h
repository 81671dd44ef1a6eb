#pragma once

#include "properties/backend.h"
#include "properties/generators/draw.h"

namespace tilecheck::properties {

/// Gives a finished case its tiles, threads, instruction set and thresholds, and each of its
/// tensors a mapping and an alignment.
void draw_machine(Draw& draw, const Description& backend, reference::Case& program);

}  // namespace tilecheck::properties
