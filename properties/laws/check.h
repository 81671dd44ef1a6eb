#pragma once

#include <optional>
#include <vector>

#include "properties/laws/finding.h"
#include "properties/laws/observation.h"
#include "properties/laws/symptoms.h"
#include "reference/contracts/contract.h"
#include "reference/programs/interpreter.h"

namespace tilecheck::properties {

struct Verdict {
  enum class Status : uint8_t {
    passed,
    failed,
    declined,     // By the kernel.
    not_offered,  // It is not a case for this backend.
    unjudged,     // Through no fault of the kernel's, there is no result.
  };

  Status status = Status::passed;
  int64_t elements = 0;           // The results compared.
  std::vector<Finding> findings;  // One for each law that is broken, the gravest first.
  std::string reason;             // Why it was declined or left unjudged.
  bool hung = false;
  /// For a case of one op that ran: the call and its output, and which elements are wrong. Of a
  /// stretched case these are the core's, with each wrong result put in the place that it repeats.
  std::optional<Observation> observation;
  std::vector<int64_t> wrong;
  std::map<int64_t, int64_t> places;  // Of a stretched case: where each of those was really seen.
  Symptoms symptoms;
  std::vector<std::string> copied;  // As in Outcome.

  /// For an outcome that is void.
  static Verdict without_result(const Outcome& outcome);

  bool failed() const { return status == Status::failed; }
  bool is_judged() const { return failed() || status == Status::passed; }
  /// Requires a failure.
  const Finding& finding() const { return findings.at(0); }
  void fail(Finding found) {
    status = Status::failed;
    findings.push_back(std::move(found));
  }
};

/// Runs a case and holds the outcome to every law, against its `expect` where it has one and
/// the reference elsewhere. A backend that takes one op at a time, or a contract with several
/// answers, has longer programs judged step by step. Throws InputError past a limit.
Verdict check(const reference::Case& program, Backend& backend,
              const reference::Contract& contract);

/// The reference's interpreter, with any kernel for its ops.
Outcome run_reference(const reference::Case& program, const reference::Kernel& kernel);

/// Runs any program on any backend, step by step if it takes one op at a time.
Outcome run_program(const reference::Case& program, Backend& backend);

}  // namespace tilecheck::properties
