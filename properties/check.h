#pragma once

#include <optional>
#include <vector>

#include "properties/finding.h"
#include "properties/observation.h"
#include "reference/contract.h"
#include "reference/interpreter.h"

namespace tilecheck::properties {

struct Verdict {
  enum class Status : uint8_t { passed, failed, unsupported };

  Status status = Status::passed;
  int64_t elements = 0;  // The results compared.
  std::optional<Finding> finding;
  bool hung = false;
  /// For a case of one op that ran: the call and its output, and which elements are wrong.
  std::optional<Observation> observation;
  std::vector<int64_t> wrong;

  bool failed() const { return status == Status::failed; }
};

/// Runs a case and holds the outcome to every law, against its `expect` where it has one and
/// the reference elsewhere. A backend that takes one op at a time, or a contract with several
/// answers, has longer programs judged step by step. Throws InputError past a limit.
Verdict check(const Case& program, Backend& backend, const Contract& contract);

/// The reference's interpreter, with any kernel for its ops.
Outcome run_reference(const Case& program, const Kernel& kernel);

/// Runs any program on any backend, step by step if it takes one op at a time.
Outcome run_program(const Case& program, Backend& backend);

}  // namespace tilecheck::properties
