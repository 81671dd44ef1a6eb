// Throwing errors, and the words that go in them.
#pragma once

#include <string>
#include <string_view>

#include "tilecheck/engine/error.h"
#include "tilecheck/engine/types.h"

namespace tilecheck::engine {

// Throws BuildError.
[[noreturn]] void refuse(std::string_view rule, std::string_view op, std::string_view operand,
                         std::string_view required, std::string_view found);
// Throws RunError.
[[noreturn]] void refuse_run(std::string_view rule, std::string_view op, std::string_view operand,
                             std::string_view required, std::string_view found);

// Such as "[2, 3]".
std::string describe(const Shape& shape);
std::string describe(Constant constant);

}  // namespace tilecheck::engine
