#pragma once

#include <string>

#include "properties/backend.h"

namespace tilecheck::conformance {

struct BackendOptions {
  std::string name = "engine";  // What `--backend` was given.
  double timeout = 5;           // Seconds, after which one call counts as a hang.
};

/// Throws InputError for a name that stands for nothing.
properties::BackendFactory open_backend(const BackendOptions& options);

}  // namespace tilecheck::conformance
