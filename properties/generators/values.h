#pragma once

#include <array>
#include <functional>

#include "properties/backend.h"
#include "properties/generators/draw.h"

namespace tilecheck::properties {

/// How the values of a tensor are mixed. A kernel's fast path may need a whole vector of
/// ordinary values, and its slow path one hard value among them.
enum class Texture : uint8_t {
  hard,
  sparse,  // Ordinary, with a few hard ones.
  ordinary,
  codes,      // Walks through every code; hard, for types of over 16 bits.
  uniform,    // One hard value throughout.
  countable,  // Terms whose sum is exact in every order; ordinary, where nothing is summed.
};

/// Codes of a source type that are hard to store in a target type: its midpoints and their
/// neighbours, its thresholds, every binade of the source, and the special values.
class ValueSource {
 public:
  ValueSource(reference::Encoding source, reference::Encoding target);

  reference::Bits hard(Prng& prng) const;
  /// Within a few binades of 1.
  reference::Bits ordinary(Prng& prng) const;

  reference::Array array(const reference::Shape& shape, Texture texture, Prng& shared) const;

 private:
  struct Binades {
    int low = 0;
    int high = 0;
  };

  static Binades binades_of(reference::Encoding encoding);
  int hard_binade(uint64_t choice, Prng& prng) const;
  uint64_t hard_significand(int binade, uint64_t choice, Prng& prng) const;
  reference::Bits pack(bool negative, int binade, uint64_t significand) const;

  reference::Encoding source_;
  reference::Format format_;  // The source's.
  reference::Bits sign_bit_;
  reference::Bits largest_code_;
  reference::Encoding target_;
  Binades own_;
  Binades usual_;
  std::array<Binades, 8> aims_;
  std::array<reference::Bits, 12> specials_;
};

/// Any codes at all, for what should be overwritten or left alone.
reference::Array noise(reference::Encoding encoding, const reference::Shape& shape, Prng& prng);

/// An op's result as a function of one operand's element i, and back again. The host's doubles do
/// here, since these only steer inputs.
struct Relation {
  std::function<double(int64_t i, double operand)> forward;
  std::function<double(int64_t i, double result)> inverse;
  bool additive = false;  // Whether an operand of 0 gives a result worth staying near.
};

/// Changes most elements of a float operand so that results fall beside a midpoint of `out`, or
/// cancel.
void aim(reference::Array& operand, const Relation& relation, reference::Encoding out, Prng& prng);

/// The code of any type that is nearest to a value.
reference::Bits code_near(const reference::Real& value, reference::Encoding encoding);

double double_at(const reference::Array& array, int64_t i);

}  // namespace tilecheck::properties
