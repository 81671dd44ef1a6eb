#pragma once

#include <cstdint>

#include "reference/numbers/rounding.h"

namespace tilecheck::reference {

/// What an intermediate value is rounded to. `specified` does what the semantics say at that
/// point, which is mostly nothing. Two-part names round twice.
// clang-format off
enum class Precision : uint8_t {
  specified, exact, f64, f32, f16, bf16, f64_f32, f32_f16, f32_bf16, output, operand, f32_operand
};
// clang-format on

/// Which formats lose their subnormals. `wide` is those with at least f32's exponent range, which
/// is what a CPU's flush-to-zero mode reaches.
enum class Flush : uint8_t { none, wide, all };

/// One way to implement an op: a choice for each policy of docs/contracts.md. The default is the
/// exact semantics, and the first value of every policy.
struct Model {
  enum class OverflowMode : uint8_t { requested, ieee, nan, saturate, saturate_all };
  enum class RangeTest : uint8_t { after_rounding, before_rounding };
  enum class ViaOverflow : uint8_t { ieee, saturate };
  enum class Tiny : uint8_t { after_rounding, before_rounding, when_stored };
  enum class Grouping : uint8_t { none, x_minus_ax_first, products_first, one_minus_a_first };
  enum class Root : uint8_t { reciprocal, then_divide, estimate };
  enum class SumOrder : uint8_t { index, any };
  enum class ZeroSign : uint8_t { specified, positive, any };
  enum class ZeroScale : uint8_t { multiplies, skips };
  enum class ToInteger : uint8_t { truncate, nearest_even };
  enum class OutOfRange : uint8_t { saturate, wrap, nan_unspecified, unspecified };
  enum class Narrowing : uint8_t { wrap, saturate };
  enum class NoSuchValue : uint8_t {
    specified,
    negative_zero,
    magnitude,
    negative_unspecified,
    unspecified
  };
  enum class ClampNan : uint8_t { kept, lo, hi };
  enum class NanBound : uint8_t { ignored, propagates };
  enum class ZeroTie : uint8_t { keeps_x, either };
  enum class Crossed : uint8_t { hi, lo };
  enum class HistogramNan : uint8_t { last, first, dropped };
  enum class OnLevel : uint8_t { up, down };

  Precision a{};      // The scale of x.
  Precision b{};      // The scale of y, multiply's f32 scalar, or epsilon.
  Precision y{};      // The operand y of scaled_add.
  Precision ax{};     // The product a·x.
  Precision by{};     // The product b·y.
  Precision steps{};  // Inner results: of the variance conversions, bias_grad and `grouping`.
  Precision via{};    // The result, before it is rounded to the output type.
  Precision counter{};
  Grouping grouping{};
  Root root{};
  SumOrder sum_order{};
  Rounding rounding{};
  OverflowMode overflow{};
  RangeTest range_test{};
  ViaOverflow via_overflow{};
  Flush flush_inputs{};
  Flush flush_results{};
  Tiny tiny{};
  ZeroSign zero_sign{};
  ZeroScale zero_scale{};
  ToInteger to_integer{};
  OutOfRange out_of_range{};
  Narrowing narrowing{};
  NoSuchValue no_such_value{};
  ClampNan clamp_nan{};
  NanBound nan_bound{};
  ZeroTie zero_tie{};
  Crossed crossed_bounds{};
  HistogramNan histogram_nan{};
  OnLevel on_level{};

  /// Whether it leaves some results open.
  bool is_loose() const {
    return sum_order == SumOrder::any || root == Root::estimate || zero_sign == ZeroSign::any ||
           out_of_range >= OutOfRange::nan_unspecified ||
           no_such_value >= NoSuchValue::negative_unspecified || zero_tie == ZeroTie::either;
  }

  auto operator<=>(const Model&) const = default;
};

}  // namespace tilecheck::reference
