// The exact sum of each channel of a tensor.
#pragma once

#include <functional>

#include "runtime/setting.h"

namespace tilecheck::engine {

// Dense elements of an arithmetic float, as [outer][channels][inner].
struct Channels {
  const std::byte* data;
  Type type;
  int64_t outer;
  int64_t channels;
  int64_t inner;
};

// Makes a function that sets, for each channel, ExactSum's to_odd and worst_term. An empty sum is
// +0. The function does not allocate.
std::function<void()> make_channel_sums(const Setting& setting, const Channels& x, double* sums,
                                        double* worst_terms);

}  // namespace tilecheck::engine
