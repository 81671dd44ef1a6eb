#include "properties/generators/draw.h"

#include <rapidcheck/Gen.h>
#include <rapidcheck/Random.h>
#include <rapidcheck/gen/Numeric.h>

#include <algorithm>
#include <bit>
#include <numeric>

namespace tilecheck::properties {

Draw::Draw(uint64_t seed)
    : random_(std::make_unique<rc::Random>(seed)), bulk_(random_->split().next()) {}

Draw::~Draw() = default;

int64_t Draw::between(int64_t low, int64_t high) {
  return rc::gen::inRange(low, high + 1)(random_->split(), rc::kNominalSize).value();
}

size_t Draw::weighted(std::initializer_list<size_t> weights) {
  auto left = static_cast<size_t>(
      between(1, static_cast<int64_t>(std::reduce(weights.begin(), weights.end()))));
  size_t position = 0;
  while (left > weights.begin()[position]) left -= weights.begin()[position++];
  return position;
}

int64_t Draw::log_uniform(int64_t high) {
  const int64_t low = int64_t{1} << between(
                          0, static_cast<int64_t>(std::bit_width(static_cast<uint64_t>(high))) - 1);
  return between(low, std::min(high, 2 * low - 1));
}

}  // namespace tilecheck::properties
