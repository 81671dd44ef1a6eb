#include "reference/programs/refusal.h"

#include <fmt/format.h>

#include <array>

namespace tilecheck::reference {

std::span<const std::string_view> rule_ids() {
  static constexpr auto kIds = std::to_array<std::string_view>({"bias.shape",
                                                                "bias.type",
                                                                "cast.shape",
                                                                "check_accuracy.shape",
                                                                "check_accuracy.type",
                                                                "elementwise.shape",
                                                                "elementwise.type",
                                                                "epsilon.finite",
                                                                "epsilon.operand",
                                                                "fill.value",
                                                                "histogram.count",
                                                                "histogram.order",
                                                                "histogram.shape",
                                                                "histogram.type",
                                                                "loop.constant",
                                                                "loop.counter",
                                                                "loop.step",
                                                                "operand.metadata",
                                                                "scaled_add.integer_constant",
                                                                "scaled_add.integer_operand",
                                                                "scaled_add.needs_a",
                                                                "scaled_add.scale_size",
                                                                "scaled_add.shape",
                                                                "scaled_add.type",
                                                                "set_metadata.operand",
                                                                "tolerance.range",
                                                                "trap.divide_by_zero",
                                                                "trap.invalid",
                                                                "trap.overflow",
                                                                "view.axis",
                                                                "view.broadcast",
                                                                "view.concatenate",
                                                                "view.permutation",
                                                                "view.range",
                                                                "view.reshape",
                                                                "write.constant",
                                                                "write.repeated"});
  return kIds;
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
