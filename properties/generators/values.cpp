#include "properties/generators/values.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "reference/numbers/number_text.h"

namespace tilecheck::properties {

using namespace reference;

namespace {

constexpr uint64_t kLeadingOne = uint64_t{1} << 63;

uint64_t shifted_right(uint64_t value, int shift) { return shift >= 64 ? 0 : value >> shift; }

/// Takes some bits off the end of a random word.
uint64_t take(uint64_t& word, int bits) {
  const uint64_t taken = word & ((uint64_t{1} << bits) - 1);
  word >>= bits;
  return taken;
}

std::array<Bits, 12> special_magnitudes(const Format& format) {
  const Bits top = format.magnitude_mask();
  if (format.family != Family::floating)
    return {0, 0, 0, 1, 1, 2, top, top, top - 1, top / 2, top / 2 + 1, top / 2 + 2};
  const Bits least_normal = Bits{1} << format.fraction_bits;
  const Bits largest = format.largest_code();
  const Bits one = static_cast<Bits>(format.bias) << format.fraction_bits;
  // Past the largest come infinity and a NaN whose payload is all in its lowest bit.
  return {0,
          0,
          1,
          least_normal - 1,
          least_normal,
          one,
          largest,
          std::min(top, largest + 1),
          std::min(top, largest + 1),
          std::min(top, largest + 2),
          top,
          format.nan_code()};
}

}  // namespace

ValueSource::Binades ValueSource::binades_of(Encoding encoding) {
  const Format& format = encoding.format();
  if (format.family != Family::floating) return {0, format.bits - (format.has_sign ? 2 : 1)};
  return {format.min_exponent() - format.fraction_bits + encoding.scale,
          format.max_exponent() + encoding.scale};
}

ValueSource::ValueSource(Encoding source, Encoding target)
    : source_(source),
      format_(source.format()),
      sign_bit_(format_.sign_bit()),
      largest_code_(format_.largest_code()),
      target_(target),
      own_(binades_of(source)),
      specials_(special_magnitudes(source.format())) {
  const int one = is_float(source.type) ? source.scale : 3;
  const int least = is_float(source.type) ? format_.min_exponent() + source.scale - 1 : 0;
  usual_ = {std::max({one - 4, least, own_.low}), std::min(one + 3, own_.high)};
  const Binades aim = binades_of(target);
  const int least_normal = aim.low + target.format().fraction_bits;
  const Binades whole{aim.low - 1, aim.high + 1};
  aims_ = {{own_,
            own_,
            whole,
            whole,
            {aim.high, aim.high + 1},
            {aim.low - 2, aim.low},
            {aim.low, least_normal},
            {least_normal - 1, least_normal}}};
  for (Binades& range : aims_) {
    range = {std::max(range.low, own_.low), std::min(range.high, own_.high)};
    if (range.low > range.high) range = own_;
  }
}

int ValueSource::hard_binade(uint64_t choice, Prng& prng) const {
  const Binades range = aims_[choice];
  return range.low + static_cast<int>(prng.below(range.high - range.low + 1));
}

/// With its leading one at bit 63.
uint64_t ValueSource::hard_significand(int binade, uint64_t choice, Prng& prng) const {
  const int quantum = is_float(target_.type)
                          ? quantum_of(target_.format(), binade - target_.scale) + target_.scale
                          : 0;
  const uint64_t dropped = shifted_right(~uint64_t{0}, std::clamp(binade - quantum + 1, 0, 64));
  const uint64_t half = dropped - (dropped >> 1);
  const uint64_t random = prng.next();
  // One bit somewhere below the half: a sticky bit that a two-step rounding loses.
  const uint64_t speck = shifted_right(
      half, 1 + static_cast<int>(take(choice, 6) * std::max(format_.bits - 4, 0) / 64));

  // Tables rather than branches, which would be mispredicted at every element.
  const std::array<uint64_t, 8> kept{~uint64_t{0}, random, 0,      random << 60,
                                     random,       random, random, random};
  const std::array<uint64_t, 8> rest{0,      half,   half,           half + speck, half - speck,
                                     random, random, dropped - speck};
  const uint64_t top = kept[take(choice, 3)];
  return kLeadingOne | (top & ~dropped) | (rest[take(choice, 3)] & dropped);
}

/// Truncates to the source type.
Bits ValueSource::pack(bool negative, int binade, uint64_t significand) const {
  const Format& format = format_;
  const Bits sign = 0 - static_cast<Bits>(negative && format.has_sign);
  if (format.family != Family::floating) {
    const Bits magnitude = significand >> (63 - binade);
    return ((magnitude ^ sign) - sign) & format.mask();
  }
  const int quantum = quantum_of(format, binade - source_.scale);
  const auto field = static_cast<Bits>(quantum + format.fraction_bits + format.bias - 1);
  const Bits magnitude =
      (field << format.fraction_bits) + (significand >> (63 - (binade - source_.scale - quantum)));
  return (sign & sign_bit_) | std::min(magnitude, largest_code_);
}

Bits ValueSource::hard(Prng& prng) const {
  const Format& format = format_;
  uint64_t choice = prng.next();
  const bool negative = take(choice, 1) != 0;
  if (take(choice, 4) == 0) {
    return (specials_[prng.below(std::ssize(specials_))] | (negative ? format.sign_bit() : 0)) &
           format.mask();
  }
  constexpr std::array<int, 8> kNudges{0, 0, 0, 0, 0, 0, 1, -1};
  const int nudge = kNudges[take(choice, 3)];
  const int binade = hard_binade(take(choice, 3), prng);
  return (pack(negative, binade, hard_significand(binade, choice, prng)) + nudge) & format.mask();
}

Bits ValueSource::ordinary(Prng& prng) const {
  uint64_t choice = prng.next();
  if (source_.type == Type::boolean) return choice & 1;
  const uint64_t significand = choice | kLeadingOne;
  const int binade =
      usual_.low + static_cast<int>(take(choice, 8) * (usual_.high - usual_.low + 1) >> 8);
  return pack(take(choice, 1) != 0, binade, significand);
}

[[gnu::flatten]] Array ValueSource::array(const Shape& shape, Texture texture, Prng& shared) const {
  // Copies, which the compiler need not reload after each store of bytes.
  Prng prng(shared.next());
  const ValueSource self = *this;
  const Format& format = format_;
  // A long tensor of noise holds every 8-bit code many times over.
  if (texture == Texture::hard && format.bits <= 8 && element_count(shape) > 4096)
    return noise(source_, shape, prng);
  Array result = Array::zeros(source_, shape);
  const int64_t size = result.size();
  if (texture == Texture::uniform) {
    result.fill(hard(prng));
  } else if (texture == Texture::codes && format.bits <= 16) {
    const uint64_t stride = prng.next() | 1;
    for (int64_t i = 0, code = prng.below(65536); i < size; ++i, ++code)
      result.set(i, code * stride & format.mask());
  } else if (texture == Texture::hard || texture == Texture::codes) {
    for (int64_t i = 0; i < size; ++i) result.set(i, self.hard(prng));
  } else {
    for (int64_t i = 0; i < size; ++i) result.set(i, self.ordinary(prng));
    for (int64_t left = texture == Texture::sparse && size > 0 ? 1 + size / 64 : 0; left > 0;
         --left) {
      const int64_t at = prng.below(size);
      result.set(at, hard(prng));
    }
  }
  return result;
}

Array noise(Encoding encoding, const Shape& shape, Prng& prng) {
  Array result = Array::zeros(encoding, shape);
  const Bits mask = encoding.format().mask();
  const uint64_t lanes = mask < 0xff ? mask * 0x0101010101010101U : ~uint64_t{0};
  for (size_t at = 0; at < result.bytes.size(); at += sizeof lanes) {
    const uint64_t word = prng.next() & lanes;
    if (at + sizeof word <= result.bytes.size()) {
      std::memcpy(&result.bytes[at], &word, sizeof word);
    } else {
      std::memcpy(&result.bytes[at], &word, result.bytes.size() - at);
    }
  }
  return result;
}

Bits code_near(const Real& value, Encoding encoding) {
  return (is_float(encoding.type) ? to_float(value, encoding) : to_integer(value, encoding.type))
      .bits;
}

double double_at(const Array& array, int64_t i) {
  const Real value = array.value(i);
  if (!value.is_finite() || array.type() == Type::f64) return to_double(value);
  const double magnitude =
      static_cast<double>(value.significand.bits_from(0)) *
      std::bit_cast<double>(static_cast<uint64_t>(1023 + value.exponent) << 52);
  return value.negative ? -magnitude : magnitude;
}

void aim(Array& operand, const Relation& relation, Encoding out, Prng& prng) {
  if (!is_float(operand.type())) return;
  const Format& format = out.format();
  // Long tensors are there for their length, so a share of their elements will do.
  const int64_t stride = operand.size() > 10000 ? 5 : 1;
  for (int64_t i = 0, size = operand.size(); i < size; i += stride) {
    uint64_t choice = prng.next();
    const uint64_t mode = take(choice, 3);
    if (mode == 0) continue;
    double result = relation.forward(i, relation.additive ? 0 : double_at(operand, i));
    if (!std::isnormal(result)) continue;
    if (relation.additive && mode <= 3) {  // Cancel wholly, or partly, or stay of a size.
      result *= mode == 1 ? 0 : static_cast<double>(take(choice, 12)) / 1024 - 2;
    }
    if (mode == 5 && take(choice, 1) == 0) {  // Just short of normal, where kernels start to flush.
      const double short_by =
          std::ldexp(static_cast<double>(take(choice, 3)), -format.fraction_bits - 3);
      result = std::copysign(std::ldexp(1 - short_by, format.min_exponent()), result);
    } else if (result != 0) {
      const double gap = std::ldexp(1, quantum_of(format, std::ilogb(result)));
      const double steps = mode == 4 ? static_cast<double>(take(choice, 3)) - 4 : 0;
      result = (std::floor(result / gap) + 0.5 + steps) * gap;
    }
    const double solved = relation.inverse(i, result);
    if (!std::isfinite(solved)) continue;
    const Stored stored =
        to_float(decode(std::bit_cast<Bits>(solved), {Type::f64}), operand.encoding);
    const Bits nudge = take(choice, 3) == 0 ? 1 : 0;
    if (stored.loss == Stored::Loss::none) operand.set(i, stored.bits ^ nudge);
  }
}

}  // namespace tilecheck::properties
