#pragma once

#include "properties/generators/builder.h"

namespace tilecheck::properties {

/// Gives the builder's case a program of up to 8 steps that starts in a cell and goes on with the
/// ops allowed, in loops and behaviours, with changes of metadata.
void draw_program(const reference::Cell& first, const std::vector<reference::Op>& ops,
                  Builder& builder);

/// Damages one step of a valid program, so that it very likely breaks a rule.
void damage(Draw& draw, reference::Case& program);

}  // namespace tilecheck::properties
