// The pass over the data.
#include <set>

#include "properties/shrink/passes.h"

namespace tilecheck::properties {

using namespace reference;

namespace {

constexpr int64_t kFewElements = 8;

/// Zero, one, and the code with its sign or runs of its low bits cleared.
std::set<Bits> simpler_codes(Bits code, Encoding encoding) {
  const Format& format = encoding.format();
  const Bits fraction = (Bits{1} << format.fraction_bits) - 1;
  const Bits one =
      is_float(encoding.type) ? static_cast<Bits>(format.bias) << format.fraction_bits : 1;
  std::set<Bits> codes{0, one, code & ~format.sign_bit(), one | (code & fraction)};
  for (int width = 32; width >= 2; width /= 2) {
    for (int low = 0; low < (is_float(encoding.type) ? format.fraction_bits : format.bits) &&
                      (width >= 8 || format.bits <= 32);
         low += width) {
      codes.insert(code & ~((((Bits{1} << width) - 1) << low) &
                            (is_float(encoding.type) ? fraction : format.mask())));
    }
  }
  return codes;
}

}  // namespace

bool simpler_values(const FailingCase& failing, const Offer& offer) {
  Case scratch = failing.program;
  for (Tensor& tensor : scratch.tensors) {
    const Array original = tensor.array;
    const int64_t size = original.size();
    const auto with = [&](int64_t begin, int64_t end, Bits code) {
      for (int64_t i = begin; i < end; ++i) tensor.array.set(i, code);
      const bool stop = tensor.array != original && offer(scratch);
      tensor.array = original;
      return stop;
    };
    if (size == 0) continue;

    // One code throughout makes even a long case a line of text.
    const std::vector<int64_t>& wrong = failing.verdict.wrong;
    std::set<Bits> fills =
        simpler_codes(original.is_uniform() || size == 1 ? original.get(0) : 0, original.encoding);
    fills.insert({original.get(0), original.get(size - 1),
                  original.get(wrong.empty() ? 0 : wrong.front() % size)});
    for (const Bits code : fills) {
      if (with(0, size, code)) return true;
    }
    if (size == 1 || original.is_uniform()) continue;
    for (int64_t parts = 2; parts <= kFewElements; parts *= 2) {
      for (int64_t part = 0; part < parts; ++part) {
        if (with(size * part / parts, size * (part + 1) / parts, 0)) return true;
      }
    }
    for (int64_t i = 0; i < size && size <= kFewElements; ++i) {
      for (const Bits code : simpler_codes(original.get(i), original.encoding)) {
        if (with(i, i + 1, code)) return true;
      }
    }
  }
  return false;
}

}  // namespace tilecheck::properties
