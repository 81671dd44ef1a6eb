// Programs: ops in sequence, loops, and stretches of floating-point behaviour.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "tilecheck/engine/tensor.h"

namespace tilecheck::engine {

struct Step;

// What an op can be appended to: a Program or a ComputeSet.
class Steps {
 public:
  // For the engine's own use.
  void append(Step step);
  const std::vector<std::shared_ptr<const Step>>& steps() const { return steps_; }

 protected:
  Steps() = default;

  std::vector<std::shared_ptr<const Step>> steps_;
};

// Ops and vertices that may run at once, because none writes what another reads or writes.
class ComputeSet : public Steps {
 public:
  explicit ComputeSet(std::string name) : name_(std::move(name)) {}
  const std::string& name() const { return name_; }

 private:
  std::string name_;
};

// A setting that is left empty is inherited. A program starts with ieee, no traps, nearest_even
// and seed 0.
struct Behaviour {
  std::optional<Overflow> overflow;
  std::optional<bool> trap_invalid;
  std::optional<bool> trap_divide_by_zero;
  std::optional<bool> trap_overflow;
  std::optional<Rounding> rounding;
  std::optional<uint64_t> seed;
};

// Steps that run in order. A body is taken as it stands at the call.
class Program : public Steps {
 public:
  Program() = default;

  void add(const Program& body);
  void add(const ComputeSet& set);
  void repeat(uint64_t times, const Program& body);
  // Stores initial, initial + step, ... in the counter and runs the body after each store, until
  // it has stored the limit.
  void counted_loop(const Tensor& counter, Constant initial, const Scalar& limit, Constant step,
                    const Program& body);
  void with_behaviour(const Behaviour& behaviour, const Program& body);
};

}  // namespace tilecheck::engine
