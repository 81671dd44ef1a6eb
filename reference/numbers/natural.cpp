#include "reference/numbers/natural.h"

#include <boost/multiprecision/cpp_int.hpp>

namespace tilecheck::reference {

namespace mp = boost::multiprecision;

struct Natural::Big {
  // Room for 768 bits before the heap is used: enough for any sum of f32 products.
  using Integer = mp::number<mp::cpp_int_backend<768>, mp::et_off>;

  explicit Big(const Natural& n) : value(of(n)) {}

  static Integer of(const Natural& n) { return n.big_ ? n.big_->value : Integer(n.small_); }

  /// `change` works on the value where it will be kept, since an Integer is slow to copy.
  template <typename Change>
  static Natural changed(const Natural& n, const Change& change) {
    auto big = std::make_shared<Big>(n);
    change(big->value);
    if (big->value.backend().size() <= 2) return big->value.template convert_to<Small>();
    Natural result;
    result.big_ = std::move(big);
    return result;
  }

  Integer value;
};

int Natural::big_bit_length(const Big& n) { return static_cast<int>(mp::msb(n.value)) + 1; }

int Natural::big_trailing_zeros(const Big& n) { return static_cast<int>(mp::lsb(n.value)); }

uint64_t Natural::big_bits_from(const Big& n, int position) {
  static_assert(sizeof(mp::limb_type) == sizeof(uint64_t));
  const auto& limbs = n.value.backend();
  const auto limb = [&](int i) -> Small {
    return i >= 0 && i < static_cast<int>(limbs.size()) ? limbs.limbs()[i] : 0;
  };
  const int first = position >> 6;
  return static_cast<uint64_t>((limb(first + 1) << 64 | limb(first)) >> (position & 63));
}

// NOLINTBEGIN(performance-unnecessary-value-param): the header says why.
Natural Natural::big_shift(Natural n, int shift) {
  return Big::changed(n, [&](Big::Integer& value) { value <<= shift; });
}
Natural Natural::big_sum(Natural x, Natural y) {
  return Big::changed(x, [&](Big::Integer& value) { value += Big::of(y); });
}
Natural Natural::big_difference(Natural x, Natural y) {
  return Big::changed(x, [&](Big::Integer& value) { value -= Big::of(y); });
}
Natural Natural::big_product(Natural x, Natural y) {
  return Big::changed(x, [&](Big::Integer& value) { value *= Big::of(y); });
}

bool Natural::big_less(Natural x, Natural y) {
  return y.big_ && (!x.big_ || x.big_->value < y.big_->value);
}
// NOLINTEND(performance-unnecessary-value-param)

Natural Natural::operator/(const Natural& divisor) const {
  if (both_small(divisor)) return small_ / divisor.small_;
  return Big::changed(*this, [&](Big::Integer& value) { value /= Big::of(divisor); });
}

// Newton's iteration from above; Boost 1.74's own root goes bit by bit.
Natural Natural::root() const {
  if (is_zero()) return {};
  Natural guess = Natural(1) << ((bit_length() + 1) / 2);
  while (true) {
    Natural next = (guess + *this / guess) / Natural(2);
    if (!(next < guess)) return guess;
    guess = std::move(next);
  }
}

}  // namespace tilecheck::reference
