#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "reference/contracts/general_policies.h"
#include "reference/contracts/model.h"
#include "reference/programs/call.h"

namespace tilecheck::reference {

/// The named values met on the way to one element's result.
struct TraceEntry {
  std::string label;
  Real value;
};
using Trace = std::vector<TraceEntry>;

/// Which special values are among an element's operands. Traps depend on it.
struct SpecialsSeen {
  bool nan = false;
  bool infinity = false;
};

/// How an op reads its operands and marks the sites where a kernel may round. Under the exact
/// semantics, each of these functions gives back the value as it is, unless it is told a type that
/// the semantics themselves round to.
class Arithmetic {
 public:
  /// The trace, if any, must outlive it.
  Arithmetic(const Call& call, Model model, Trace* trace = nullptr);

  /// An element of an operand.
  Real read(const Array& array, int64_t i) { return operand(array.value(i), array.encoding); }

  /// A value at a site.
  Real at(const Policy& site, Real value, std::optional<Type> specified = std::nullopt) {
    if (is_exact_ && !specified) return value;
    return round_at(site, std::move(value), specified);
  }

  /// An element that is converted at a site, and is then used as an f32.
  Real converted(const Policy& site, Real value, std::optional<Type> specified) {
    if (is_exact_ && !specified) return value;
    const Type used_as = precision_at(site) == Precision::exact ? Type::f64 : Type::f32;
    return operand(round_at(site, std::move(value), specified), {used_as});
  }

  /// An f32 that every element uses, at a site. Call it once, before the first element.
  Real scalar(const Policy& site, Real value, std::optional<Type> specified = std::nullopt);

  /// Whether the kernel departs from the semantics in this way.
  bool does(Departure departure) const { return !is_exact_ && model_.has(departure); }

  /// The float type that the kernel rounds to at a site, if any.
  std::optional<Type> type_at(const Policy& site) const { return route_at(site).last; }
  Precision precision_at(const Policy& site) const { return model_.as<Precision>(site); }

  void note(std::string_view label, const Real& value) {
    if (trace_ != nullptr) append_to_trace(label, value);
  }

  // The rest is for the oracle, and for departures that rearrange a formula.
  const Model& model() const { return model_; }
  bool is_traced() const { return trace_ != nullptr; }
  void start_element() { seen_ = seen_by_all_; }
  SpecialsSeen seen() const { return seen_; }
  /// Says that results will be judged with a bound in ULPs, so that sums must mark the settled
  /// ones.
  void be_lenient() { lenient_ = true; }
  bool is_lenient() const { return lenient_; }
  /// Whether the model stores zero for this result.
  bool flushes(const Real& result, Encoding encoding) const;
  Real round_through(Route route, Real value, std::string_view label);
  Route route_at(const Policy& site) const;
  Route route_to_output() const { return {.last = output_type_}; }

 private:
  Real operand(Real value, Encoding encoding) {
    seen_.nan |= value.is_nan();
    seen_.infinity |= value.is_infinite();
    if (flush_inputs_ != Flush::none) return flushed_input(std::move(value), encoding);
    return value;
  }

  // Out of line and on values of their own, so that they cost the exact semantics nothing.
  [[gnu::noinline]] Real flushed_input(Real value, Encoding encoding) const;
  [[gnu::noinline]] Real round_at(const Policy& site, Real value, std::optional<Type> specified);
  [[gnu::noinline]] void append_to_trace(std::string_view label, Real value);

  Model model_;
  Trace* trace_;
  Type output_type_;
  Type operand_type_;
  Flush flush_inputs_;
  Flush flush_results_;
  bool is_exact_;
  bool lenient_ = false;
  SpecialsSeen seen_;
  SpecialsSeen seen_by_all_;
};

bool is_subnormal(const Real& value, Encoding encoding);

}  // namespace tilecheck::reference
