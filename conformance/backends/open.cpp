#include "conformance/backends/open.h"

#include "conformance/backends/engine_backend.h"
#include "properties/reference_backend.h"
#include "reference/errors.h"

namespace tilecheck::conformance {

properties::BackendFactory open_backend(const BackendOptions& options) {
  if (options.name == "engine") return make_engine_backend;
  if (options.name == "reference")
    return [] { return std::make_unique<properties::ReferenceBackend>(); };
  throw reference::unknown_name("backend", options.name,
                                std::to_array<std::string_view>({"engine", "reference"}));
}

}  // namespace tilecheck::conformance
