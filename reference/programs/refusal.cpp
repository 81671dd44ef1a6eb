#include "reference/programs/refusal.h"

#include <fmt/format.h>

#include <set>

#include "reference/signatures/op.h"

namespace tilecheck::reference {

std::span<const std::string_view> rule_ids() {
  static const std::vector<std::string_view> ids = [] {
    std::set<std::string_view> all{"operand.metadata", "trap.divide_by_zero", "trap.invalid",
                                   "trap.overflow",    "view.axis",           "view.broadcast",
                                   "view.concatenate", "view.permutation",    "view.range",
                                   "view.reshape",     "write.constant",      "write.repeated"};
    for (const Op op : all_ops())
      all.insert(definition_of(op).rules.begin(), definition_of(op).rules.end());
    return std::vector(all.begin(), all.end());
  }();
  return ids;
}

Refusal::Refusal(std::string_view rule, std::string_view operand, std::string_view required,
                 std::string_view found, std::optional<int64_t> index)
    : std::runtime_error(
          fmt::format("{}: {}: required {}, found {}", rule, operand, required, found)),
      rule_(rule),
      index_(index) {}

Refusal Refusal::at(std::string_view step) const {
  Refusal located = *this;
  static_cast<std::runtime_error&>(located) =
      std::runtime_error(fmt::format("{}, in {}", what(), step));
  return located;
}

}  // namespace tilecheck::reference
