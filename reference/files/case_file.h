#pragma once

#include <filesystem>
#include <string>

#include "reference/files/json.h"
#include "reference/programs/case.h"

namespace tilecheck::reference {

inline constexpr int kCaseFormat = 1;

/// Reads a case as docs/cases.md describes; .npy files are looked for from `folder`. Throws
/// InputError. A program that the semantics refuse reads without error.
Case read_case(const Field& document, const std::filesystem::path& folder = {});

Case load_case(const std::filesystem::path& path);

/// A self-contained case file that reads back as an equal case, with one line for each tensor
/// and step.
std::string case_text(const Case& written);

/// One step as it stands in a case file.
std::string step_text(const Step& step, const Case& within);

}  // namespace tilecheck::reference
