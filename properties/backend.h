#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "properties/support/limits.h"
#include "reference/programs/case.h"

namespace tilecheck::properties {

/// What a backend of single ops says of one of its kernels, before it is asked anything.
struct Declaration {
  Limits limits;
  /// The abilities that mean something to this op and that the kernel did not declare, such as
  /// `overflow` or `strides`.
  std::vector<std::string> undeclared;
};

struct Description {
  std::string name;
  std::map<std::string, std::string> versions;  // Of the libraries behind it.

  /// True: it takes any case, with several steps, loops, behaviours, and programs to refuse, and
  /// supports everything. False: it is given only valid cases of one op that computes elements,
  /// and what it supports is probed.
  bool whole_programs = false;

  /// False if its outputs were recorded earlier, so that it cannot be asked anything new.
  bool interactive = true;

  /// What generators may put in a case's Machine.
  std::vector<std::string> instruction_sets;
  std::map<std::string, std::vector<int64_t>> tunings;

  /// The ops that it has a kernel for. Empty if it does not say.
  std::map<reference::Op, Declaration> kernels;

  /// True if it takes stretched cases as they are (reference/programs/stretch.h). Others get them
  /// unfolded.
  bool takes_stretched = false;
};

/// What became of a case.
struct Outcome {
  enum class Status : uint8_t {
    ran,
    refused,      // By a rule of the semantics, or a trap.
    unsupported,  // The kernel was handed the case and declined it. Never a pass.
    not_offered,  // It never saw the case, which needs an op or an ability that it did not declare.
    unjudged,     // The job was signalled or ran out of memory, which says nothing of the kernel.
    crashed,      // Its process ended.
    hung,
    raised,     // It reported an error, such as an exception.
    malformed,  // It gave a wrong shape or type.
    strayed,    // It went outside its buffers, or changed the floating-point mode.
  };

  Status status = Status::ran;
  /// For `ran` and `refused`, and for `strayed` if the kernel finished: every tensor of the case as
  /// it then stands, inputs too. A stretched case has `lent` instead.
  std::vector<reference::Array> tensors;
  std::string rule;              // For `refused`.
  std::optional<int64_t> index;  // For a trap.
  /// For the other statuses, what happened. Its first line becomes the failure's cause, so that
  /// line is a clause about the backend which names no address, size or process id: "crashes with
  /// SIGSEGV". Further lines give the detail.
  std::string message;
  std::string instruction_set;  // The one used, if it has a choice.

  /// The operands that the kernel was handed as contiguous copies, and not as the case has them.
  std::vector<std::string> copied;
  /// For a stretched case: the bytes of each tensor in full, valid until the backend's next call.
  /// An operand of such a case is never copied; where it would have to be, the case is not offered.
  std::vector<std::span<const uint8_t>> lent;

  /// Whether there is nothing to judge.
  bool is_void() const {
    return status == Status::unsupported || status == Status::not_offered ||
           status == Status::unjudged;
  }
};

/// An implementation under test. One instance is used by one thread at a time.
class Backend {
 public:
  virtual ~Backend() = default;
  virtual const Description& description() const = 0;

  /// Whatever the implementation does wrong is an outcome, not an exception, and the next case
  /// can be run.
  virtual Outcome run(const reference::Case& program) = 0;
};

/// Makes an instance for each job; it may be called from several threads. Throws StartError.
using BackendFactory = std::function<std::unique_ptr<Backend>()>;

/// The backend could not be started.
class StartError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace tilecheck::properties
