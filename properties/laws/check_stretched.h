#pragma once

#include "properties/laws/check.h"

namespace tilecheck::properties {

/// What `check` does with a stretched case. The reference judges the core, and the whole is
/// compared with that where the backend left it.
Verdict check_stretched(const reference::Case& program, Backend& backend,
                        const reference::Contract& contract);

}  // namespace tilecheck::properties
