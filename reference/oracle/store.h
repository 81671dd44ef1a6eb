#pragma once

#include "reference/oracle/arithmetic.h"
#include "reference/oracle/expected.h"

namespace tilecheck::reference {

/// Puts an op's results in the output type. Under the exact semantics that rounds a float once, and
/// truncates to an integer. Both functions throw Refusal for an enabled trap.
class Store {
 public:
  /// The arguments must outlive it.
  Store(const Call& call, Arithmetic& m);

  /// The code for element i.
  Bits code(Real result, int64_t i) {
    if (path_ == Path::to_float) return to_float(result, out_, overflow_).bits;
    if (path_ == Path::to_integer) return to_integer(result, out_.type).bits;
    return code_in_full(std::move(result), i);
  }

  Expected expected(Bounded result, int64_t i);

  Overflow overflow() const { return overflow_; }

 private:
  /// The first two are for the exact semantics with no traps, random bits or trace.
  enum class Path : uint8_t { to_float, to_integer, in_full };

  [[gnu::noinline]] Bits code_in_full(Real result, int64_t i);
  Stored stored(const Real& result, int64_t i, Latitude& allowed);
  Stored as_float(const Real& result, int64_t i, Latitude& allowed);
  Stored as_integer(const Real& result, Latitude& allowed);
  Real through_via(const Real& result);
  Stored substitute(const Real& value, Stored stored, Latitude& allowed) const;
  void check_traps(const Real& result, Stored::Loss loss, int64_t i) const;

  const Call& call_;
  Arithmetic& m_;
  Encoding out_;
  Route via_;
  Rounding rounding_;
  Overflow overflow_;
  bool stochastic_;
  bool traps_;
  Path path_;
};

}  // namespace tilecheck::reference
