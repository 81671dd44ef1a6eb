// An op as the compiler sees it, and the rules that several ops share.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "formats.h"
#include "refusal.h"
#include "tilecheck/engine/ops.h"
#include "tilecheck/engine/vertex.h"

namespace tilecheck::engine {

class OpPlanner;
struct Setting;

struct Operand {
  bool is_read() const { return access != Access::write; }
  bool is_written() const { return access != Access::read; }

  std::string name;
  Tensor tensor;
  Access access = Access::read;
  // A whole operand is handed over dense. The others broadcast to the op's shape, and stream
  // through its kernels a block at a time.
  bool whole = false;
};

// Makes whole operands out of streamed ones, from a partial result for each thread.
class Reduction {
 public:
  virtual ~Reduction() = default;
  // As Op::plan. Its last stage writes to the thread's partial result.
  virtual void plan(OpPlanner& planner) = 0;
  // Returns that result, emptied.
  virtual void* start(int share) = 0;
  virtual void finish(std::span<std::byte* const> whole_operands) = 0;
};

// Exactly one of plan, reduction and task is set.
struct Op {
  std::string name;
  Shape shape;
  std::vector<Operand> operands;

  // Chooses kernels, and checks the run-time rules. It is called before the first run, and again
  // whenever a whole operand or an operand's metadata has changed. It must not allocate.
  std::function<void(OpPlanner&)> plan;
  std::function<std::unique_ptr<Reduction>(const Setting&, int shares)> reduction;
  // For an op whose operands are all whole: makes the function that runs it.
  std::function<std::function<void()>(const Setting&, std::span<std::byte* const>)> task;

  OwnOverflow overflow;
  bool can_trap = false;
  bool can_round_stochastically = false;
  // False for a user's vertex, a copy that the compiler inserts, and the first half of an op.
  // Those see only codes, and stochastic rounding does not count them.
  bool is_execution = true;
  std::optional<int> tile;  // Otherwise the work follows the mapping.
  std::vector<std::string> inserted_casts;
};

// Checks the rules for written operands, and appends the op.
void append(Steps& steps, Op op);
// Copies codes without checking any rule.
Op raw_copy(const Tensor& from, const Tensor& to);

void require_writable(std::string_view op, std::string_view operand, const Tensor& tensor);
void require_tolerance(std::string_view op, double tolerance);
void require_broadcasts(std::string_view op, std::string_view operand, const Tensor& input,
                        const Tensor& out);
void require_channels(std::string_view op, const Tensor& x);

// One op's checks of one rule.
struct Rule {
  void type(std::string_view operand, const Tensor& tensor, bool holds,
            std::string_view required) const;
  void type_as(std::string_view operand, const Tensor& tensor, const Tensor& model) const;
  void shape(std::string_view operand, const Tensor& tensor, const Shape& required) const;
  void one_element(std::string_view operand, const Tensor& tensor) const;

  std::string_view id;
  std::string_view op;
};

// A constant's value if it is a whole number that fits i64 or u64.
std::optional<Int128> whole_value(Constant constant);
// The same, refusing one that is outside the range of an integer type or bool.
Int128 require_whole(const Rule& rule, std::string_view operand, Constant constant, Type type);

}  // namespace tilecheck::engine
