#include <hwy/cache_control.h>
#include <hwy/highway.h>

#include "rivals.h"

namespace tilecheck::engine::bench {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

template <bool kPastCache>
void move_bytes(const Instance& instance, int64_t begin, int64_t end) {
  constexpr int64_t kStep = 128;  // Elements.
  struct Lane {
    uint8_t* at;
    size_t bytes;
    Access access;
  };
  const int64_t first = begin * instance.shape()[1] / kStep;
  const int64_t last = end * instance.shape()[1] / kStep;
  Lane lanes[8];
  size_t count = 0;
  for (size_t i = 0; i < instance.arrays().size(); ++i) {
    const Slot& slot = instance.workload().slots[i];
    const size_t bytes = kStep * size_of(slot.type);
    if (!slot.shape)
      lanes[count++] = {static_cast<uint8_t*>(instance.arrays()[i].data) + first * bytes, bytes,
                        slot.access};
  }

  const hn::CappedTag<uint8_t, 64> d;
  // Not zeros, which some memory systems store faster than real data.
  auto seen = hn::Iota(d, 1);
  for (int64_t step = first; step < last; ++step) {
    for (Lane& lane : std::span(lanes, count)) {
      uint8_t* const start = lane.at;
      const auto each_vector = [&, bytes = lane.bytes](auto visit) {
        for (size_t i = 0; i < bytes; i += kStep) {
          for (size_t j = 0; j < kStep; j += hn::Lanes(d)) visit(start + i + j);
        }
      };
      if (lane.access == Access::read) {
        each_vector([&](uint8_t* p) { seen = hn::Or(seen, hn::Load(d, p)); });
      } else if (lane.access == Access::update) {
        each_vector([&](uint8_t* p) { hn::Store(hn::Not(hn::Load(d, p)), d, p); });
      } else {
        each_vector(
            [&](uint8_t* p) { kPastCache ? hn::Stream(seen, d, p) : hn::Store(seen, d, p); });
      }
      lane.at += lane.bytes;
    }
  }
  hwy::FlushStream();
  [[maybe_unused]] const volatile bool used = hn::AllTrue(d, hn::Eq(seen, hn::Zero(d)));
}

}  // namespace

std::vector<Rival> limits_for(const Workload& workload) {
  std::vector<Rival> limits = {{"limit", move_bytes<false>}};
  const auto is_output = [](const Slot& slot) {
    return slot.access == Access::write && !slot.shape;
  };
  if (std::ranges::any_of(workload.slots, is_output))
    limits.push_back({"limit past the cache", move_bytes<true>});
  return limits;
}

}  // namespace tilecheck::engine::bench
