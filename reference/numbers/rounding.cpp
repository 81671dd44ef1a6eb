#include "reference/numbers/rounding.h"

namespace tilecheck::reference {
namespace {

uint32_t murmur_mix(uint32_t v) {
  v = (v ^ v >> 16) * 0x85ebca6bU;
  v = (v ^ v >> 13) * 0xc2b2ae35U;
  return v ^ v >> 16;
}

}  // namespace

uint32_t random_bits(uint64_t seed, uint64_t execution, uint64_t index) {
  uint64_t key = seed + (execution + 1) * 0x9e3779b97f4a7c15U;
  key = (key ^ key >> 30) * 0xbf58476d1ce4e5b9U;
  key = (key ^ key >> 27) * 0x94d049bb133111ebU;
  key ^= key >> 31;
  const auto low = [](uint64_t v) { return static_cast<uint32_t>(v); };
  return murmur_mix(murmur_mix(low(index) ^ low(key)) + low(key >> 32) + low(index >> 32));
}

}  // namespace tilecheck::reference
