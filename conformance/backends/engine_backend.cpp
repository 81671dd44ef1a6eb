#include "conformance/backends/engine_backend.h"

namespace tilecheck::conformance {

std::unique_ptr<properties::Backend> make_engine_backend() {
  throw properties::StartError("this build has no engine");
}

}  // namespace tilecheck::conformance
