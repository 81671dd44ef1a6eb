#pragma once

#include <string>
#include <string_view>

#include "reference/files/json.h"

namespace tilecheck::conformance {

/// Fills in a Mustache template from templates/, in which `{{>stem}}` includes another file of that
/// folder. `{{key}}` is always escaped. A section is left out for null, false, "" and [].
/// Mustache looks for a missing key in the enclosing objects; a null value stops that search.
std::string render_template(std::string_view name, const reference::Json& data);

}  // namespace tilecheck::conformance
