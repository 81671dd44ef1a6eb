#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>

namespace tilecheck::reference {

/// The id of every rule in docs/semantics.md.
std::span<const std::string_view> rule_ids();

/// A step that the semantics refuse, or a trap.
class Refusal : public std::runtime_error {
 public:
  Refusal(std::string_view rule, std::string_view operand, std::string_view required,
          std::string_view found, std::optional<int64_t> index = std::nullopt);

  /// The same refusal, with the step that it arose in named in its message.
  Refusal at(std::string_view step) const;

  const std::string& rule() const { return rule_; }

  /// For a trap, the lowest offending element of the output.
  std::optional<int64_t> index() const { return index_; }

 private:
  std::string rule_;
  std::optional<int64_t> index_;
};

}  // namespace tilecheck::reference
