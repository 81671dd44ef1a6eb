// What an op uses to choose its kernels.
#pragma once

#include <span>

#include "ops/op.h"
#include "runtime/chain.h"
#include "runtime/setting.h"

namespace tilecheck::engine {

// An op with a place in a pass. The vectors go by operand.
struct PlacedOp {
  std::shared_ptr<const Op> op;
  Mode mode;                     // With only what applies to this op.
  std::vector<Tensor> tensors;   // The operands, or the temporaries that stand in for them.
  std::vector<int> streams;      // Of those that are streamed.
  std::vector<std::byte*> data;  // Of those that are whole.
  int index_stream = 0;          // Row-major indices, if it traps or rounds stochastically.
  uint64_t random_key = 0;       // Of the current execution.
};

// The operands of a result, for telling which trap it raises.
struct TrapOperands {
  Value x;  // In the result's type.
  Value y;
  // The sum of the magnitudes of any scalar operands, so finite or NaN just when they are.
  double scalars = 0;
};

class OpPlanner {
 public:
  // Throws RunError if the variables of an operand disagree in metadata.
  OpPlanner(const PlacedOp& placed, Chain& chain);

  Chain& chain() const { return chain_; }
  const Kernels& kernels() const { return chain_.kernels(); }
  Overflow overflow() const { return placed_.mode.overflow; }
  // Whether it neither traps nor rounds stochastically. If not, the op must end with `round`.
  bool is_plain() const { return placed_.mode.traps == 0 && !placed_.mode.stochastic; }

  Format format(size_t operand) const;
  void require_same_metadata(size_t operand, size_t model) const;

  Value input(size_t operand) const { return {placed_.streams[operand], format(operand)}; }
  const std::byte* data(size_t operand) const { return placed_.data[operand]; }
  TypedCode element(size_t operand) const;
  // A constant, or the whole operand that is this tensor.
  TypedCode element_given(const Scalar& scalar) const;
  float as_f32(const Scalar& scalar) const;

  // These end the chain. The first converts the value to the output's format.
  void store(Value value);
  void store_codes(Value value);
  // `result` rounds as the exact one would. Unless the op is plain, it is an f64.
  void round(Value result, const TrapOperands& operands);

 private:
  const PlacedOp& placed_;
  Chain& chain_;
  size_t output_ = 0;
};

}  // namespace tilecheck::engine
