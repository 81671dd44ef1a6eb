// Each parser of outside input, as a function that any bytes may be given to.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>

namespace tilecheck::conformance {

/// A parser may throw InputError. Any other exception, such as for a file that does not read back
/// as it was written, is a fault.
const std::map<std::string, std::function<void(std::string_view)>>& parsers();

}  // namespace tilecheck::conformance
