// A sum of floats that never rounds.
#pragma once

#include <array>

#include "formats.h"

namespace tilecheck::engine {

class ExactSum {
 public:
  // The value is an f32, or an exact sum of some.
  void add(double value);
  void add(const ExactSum& other);

  // With IEEE's special cases. An empty sum is -0.
  double to_odd() const;
  // NaN if any value added was, else infinite if any was, else 0.
  double worst_term() const { return worst_term_; }

 private:
  // Limb i counts units of 2^(kLowestExponent + 64 i), and has 64 spare bits for carries.
  // The limbs reach from under the last place that 2^-149 has as an f64, to far above any sum.
  static constexpr int kLowestExponent = -256;
  std::array<Int128, 8> limbs_ = {};
  // The sum, if the finite terms other than -0 were +0.
  double special_ = -0.0;
  double worst_term_ = 0;
};

}  // namespace tilecheck::engine
