#include "conformance/backends/signatures.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "properties/support/support.h"
#include "reference/numbers/number_text.h"
#include "reference/signatures/op.h"

namespace tilecheck::conformance {
namespace {

using namespace reference;

std::string_view kind_word(Role role) {
  switch (role) {
    case Role::element:
    case Role::whole:
      return "read";
    case Role::output:
      return "written";
    case Role::updated:
      return "updated";
    case Role::scalar:
      return "scalar";
    case Role::flag:
      return "flag";
    case Role::choice:
      return "choice";
    case Role::constant:
    case Role::count:
      break;
  }
  return "constant";
}

std::string default_word(const Argument& fallback) {
  if (const auto* constant = std::get_if<Constant>(&fallback)) return number_text(constant->value);
  if (const auto* flag = std::get_if<bool>(&fallback)) return *flag ? "1" : "0";
  return std::get<std::string>(fallback);
}

bool has_axes(const Parameter& parameter) {
  return parameter.takes_tensor() && parameter.role != Role::scalar;
}

std::string parameter_words(const Parameter& parameter) {
  std::string words = fmt::format("{} {}", kind_word(parameter.role), parameter.name);
  if (parameter.optional) words += " optional";
  if (parameter.fallback) words += " default=" + default_word(*parameter.fallback);
  if (has_axes(parameter)) words += fmt::format(" axes={}", fmt::join(parameter.axes, ","));
  if (!parameter.choices.empty()) {
    words += fmt::format(" choices={}", fmt::join(parameter.choices, ","));
  }
  return words;
}

/// Whether a result whose type is free may have the type of the op's first typed operand.
bool can_follow_input(Op op, std::string_view result) {
  const auto& typed = definition_of(op).typed;
  const size_t place = std::ranges::find(typed, result) - typed.begin();
  if (place == 0 || place == typed.size()) return false;
  return std::ranges::any_of(properties::cells_of(op), [&](const reference::Cell& cell) {
    return cell.types[place] == cell.types.front();
  });
}

std::string first_result_words(Op op, const Parameter& result) {
  const OpDefinition& definition = definition_of(op);
  std::string words;
  if (!result.read_if.empty()) words += fmt::format(" read_if={}", result.read_if);
  if (definition.counts()) {
    words += " counts";
  } else if (!definition.converts && can_follow_input(op, result.name)) {
    words += fmt::format(" like={}", definition.typed.front());
  }
  return words;
}

std::string signature_text(Op op) {
  const OpDefinition& definition = definition_of(op);
  std::string text = fmt::format("op {}\n", definition.name);
  std::vector<std::string_view> results;
  std::vector<std::string_view> required;
  bool reads_a_tensor = false;
  for (const Parameter& parameter : definition.parameters) {
    const bool is_first_result = parameter.is_written() && results.empty();
    const bool is_always_read = parameter.role != Role::output && parameter.read_if.empty();
    text += parameter_words(parameter);
    if (is_first_result) text += first_result_words(op, parameter);
    text += '\n';
    if (parameter.is_written()) results.emplace_back(parameter.name);
    if (is_always_read && !parameter.optional) required.emplace_back(parameter.name);
    reads_a_tensor |= is_always_read && has_axes(parameter);
  }
  // With no tensor to go by, a function has to be told what to make.
  if (!reads_a_tensor) required.emplace_back("shape");
  if (!reads_a_tensor || definition.converts) required.emplace_back("to");
  return text + fmt::format("results {}\nrequired {}\n", fmt::join(results, " "),
                            fmt::join(required, " "));
}

}  // namespace

std::string signatures_text() {
  std::string text;
  for (const Op op : all_ops()) {
    if (computes_elements(op)) text += signature_text(op);
  }
  return text;
}

}  // namespace tilecheck::conformance
