#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "reference/programs/case.h"

namespace tilecheck::reference {

class Arithmetic;
class Operands;
struct Call;

enum class Role : uint8_t {
  element,   // A tensor with one element for each of the output's, once broadcast.
  whole,     // A tensor that is read in some other pattern.
  scalar,    // A constant, or a tensor of one element.
  output,    // The tensor written.
  updated,   // The tensor written, which is read too.
  constant,  //
  count,     // A constant that is a u64.
  flag,
  choice,
};

struct Parameter {
  std::string_view name;
  Role role;
  bool optional = false;
  std::optional<Argument> fallback;
  std::span<const std::string_view> choices;
  /// The names of a tensor's first axes, by which operands line up. After them `...` stands for any
  /// number more, which line up from the last as in broadcasting.
  std::vector<std::string_view> axes{"..."};
  bool can_stretch = true;  // False if repeating its elements would change their meaning.

  bool takes_tensor() const { return role <= Role::updated; }
  bool is_written() const { return role == Role::output || role == Role::updated; }
};

Parameter overflow_parameter();
Parameter tolerance_parameter();

/// The code of an op's output at a row-major index.
class Element {
 public:
  template <typename Function>
  Element(Function function) : function_(Inlined<Function>{std::move(function)}) {}

  Bits operator()(int64_t index) const { return function_(index); }

 private:
  // With the arithmetic inlined, small values never leave registers.
  template <typename Function>
  struct Inlined {
    Function function;
    [[gnu::flatten]] Bits operator()(int64_t index) const { return function(index); }
  };

  std::function<Bits(int64_t)> function_;
};

/// The meaning of an op. Each is defined in the file of its name under ops/.
struct OpDefinition {
  std::string_view name;
  std::vector<Parameter> parameters;
  /// The operands whose types make up a "combination of types".
  std::vector<std::string_view> typed;
  /// The policies of docs/contracts.md that can change its results.
  std::vector<std::string_view> policies;
  /// Checks the op's own rules that need no data.
  void (*validate)(const Operands&) = nullptr;
  /// Checks its run-time rules and prepares its elements. The arguments outlive the result.
  Element (*bind)(const Call&, Arithmetic&) = nullptr;
  /// The operands that `operand.metadata` compares.
  std::vector<std::string_view> share_metadata;
  bool can_trap = false;
  bool can_be_stochastic = false;
  bool moves_bits = false;
  bool has_body = false;

  const Parameter& parameter(std::string_view parameter_name) const;

  /// The name of the operand written, or nothing.
  std::string_view written() const;

  /// The operand whose shape is the size of a call: the output, or the input of a reduction.
  const Parameter& principal() const;
  int64_t least_rank() const { return std::ssize(principal().axes) - 1; }
  bool reduces() const { return !principal().is_written(); }
};

const OpDefinition& definition_of(Op op);
inline std::string_view name_of(Op op) { return definition_of(op).name; }
inline bool computes_elements(Op op) { return definition_of(op).bind != nullptr; }

std::vector<Op> all_ops();

/// The format and scale that a byte of `set_metadata` stands for.
Encoding encoding_from_metadata(Bits metadata);

/// Throws InputError.
Op parse_op(std::string_view name);

}  // namespace tilecheck::reference
