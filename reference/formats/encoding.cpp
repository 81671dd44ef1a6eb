#include "reference/formats/encoding.h"

namespace tilecheck::reference {
std::optional<Bits> exact_integer(const Real& value, Type type) {
  const Stored stored = to_integer(value, type);
  if (!value.is_whole() || stored.loss != Stored::Loss::none) return std::nullopt;
  return stored.bits;
}

int64_t ordinal(Bits bits, Type type) {
  const Format& format = format_of(type);
  if ((bits & format.sign_bit()) == 0) return static_cast<int64_t>(bits);
  return static_cast<int64_t>(is_float(type) ? 0 - (bits & format.magnitude_mask())
                                             : bits | ~format.mask());
}

}  // namespace tilecheck::reference
