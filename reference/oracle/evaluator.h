#pragma once

#include "reference/oracle/arithmetic.h"
#include "reference/signatures/op.h"

namespace tilecheck::reference {

/// The elements of one call under one model. The call must outlive it.
class Evaluator {
 public:
  /// Throws Refusal if a run-time rule is broken.
  explicit Evaluator(const Call& call, const Model& model = {}, Trace* trace = nullptr)
      : call_(call),
        arithmetic_(call, model, trace),
        element_(definition_of(call.step.op).bind(call, arithmetic_)) {}
  Evaluator(const Evaluator&) = delete;
  Evaluator& operator=(const Evaluator&) = delete;

  /// Throws Refusal for an enabled trap.
  Bits at(int64_t index) {
    arithmetic_.start_element();
    return element_(index);
  }

  Array all();

  /// Whether the model gives this code there, or comes within `ulps` of it. No bound in ULPs
  /// reaches NaN or infinity, from either side, or applies to integers or to moved bits.
  bool accepts(int64_t index, Bits actual, int64_t ulps = 0);

  /// Whether the model allows so much there, zero included, that a result shows nothing.
  bool leaves_open(int64_t index);

 private:
  const Call& call_;
  Arithmetic arithmetic_;
  Element element_;
};

}  // namespace tilecheck::reference
