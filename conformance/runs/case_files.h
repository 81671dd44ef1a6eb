#pragma once

#include <filesystem>
#include <vector>

#include "properties/campaign/campaign.h"

namespace tilecheck::conformance {

/// The file itself, or the case files in and under a folder, in order of name.
std::vector<std::filesystem::path> case_files_in(const std::filesystem::path& path);

/// Throws InputError, also if the semantics refuse a program that its file expects results from.
properties::Trial load_trial(const std::filesystem::path& file);

}  // namespace tilecheck::conformance
