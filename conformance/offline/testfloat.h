#pragma once

#include <string>
#include <string_view>

#include "conformance/offline/answer.h"

namespace tilecheck::conformance {

/// Reads lines in the format of Berkeley TestFloat: operands, result and flags, in hex. The
/// function is one of its names, such as `f16_mulAdd` or `i64_to_f32`. The flags are not judged.
/// Throws InputError, which names `source` and the line.
void read_testfloat(std::string_view function, std::string_view text, const std::string& source,
                    const AnswerSink& sink);

}  // namespace tilecheck::conformance
