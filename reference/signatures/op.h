#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "reference/signatures/parameter.h"

namespace tilecheck::reference {

class Arithmetic;
class Element;
class Operands;
struct Call;
struct Policy;

/// A fact about a step that a contract's `when` may name, beside the step's parameters.
struct Condition {
  std::string_view name;
  bool (*holds)(const Step&);
};

/// The function of Berkeley TestFloat that an op computes, and our name for each of its operands.
struct TestFloatFunction {
  std::string_view name;
  std::vector<std::string_view> operands;
};

/// All that the suite knows of an op. The files under ops/ define them.
struct OpDefinition {
  std::string_view name;
  std::vector<Parameter> parameters;
  /// The operands whose types make up a cell, and the combinations that they may have.
  std::vector<std::string_view> typed;
  std::vector<Types> combinations;
  /// For an op that is not element-wise, an axis along which its work falls into groups: the
  /// results at one index depend only on the operands at that index.
  std::string_view group;
  /// The places and ways in which a kernel may depart from it, in the order that causes list them.
  std::vector<const Policy*> policies;
  /// Checks its run-time rules and prepares the elements of the result that the call asks for. The
  /// arguments outlive what it returns.
  Element (*bind)(const Call&, Arithmetic&) = nullptr;

  /// Checks the rules that need no data, whose ids `rules` lists. Without it, the rules are
  /// `NAME.type` and `NAME.shape`, and they require what the signature says.
  void (*validate)(const Operands&) = nullptr;
  std::vector<std::string> rules;
  /// The operands that `operand.metadata` compares.
  std::vector<std::string_view> share_metadata;

  /// The input whose type the precision `operand` stands for; by default the first parameter.
  std::string_view operand;
  std::vector<Condition> conditions;
  TestFloatFunction testfloat;
  /// For an op that counts its principal operand's elements: whether these counts miss none.
  bool (*counts_add_up)(const Call&, const Array&) = nullptr;
  /// For an op that changes no code, but only its result's format and scale: the encoding that its
  /// last operand stands for.
  Encoding (*retag)(Bits) = nullptr;

  bool converts = false;  // Whether the caller chooses the type of its result, from any.
  bool can_trap = false;
  bool can_be_stochastic = false;
  bool moves_bits = false;
  bool has_body = false;
  /// Whether it is right for operands that are stretched along any axis, not only `group`.
  bool counts_repeats = false;
  /// Whether it is monotone in its last element-wise input, within one sign and binade of that.
  bool is_monotone = false;

  /// The names of the operands that it writes. The registry fills this in.
  std::vector<std::string_view> results;

  /// Null if it has none of that name.
  const Parameter* find(std::string_view parameter_name) const;
  /// Throws InputError.
  const Parameter& parameter(std::string_view parameter_name) const;
  const Policy* find_policy(std::string_view policy_name) const;

  /// Whether each result depends only on the elements at its own index.
  bool is_element_wise() const;
  bool reads_tensors() const;
  bool counts() const { return counts_add_up != nullptr; }
  bool sums() const;
  bool stretches_freely() const { return counts_repeats || is_element_wise(); }

  /// The operand whose shape is the size of a call: the output, or the input of a reduction.
  const Parameter& principal() const;
  int64_t least_rank() const { return principal().least_rank(); }
  bool reduces() const { return !principal().is_written(); }
};

inline bool computes_elements(Op op) { return definition_of(op).bind != nullptr; }
inline bool is_element_wise(Op op) { return definition_of(op).is_element_wise(); }

/// In the order of their names.
const std::vector<Op>& all_ops();

}  // namespace tilecheck::reference
