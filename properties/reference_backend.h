#pragma once

#include "properties/laws/check.h"

namespace tilecheck::properties {

/// The reference's interpreter as a backend, with any kernel for its ops.
class ReferenceBackend : public Backend {
 public:
  explicit ReferenceBackend(reference::Kernel kernel = reference::exact_kernel,
                            bool whole_programs = true)
      : kernel_(std::move(kernel)), description_{"reference", {}, whole_programs} {}

  const Description& description() const override { return description_; }

  Outcome run(const reference::Case& program) override { return run_reference(program, kernel_); }

 private:
  reference::Kernel kernel_;
  Description description_;
};

}  // namespace tilecheck::properties
