#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "reference/programs/call.h"
#include "reference/programs/refusal.h"

namespace tilecheck::reference {

/// The state that a program ends in.
struct Execution {
  std::vector<Array> tensors;
  /// Per tensor, a bool for each element: whether an op computed it, so that a NaN there may be
  /// any NaN.
  std::vector<Array> computed;
  std::optional<Refusal> refusal;
  /// The last op to start, with its inputs. After a trap its output is unspecified.
  std::optional<Call> last_call;
  int64_t calls = 0;
  /// How many results the ops gave; the repeats of a constant fill count once.
  int64_t elements = 0;
  /// A computed NaN's code was read in another format, so the results are open.
  bool indeterminate = false;
};

/// Gives the whole of the result that a call asks for.
using Kernel = std::function<Array(const Call&)>;

Array exact_kernel(const Call& call);

/// Checks the rules that need no data, through all bodies. Throws Refusal.
void validate(const Step& step, std::span<const Tensor> tensors);

/// Runs a program, with `kernel` for its ops. Throws InputError past a limit.
Execution execute(const Case& program, const Kernel& kernel = exact_kernel);

/// The first op of a valid program that starts with one, asking for its first result.
Call first_call(const Case& program);

}  // namespace tilecheck::reference
