#include "refusal.h"

#include <fmt/format.h>

#include <utility>

namespace tilecheck::engine {
namespace {

template <class... Parts>
Violation violation_of(Parts... parts) {
  return {std::string(parts)...};
}

}  // namespace

Error::Error(Violation violation)
    : std::runtime_error(fmt::format("{}: {}: {}: required {}, found {}", violation.rule,
                                     violation.op, violation.operand, violation.required,
                                     violation.found)),
      violation_(std::make_shared<Violation>(std::move(violation))) {}

TileMemoryError::TileMemoryError(Violation violation, int tile)
    : BuildError(std::move(violation)), tile_(tile) {}

Trap::Trap(Violation violation, int64_t index) : RunError(std::move(violation)), index_(index) {}

void refuse(std::string_view rule, std::string_view op, std::string_view operand,
            std::string_view required, std::string_view found) {
  throw BuildError(violation_of(rule, op, operand, required, found));
}

void refuse_run(std::string_view rule, std::string_view op, std::string_view operand,
                std::string_view required, std::string_view found) {
  throw RunError(violation_of(rule, op, operand, required, found));
}

std::string describe(const Shape& shape) {
  std::string text;
  for (const int64_t extent : shape) text += fmt::format("{}{}", text.empty() ? "" : ", ", extent);
  return fmt::format("[{}]", text);
}

std::string describe(Constant constant) {
  return std::visit([](auto value) { return fmt::format("{}", value); }, constant.value);
}

}  // namespace tilecheck::engine
