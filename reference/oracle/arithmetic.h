#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "reference/contracts/model.h"
#include "reference/programs/call.h"

namespace tilecheck::reference {

/// The named values met on the way to one element's result.
struct TraceEntry {
  std::string label;
  Real value;
};
using Trace = std::vector<TraceEntry>;

/// What a model allows beside the code that it gave for an element.
struct Latitude {
  bool anything = false;
  bool either_zero = false;
  bool nan = false;
  bool is_settled = false;  // Every way of computing it gives this, so no bound in ULPs applies.
  std::optional<std::pair<Real, Real>> interval;
};

/// The reading, rounding and storing that ops are written in. Under the default model `operand`
/// and `round` change nothing, and `store` rounds once.
class Arithmetic {
 public:
  /// The call and the trace, if any, must outlive it.
  Arithmetic(const Call& call, const Model& model, Trace* trace = nullptr);

  const Model& model() const { return model_; }
  Latitude& latitude() { return latitude_; }

  /// Says that results will be judged with a bound in ULPs, so that ops must mark the settled ones.
  void be_lenient() { lenient_ = true, plain_ = false; }
  bool is_lenient() const { return lenient_; }

  /// Forgets the previous element.
  void start_element() {
    saw_nan_ = saw_infinity_ = false;
    if (!plain_) latitude_ = {};
  }

  /// Counts a value of some type among this element's operands, and flushes it if the model does.
  Real operand(Real value, Encoding encoding) {
    saw_nan_ |= value.is_nan();
    saw_infinity_ |= value.is_infinite();
    if (model_.flush_inputs != Flush::none) return flushed_input(std::move(value), encoding);
    return value;
  }
  Real read(const Array& array, int64_t i) { return operand(array.value(i), array.encoding); }

  Real round(Real value, Precision precision, std::string_view label) {
    if (precision <= Precision::exact) return value;
    return round_through(std::move(value), precision, label);
  }

  /// The float type that a precision ends in, if any.
  [[gnu::noinline]] std::optional<Type> type_of(Precision precision) const;

  /// Rounds element i's result to a float output. Throws Refusal for an enabled trap.
  Bits store(Real result, int64_t i) {
    if (plain_) return to_float(result, call_.out, overflow_).bits;
    return store_in_full(std::move(result), i);
  }

  /// Converts element i, a float, to an integer output. Throws Refusal for an enabled trap.
  Bits store_as_integer(Real value, int64_t i) {
    if (plain_) return to_integer(value, call_.out.type).bits;
    return store_as_integer_in_full(std::move(value), i);
  }

  void note(std::string_view label, const Real& value) {
    if (trace_ != nullptr) append_to_trace(label, value);
  }

 private:
  // Out of line and on values of their own, so that they cost the plain path nothing.
  [[gnu::noinline]] Real flushed_input(Real value, Encoding encoding) const;
  [[gnu::noinline]] Real round_through(Real value, Precision precision, std::string_view label);
  [[gnu::noinline]] Bits store_in_full(Real result, int64_t i);
  [[gnu::noinline]] Bits store_as_integer_in_full(Real value, int64_t i);

  [[gnu::noinline]] void append_to_trace(std::string_view label, Real value);
  bool flushes(const Real& result, Encoding encoding) const;
  Real round_to(const Real& value, Type type, std::string_view label);
  Real through_via(const Real& result);
  Stored substitute(const Real& value, Stored stored);
  void check_traps(const Real& result, Stored::Loss loss, int64_t i) const;

  const Call& call_;
  Model model_;
  Trace* trace_;
  Overflow overflow_;
  bool stochastic_;
  bool traps_;
  bool plain_;  // The default model, rounding to nearest, with no traps and no trace.
  bool lenient_ = false;
  bool saw_nan_ = false;
  bool saw_infinity_ = false;
  Latitude latitude_;
};

}  // namespace tilecheck::reference
