// The policies that many ops share: those of reading operands, of storing results and of sums.
#pragma once

#include <vector>

#include "reference/contracts/policy.h"

namespace tilecheck::reference {

/// Which formats lose their subnormals. `wide` is those with at least f32's exponent range, which
/// is what a CPU's flush-to-zero mode reaches.
enum class Flush : uint8_t { none, wide, all };

inline bool is_wide_float(Type type) {
  return is_float(type) && format_of(type).min_exponent() <= format_of(Type::f32).min_exponent();
}
inline bool is_tiny_float(Type type) { return is_float(type) && format_of(type).bits <= 8; }

namespace general {

bool gives_floats(Departure departure, const Cell& cell);
bool can_overflow(Departure departure, const Cell& cell);
bool gives_tiny_floats(Departure departure, const Cell& cell);
bool makes_integers(Departure departure, const Cell& cell);
bool lacks_values(Departure departure, const Cell& cell);
bool flush_matters(Departure departure, const Cell& cell);
bool via_matters(Departure departure, const Cell& cell);
bool accumulator_matters(Departure departure, const Cell& cell);
std::string flush_phrase(const Wording& wording);
std::string via_phrase(const Wording& wording);

// In the order of Rounding.
inline constexpr auto kRoundings =
    std::to_array<PolicyValue>({{"nearest_even", "rounds ties to even"},
                                {"nearest_away", "rounds ties away from zero"},
                                {"toward_zero", "truncates instead of rounding to nearest"},
                                {"up", "rounds up instead of to nearest"},
                                {"down", "rounds down instead of to nearest"}});
// After the first, in the order of Overflow.
inline constexpr auto kOverflows = std::to_array<PolicyValue>(
    {{"requested", "overflows as the mode asks, which by default is to infinity"},
     {"ieee", "ignores the overflow mode"},
     {"nan", "overflows to NaN"},
     {"saturate", "saturates on finite overflow"},
     {"saturate_all", "saturates whatever is out of range"}});
inline constexpr auto kRangeTests =
    std::to_array<PolicyValue>({{"after_rounding", "tests the range after rounding"},
                                {"before_rounding", "tests the range before rounding"}});
inline constexpr auto kViaOverflows =
    std::to_array<PolicyValue>({{"ieee", "the first rounding overflows to infinity"},
                                {"saturate", "the first rounding saturates"}});
inline constexpr auto kFlushes = std::to_array<PolicyValue>({{"none"}, {"wide"}, {"all"}});
inline constexpr auto kTinyTests =
    std::to_array<PolicyValue>({{"after_rounding", "judges a result subnormal after rounding"},
                                {"before_rounding", "judges a result subnormal before rounding"},
                                {"when_stored", "judges a result subnormal once it is stored"}});
inline constexpr auto kZeroSigns =
    std::to_array<PolicyValue>({{"specified", "keeps the sign of zero"},
                                {"positive", "gives +0 for -0"},
                                {"any", "gives either sign for zero", true}});
inline constexpr auto kToIntegers = std::to_array<PolicyValue>(
    {{"truncate", "truncates to an integer"},
     {"nearest_even", "rounds to the nearest integer instead of truncating"}});
inline constexpr auto kOutOfRanges = std::to_array<PolicyValue>(
    {{"saturate", "out-of-range values saturate"},
     {"wrap", "out-of-range values wrap instead of saturating"},
     {"nan_unspecified", "NaN does not give 0", true},
     {"unspecified", "out-of-range values or NaN give other integers than saturation would",
      true}});
inline constexpr auto kNoSuchValues = std::to_array<PolicyValue>(
    {{"specified", "stores what the type lacks as specified"},
     {"negative_zero", "NaN gives -0"},
     {"magnitude", "drops the sign of a negative value"},
     {"negative_unspecified", "has its own codes for values that the type lacks", true},
     {"unspecified", "has its own codes for values that the type lacks", true}});
inline constexpr auto kSumOrders = std::to_array<PolicyValue>(
    {{"index", "terms are added in order"},
     {"any", "sums in an order of its own, within the error bound of its accumulator", true}});

}  // namespace general

inline constexpr Policy kVia{.name = "via",
                             .subject = "result",
                             .matters = general::via_matters,
                             .phrase = general::via_phrase};
inline constexpr Policy kRounding{
    .name = "rounding", .values = general::kRoundings, .matters = general::gives_floats};
inline constexpr Policy kOverflow{
    .name = "overflow", .values = general::kOverflows, .matters = general::can_overflow};
inline constexpr Policy kRangeTest{
    .name = "range_test", .values = general::kRangeTests, .matters = general::can_overflow};
inline constexpr Policy kViaOverflow{.name = "via_overflow",
                                     .values = general::kViaOverflows,
                                     .matters = general::gives_tiny_floats,
                                     .qualifies = &kVia};
inline constexpr Policy kFlushInputs{.name = "flush_inputs",
                                     .values = general::kFlushes,
                                     .matters = general::flush_matters,
                                     .phrase = general::flush_phrase};
inline constexpr Policy kFlushResults{.name = "flush_results",
                                      .values = general::kFlushes,
                                      .matters = general::flush_matters,
                                      .phrase = general::flush_phrase};
inline constexpr Policy kTiny{.name = "tiny",
                              .values = general::kTinyTests,
                              .matters = general::gives_floats,
                              .qualifies = &kFlushResults};
inline constexpr Policy kZeroSign{
    .name = "zero_sign", .values = general::kZeroSigns, .matters = general::gives_floats};
inline constexpr Policy kToInteger{
    .name = "to_integer", .values = general::kToIntegers, .matters = general::makes_integers};
inline constexpr Policy kOutOfRange{
    .name = "out_of_range", .values = general::kOutOfRanges, .matters = general::makes_integers};
inline constexpr Policy kNoSuchValue{
    .name = "no_such_value", .values = general::kNoSuchValues, .matters = general::lacks_values};

// An op that calls `sum_of` lists these two.
inline constexpr Policy kRunningSum{.name = "steps",
                                    .subject = "the running sum",
                                    .label = "running sum",
                                    .matters = general::accumulator_matters};
inline constexpr Policy kSumOrder{.name = "sum_order", .values = general::kSumOrders};

/// An op's own policies, and those that any op has which rounds to a float. They come in the order
/// in which they act: the formula's sites and steps, storing, and then the special cases.
std::vector<const Policy*> with_storing(std::vector<const Policy*> own = {});

}  // namespace tilecheck::reference
