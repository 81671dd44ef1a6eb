#pragma once

#include "properties/backend.h"
#include "reference/interpreter.h"

namespace tilecheck::properties {

/// The reference's interpreter as a backend, with any kernel for its ops.
class ReferenceBackend : public Backend {
 public:
  explicit ReferenceBackend(Kernel kernel = exact_kernel, bool whole_programs = true)
      : kernel_(std::move(kernel)), description_{"reference", {}, whole_programs} {}

  const Description& description() const override { return description_; }

  Outcome run(const Case& program) override {
    Execution execution = execute(program, kernel_);
    Outcome outcome{.tensors = std::move(execution.tensors)};
    if (execution.refusal) {
      outcome.status = Outcome::Status::refused;
      outcome.rule = execution.refusal->rule();
      outcome.index = execution.refusal->index();
      outcome.message = execution.refusal->what();
    }
    return outcome;
  }

 private:
  Kernel kernel_;
  Description description_;
};

}  // namespace tilecheck::properties
