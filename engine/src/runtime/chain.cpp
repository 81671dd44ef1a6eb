#include "runtime/chain.h"

#include <bit>

#include "formats.h"

namespace tilecheck::engine {
namespace {

// Elements are read and written through the low bytes of a uint64_t.
static_assert(std::endian::native == std::endian::little);

bool keeps_codes(Format from, Format to, Overflow overflow) {
  if (is_float(from.type) || is_float(to.type)) {
    return from == to && (!is_narrow_float(to.type) || overflow != Overflow::saturate_all);
  }
  return size_of(from.type) == size_of(to.type) && (from == to || to.type != Type::boolean);
}

}  // namespace

TypedCode typed_code_of(Constant constant) {
  return std::visit(
      []<class T>(T value) {
        return TypedCode{std::bit_cast<uint64_t>(value), type_of<T>()};
      },
      constant.value);
}

Value Chain::emit(Kernel kernel, const Params& params, Format result, Value x, Value y, Value z) {
  const auto slot = [](int number) { return static_cast<uint8_t>(number); };
  const int out = kFirstRegister + static_cast<int>(size_);
  stages_.at(size_++) = {kernel, slot(out), {slot(x.slot), slot(y.slot), slot(z.slot)}, params};
  return {out, result};
}

Value Chain::convert(Value value, Format to, Overflow overflow) {
  const Type from = value.format.type;
  if (keeps_codes(value.format, to, overflow)) return {value.slot, to};

  Kernel direct = overflow == Overflow::ieee ? kernels_->convert_ieee[from][to.type] : nullptr;
  if (direct == nullptr) direct = kernels_->convert[from][to.type];
  if (direct != nullptr) {
    return emit(
        direct,
        CastCodecs{.from = codec_for(value.format, overflow), .to = codec_for(to, overflow)}, to,
        value);
  }
  // Every other way leads through f32 or f64, exactly or rounded to odd.
  if (from == Type::f64) {
    value = emit(kernels_->convert_to_odd[from][Type::f32], {}, Type::f32, value);
  } else {
    value = size_of(from) < 4 ? convert(value, Type::f32) : widen(value);
  }
  return convert(value, to, overflow);
}

Value Chain::widen(Value value) {
  const Kernel to_odd = kernels_->convert_to_odd[value.format.type][Type::f64];
  return to_odd != nullptr ? emit(to_odd, {}, Type::f64, value) : convert(value, Type::f64);
}

void Chain::end(Value value, int slot) {
  if (value.slot < kFirstRegister || value.slot != stages_[size_ - 1].out) {
    emit(kernels_->copy[size_of(value.format.type)], {}, value.format, value);
  }
  redirect(slot);
  assign_registers();
}

// Until now each stage had a register of its own. Reusing them keeps the chain in cache.
void Chain::assign_registers() {
  constexpr size_t kSlots = kFirstRegister + kMaxStages;
  std::array<size_t, kSlots> last_use = {};
  for (size_t i = 0; i < size_; ++i) {
    for (const uint8_t in : stages_[i].in) last_use[in] = i;
  }
  std::array<uint8_t, kSlots> assigned = {};
  std::array<size_t, kRegisters> free_from = {};
  for (size_t i = 0; i < size_; ++i) {
    Stage& stage = stages_[i];
    for (uint8_t& in : stage.in) in = in < kFirstRegister ? in : assigned[in];
    if (stage.out < kFirstRegister) continue;
    size_t chosen = 0;
    while (free_from.at(chosen) > i) ++chosen;
    free_from[chosen] = last_use[stage.out] + 1;
    stage.out = assigned[stage.out] = static_cast<uint8_t>(kFirstRegister + chosen);
  }
}

uint64_t Chain::evaluate(Value result, TypedCode input) {
  end(result, kResultSlot);
  std::array<std::array<uint64_t, kMaxGranule>, 2 + kRegisters> blocks = {};
  Slots slots = {blocks[0].data()};
  for (int i = 0; i <= kRegisters; ++i) slots[kResultSlot + i] = blocks[1 + i].data();
  blocks[0][0] = input.code;
  for (const Stage& stage : stages()) stage.run(slots, 1);
  return blocks[1][0] & ~uint64_t{0} >> (64 - 8 * size_of(result.format.type));
}

uint64_t convert_element(const Kernels& kernels, TypedCode element, Format to, Overflow overflow) {
  Chain chain(kernels);
  return chain.evaluate(chain.convert({0, element.format}, to, overflow), element);
}

}  // namespace tilecheck::engine
