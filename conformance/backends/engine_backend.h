#pragma once

#include <memory>

#include "properties/backend.h"

namespace tilecheck::conformance {

/// The tile engine, through its public API.
std::unique_ptr<properties::Backend> make_engine_backend();

}  // namespace tilecheck::conformance
