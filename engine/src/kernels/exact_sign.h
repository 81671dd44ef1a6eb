// The exact comparison that settles a variance conversion near a midpoint.
#pragma once

#include <array>
#include <cmath>

namespace tilecheck::engine {

// The sign of 1 - (u + v) * w, provided that no product overflows or underflows.
inline int sign_of_one_minus_product(double u, double v, double w) {
  std::array terms = {1.0, -u * w, std::fma(-u, w, u * w), -v * w, std::fma(-v, w, v * w)};
  // Shewchuk's Grow-Expansion leaves terms that rise and share no bit, with the same sum.
  for (size_t next = 1; next < terms.size(); ++next) {
    for (size_t i = 0; i < next; ++i) {
      const double sum = terms[next] + terms[i];
      const double part = sum - terms[next];
      terms[i] = (terms[next] - (sum - part)) + (terms[i] - part);
      terms[next] = sum;
    }
  }
  int sign = 0;
  for (const double term : terms) {
    if (term != 0) sign = term > 0 ? 1 : -1;
  }
  return sign;
}

}  // namespace tilecheck::engine
