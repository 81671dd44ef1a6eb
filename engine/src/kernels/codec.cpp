#include "kernels/codec.h"

#include <bit>

#include "formats.h"

namespace tilecheck::engine {

Codec codec_for(Format format, Overflow overflow) {
  if (!is_narrow_float(format.type)) return {};
  const TypeRecord& record = record_of(format.type);
  const int32_t nan = record.nan == kNoCode ? record.largest : record.nan;
  const int32_t infinity = record.infinity == kNoCode ? nan : record.infinity;
  const bool saturates = overflow == Overflow::saturate || overflow == Overflow::saturate_all;

  const int f32_fraction_bits = record_of(Type::f32).fraction_bits;
  const double limit = overflow_limit(format);
  const auto nearest_limit = static_cast<float>(limit);
  return {
      .dropped_bits = f32_fraction_bits - record.fraction_bits,
      .sign_position = record.sign_position(),
      .least_normal = std::bit_cast<int32_t>(static_cast<float>(least_normal(format))),
      .overflow_limit = std::bit_cast<int32_t>(nearest_limit) - (nearest_limit > limit ? 1 : 0),
      .largest = record.largest,
      .nan = record.nan,
      .unsigned_zero = !record.has_negative_zero(),
      .for_overflow = saturates                   ? record.largest
                      : overflow == Overflow::nan ? nan
                                                  : infinity,
      .for_infinity = overflow == Overflow::saturate_all ? record.largest : infinity,
      .for_nan = nan,
      .for_underflow = saturates ? 0 : nan,
      .for_zero = overflow == Overflow::saturate_all ? 0 : nan,
  };
}

}  // namespace tilecheck::engine
