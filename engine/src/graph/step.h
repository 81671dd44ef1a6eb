// The steps that programs are made of.
#pragma once

#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "ops/op.h"
#include "tilecheck/engine/program.h"

namespace tilecheck::engine {

using Body = std::vector<std::shared_ptr<const Step>>;

// Its body holds only ops.
struct Together {
  std::string name;
  Body body;
};

struct Repeat {
  uint64_t times;
  Body body;
};

struct CountedLoop {
  Tensor counter;
  int64_t initial;
  std::variant<int64_t, Tensor> limit;
  int64_t step;
  Body body;
};

struct WithBehaviour {
  Behaviour behaviour;
  Body body;
};

struct Step {
  std::variant<Op, Together, Repeat, CountedLoop, WithBehaviour> action;
};

}  // namespace tilecheck::engine
