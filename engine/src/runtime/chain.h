// A few kernels in a row, each of which works on one block of elements.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "kernels/kernels.h"

namespace tilecheck::engine {

// Stages name their arrays by slot: the streams of a pass, then the thread's partial result, then
// registers, which are blocks of scratch.
// The limits are fixed so that planning allocates nothing. Fusion stops at kMaxStreams, and the
// other two have room for the longest plan, which converts, rounds at random and checks for traps.
inline constexpr int kMaxStreams = 8;
inline constexpr int kResultSlot = kMaxStreams;
inline constexpr int kFirstRegister = kResultSlot + 1;
inline constexpr int kRegisters = 5;
inline constexpr int kMaxStages = 14;
using Slots = std::array<void*, kFirstRegister + kRegisters>;

struct Stage {
  void run(const Slots& slots, size_t n, Output how = {}) const {
    how.array = slots[out];
    kernel(params, how, slots[in[0]], slots[in[1]], slots[in[2]], n);
  }

  Kernel kernel = nullptr;
  uint8_t out = 0;
  std::array<uint8_t, 3> in = {};
  Params params;
  bool allows_period = false;
};

// A block of elements that a chain has, or will have when it runs.
struct Value {
  int slot = 0;
  Format format = Type::boolean;
};

// One element's code, with the format that gives it a value.
struct TypedCode {
  uint64_t code;
  Format format;
};

TypedCode typed_code_of(Constant constant);

// Never allocates.
class Chain {
 public:
  explicit Chain(const Kernels& kernels) : kernels_(&kernels) {}
  const Kernels& kernels() const { return *kernels_; }
  std::span<const Stage> stages() const { return {stages_.data(), size_}; }
  void clear() { size_ = 0; }

  Value emit(Kernel kernel, const Params& params, Format result, Value x = {}, Value y = {},
             Value z = {});
  // As the op `cast`. It emits nothing if the codes would stay.
  Value convert(Value value, Format to, Overflow overflow = Overflow::ieee);
  // To f64: exactly, or for 64-bit integers rounded to odd.
  Value widen(Value value);
  // Makes the latest stage write to `slot`.
  void redirect(int slot) { stages_[size_ - 1].out = static_cast<uint8_t>(slot); }
  // Notes that the latest stage's kernel allows Output::y_period.
  void allow_period() { stages_[size_ - 1].allows_period = true; }
  // Ends the chain by putting `value` in `slot`.
  void end(Value value, int slot);

  // Ends the chain and runs it on one element, which stands in slot 0.
  uint64_t evaluate(Value result, TypedCode input);

 private:
  void assign_registers();

  const Kernels* kernels_;
  std::array<Stage, kMaxStages> stages_;
  size_t size_ = 0;
};

// The code that `cast` gives.
uint64_t convert_element(const Kernels& kernels, TypedCode element, Format to,
                         Overflow overflow = Overflow::ieee);

}  // namespace tilecheck::engine
