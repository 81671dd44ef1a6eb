// The cases of a campaign as generators, for the properties that tilecheck states of itself.
#pragma once

#include "properties/gen.h"
#include "properties/generators/generate.h"

namespace tilecheck::gen {

/// The recipes of a schedule's first rounds. They do not shrink, but their cases do.
rc::Gen<properties::Recipe> recipes(const properties::Support& support, bool programs);

/// The cases of those recipes, with a backend's instruction sets and thresholds. Unlike the public
/// generators' cases, they can be large, stretched, of several steps, or invalid.
rc::Gen<reference::Case> cases(const rc::Gen<properties::Recipe>& chosen,
                               const properties::Description& backend);

}  // namespace tilecheck::gen
