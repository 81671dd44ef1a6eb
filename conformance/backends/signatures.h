#pragma once

#include <string>

namespace tilecheck::conformance {

/// The data of the `signatures` message of docs/protocol.md. It describes every op that a backend
/// can offer.
std::string signatures_text();

}  // namespace tilecheck::conformance
