// The yardstick for the checker's speed: plain one-thread MPFR loops that round to f16. Prints
// their rates, in results a second, as JSON.
#include <chrono>
#include <cstdio>
#include <random>
#include <vector>

// After <cstdio>, which switches on parts of its interface.
#include <mpfr.h>

namespace {

constexpr int kElements = 1 << 20;
constexpr int kRepeats = 8;

template <typename Loop>
double best_rate(const Loop& loop) {
  double best = 0;
  for (int repeat = 0; repeat < kRepeats; ++repeat) {
    const auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < kElements; ++i) loop(i);
    best = std::max(
        best, kElements /
                  std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  }
  return best;
}

}  // namespace

int main() {
  std::mt19937 random(1);
  std::normal_distribution<float> normal;
  std::vector<float> xs(kElements);
  std::vector<float> ys(kElements);
  std::vector<float> out(kElements);
  for (float& x : xs) x = normal(random);
  for (float& y : ys) y = normal(random);

  mpfr_set_emin(-23);
  mpfr_set_emax(16);
  mpfr_t half, a, b, x, y;
  mpfr_init2(half, 11);
  mpfr_inits2(24, a, b, x, y, nullptr);
  mpfr_set_flt(a, 0.3F, MPFR_RNDN);
  mpfr_set_flt(b, 0.7F, MPFR_RNDN);
  const auto store = [&](int i, int ternary) {
    mpfr_subnormalize(half, ternary, MPFR_RNDN);
    out[i] = mpfr_get_flt(half, MPFR_RNDN);
  };

  const double cast = best_rate([&](int i) { store(i, mpfr_set_flt(half, xs[i], MPFR_RNDN)); });
  const double scaled_add = best_rate([&](int i) {
    mpfr_set_flt(x, xs[i], MPFR_RNDN);
    mpfr_set_flt(y, ys[i], MPFR_RNDN);
    store(i, mpfr_fmma(half, a, x, b, y, MPFR_RNDN));
  });
  mpfr_clears(half, a, b, x, y, nullptr);
  std::printf("{\"cast\": %.0f, \"scaled_add\": %.0f}\n", cast, scaled_add);
}
