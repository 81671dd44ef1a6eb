#pragma once

#include "properties/gen.h"

namespace tilecheck::gen {

/// What the passes of properties/shrink would try in place of a case, the boldest first. The
/// reference can judge each of them, and refuses one only if it refuses the case itself.
rc::Seq<reference::Case> smaller_cases(const reference::Case& program);

/// The passes work on cases, so arrays and views are shrunk as the input of a case that only copies
/// them. This is that case, with a plain output.
reference::Case case_that_copies(ViewedTensors viewed);

/// The input of such a case.
ViewedTensors copied_by(reference::Case program);

}  // namespace tilecheck::gen
