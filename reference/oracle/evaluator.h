#pragma once

#include "reference/oracle/element.h"
#include "reference/signatures/op.h"

namespace tilecheck::reference {

/// The elements of the result that a call asks for, under one model. The call must outlive it.
class Evaluator {
 public:
  /// Throws Refusal if a run-time rule is broken.
  explicit Evaluator(const Call& call, const Model& model = {}, Trace* trace = nullptr)
      : call_(call),
        arithmetic_(call, model, trace),
        store_(call, arithmetic_),
        element_(definition_of(call.step.op).bind(call, arithmetic_)) {}
  Evaluator(const Evaluator&) = delete;
  Evaluator& operator=(const Evaluator&) = delete;

  /// Throws Refusal for an enabled trap.
  Bits at(int64_t index) {
    arithmetic_.start_element();
    return element_.code(index, store_);
  }

  Expected expected(int64_t index) {
    arithmetic_.start_element();
    return element_.expected(index, store_);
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
  Store store_;
  Element element_;
  bool is_loose_ = arithmetic_.model().is_loose();
};

}  // namespace tilecheck::reference
