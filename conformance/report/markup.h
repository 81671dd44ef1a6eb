#pragma once

#include <string>
#include <string_view>

namespace tilecheck::conformance {

/// Any bytes as text for an element or a quoted attribute, in HTML or XML. Control characters are
/// spelt out, and what is not UTF-8 becomes U+FFFD.
std::string escaped(std::string_view text);

}  // namespace tilecheck::conformance
