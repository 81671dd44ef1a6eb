#include "conformance/diagnosis/sentence.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "conformance/diagnosis/candidates.h"
#include "reference/contracts/policy.h"

namespace tilecheck::conformance {
namespace {

/// For each policy that is not a precision, what each of its values does. A value that is a
/// narrower form of another shares its words, since known-failures files name causes by their text.
const std::map<std::string_view, std::vector<std::string_view>>& phrases() {
  static const std::map<std::string_view, std::vector<std::string_view>> table{
      {"grouping",
       {"the three terms are added at once", "x - a*x is rounded before b*y is added",
        "b*y - a*x is rounded before x is added", "1 - a is rounded first"}},
      {"root",
       {"the reciprocal root is one step", "the root is rounded before it is inverted",
        "the reciprocal root is an estimate, good to 22 bits"}},
      {"sum_order",
       {"terms are added in order",
        "sums in an order of its own, within the error bound of its accumulator"}},
      {"rounding",
       {"rounds ties to even", "rounds ties away from zero",
        "truncates instead of rounding to nearest", "rounds up instead of to nearest",
        "rounds down instead of to nearest"}},
      {"overflow",
       {"overflows as the mode asks, which by default is to infinity", "ignores the overflow mode",
        "overflows to NaN", "saturates on finite overflow", "saturates whatever is out of range"}},
      {"range_test", {"tests the range after rounding", "tests the range before rounding"}},
      {"via_overflow",
       {"the first rounding overflows to infinity", "the first rounding saturates"}},
      {"tiny",
       {"judges a result subnormal after rounding", "judges a result subnormal before rounding",
        "judges a result subnormal once it is stored"}},
      {"zero_sign", {"keeps the sign of zero", "gives +0 for -0", "gives either sign for zero"}},
      {"zero_scale", {"multiplies by a zero scale", "skips a term whose scale is zero"}},
      {"to_integer",
       {"truncates to an integer", "rounds to the nearest integer instead of truncating"}},
      {"out_of_range",
       {"out-of-range values saturate", "out-of-range values wrap instead of saturating",
        "NaN does not give 0",
        "out-of-range values or NaN give other integers than saturation would"}},
      {"narrowing", {"integers wrap", "integers saturate instead of wrapping"}},
      {"no_such_value",
       {"stores what the type lacks as specified", "NaN gives -0",
        "drops the sign of a negative value", "has its own codes for values that the type lacks",
        "has its own codes for values that the type lacks"}},
      {"clamp_nan", {"keeps a NaN x", "a NaN x becomes lo", "a NaN x becomes hi"}},
      {"nan_bound", {"ignores a NaN bound", "a NaN bound gives NaN"}},
      {"zero_tie", {"keeps the sign of zero", "gives either sign for zero"}},
      {"crossed_bounds", {"lo > hi gives hi", "lo > hi gives lo"}},
      {"histogram_nan",
       {"NaN is counted in the last bin", "NaN is counted in the first bin", "NaN is not counted"}},
      {"on_level",
       {"a value on a level goes in the bin above", "a value on a level goes in the bin below"}},
  };
  return table;
}

class Writer {
 public:
  Writer(const Model& model, const Cell& cell, const Model& base)
      : model_(model), cell_(cell), base_(base) {}

  std::vector<std::string> clauses() const {
    std::vector<std::string> all;
    for (const Policy& policy : policies()) {
      if (policy.get(model_) == policy.get(base_)) continue;
      std::string clause = policy.is_precision() ? precision_clause(policy)
                           : policy.name.starts_with("flush")
                               ? flush_clause(policy)
                               : std::string(phrases().at(policy.name)[policy.get(model_)]);
      if (!clause.empty()) all.push_back(std::move(clause));
    }
    return all;
  }

 private:
  /// The types that a precision passes through.
  std::vector<std::string_view> stages_of(std::string_view precision) const {
    const size_t arrow = precision.find('>');
    std::string_view last = precision.substr(arrow + 1);
    if (last == "output") last = name_of(output_type(cell_));
    if (last == "operand") last = name_of(operand_type(cell_));
    if (arrow == std::string_view::npos) return {last};
    return {precision.substr(0, arrow), last};
  }

  std::string_view subject_of(std::string_view policy) const {
    if (policy == "ax") return "a*x";
    if (policy == "by") return "the product";
    if (policy == "steps" && cell_.op == Op::scaled_add) return "the first sum";
    if (policy == "steps") return cell_.op == Op::bias_grad ? "the running sum" : "each step";
    if (policy != "b" || cell_.op == Op::scaled_add) return policy;
    return cell_.op == Op::multiply ? "the scalar" : "epsilon";
  }

  std::string precision_clause(const Policy& policy) const {
    const auto precision = static_cast<Precision>(policy.get(model_));
    const std::vector<std::string_view> stages = stages_of(policy.values[policy.get(model_)]);
    const std::string route = fmt::format("{}", fmt::join(stages, ", then to "));
    const bool rounds = precision > Precision::exact;
    if (policy.name == "counter") {
      return rounds ? fmt::format("counts stop at {}",
                                  int64_t{2} << format_of(parse_type(stages.back())).fraction_bits)
                    : "counts are exact";
    }
    if (policy.name == "via") {
      if (!rounds) return "rounds once";
      if (format_of(output_type(cell_)).bits >= 32 && is_float(output_type(cell_)) &&
          format_of(parse_type(stages.back())).bits < format_of(output_type(cell_)).bits)
        return "the result is rounded to " + route;
      return fmt::format("rounds to {} first, then to {}", route, name_of(output_type(cell_)));
    }
    const std::string_view subject =
        policy.name == "by" && model_.ax != base_.ax ? "b*y" : subject_of(policy.name);
    if (!rounds)
      return fmt::format("{} is {}", subject,
                         policy.name == "y"        ? "not cast to f32"
                         : policy.name.size() == 1 ? "not narrowed"
                                                   : "not rounded");
    if (policy.name == "by" && precision == base_.b) return "the product is rounded too";
    return fmt::format("{} is rounded to {}", subject, route);
  }

  std::string flush_clause(const Policy& policy) const {
    const bool inputs = policy.name == "flush_inputs";
    const bool both =
        model_.flush_inputs == model_.flush_results && base_.flush_inputs == base_.flush_results;
    if (both && !inputs) return "";
    const std::string_view what = both     ? "subnormals"
                                  : inputs ? "subnormal inputs"
                                           : "subnormal results";
    const auto flush = static_cast<Flush>(policy.get(model_));
    if (flush == Flush::none) return fmt::format("keeps {}", what);
    return fmt::format("flushes {} to zero{}", what,
                       flush == Flush::all ? ", in narrow formats too" : "");
  }

  const Model& model_;
  const Cell& cell_;
  const Model& base_;
};

}  // namespace

std::vector<std::string> departures_of(const Model& model, const Cell& cell, const Model& base) {
  return Writer(model, cell, base).clauses();
}

std::string sentence_of(const Model& model, const Cell& cell) {
  return fmt::format("{}", fmt::join(departures_of(model, cell), "; "));
}

}  // namespace tilecheck::conformance
