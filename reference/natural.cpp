#include "reference/natural.h"

#include <boost/multiprecision/cpp_int.hpp>

namespace tilecheck::reference {

namespace mp = boost::multiprecision;

struct Natural::Big {
  // Room for 768 bits before the heap is used: enough for any sum of f32 products.
  using Integer = mp::number<mp::cpp_int_backend<768>, mp::et_off>;

  static Integer of(const Natural& n) { return n.big_ ? n.big_->value : Integer(n.small_); }

  static Natural natural(Integer value) {
    if (value == 0 || mp::msb(value) < kSmallBits) return value.convert_to<Small>();
    Natural result;
    result.big_ = std::make_shared<Big>(Big{std::move(value)});
    return result;
  }

  Integer value;
};

int Natural::big_bit_length() const { return static_cast<int>(mp::msb(big_->value)) + 1; }

int Natural::big_trailing_zeros() const { return static_cast<int>(mp::lsb(big_->value)); }

uint64_t Natural::big_bits_from(int position) const {
  const Big::Integer shifted = position >= 0 ? big_->value >> position : big_->value << -position;
  return (shifted & ~uint64_t{0}).convert_to<uint64_t>();
}

Natural Natural::big_shift(int shift) const { return Big::natural(Big::of(*this) << shift); }

Natural Natural::big_sum(const Natural& other) const {
  return Big::natural(Big::of(*this) + Big::of(other));
}

Natural Natural::big_difference(const Natural& other) const {
  return Big::natural(Big::of(*this) - Big::of(other));
}

Natural Natural::big_product(const Natural& other) const {
  return Big::natural(Big::of(*this) * Big::of(other));
}

bool Natural::big_less(const Natural& other) const { return Big::of(*this) < Big::of(other); }

Natural Natural::operator/(const Natural& divisor) const {
  if (both_small(divisor)) return small_ / divisor.small_;
  return Big::natural(Big::of(*this) / Big::of(divisor));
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
