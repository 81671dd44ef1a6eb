#pragma once

#include <filesystem>

namespace tilecheck::conformance {

/// The running program.
std::filesystem::path program_path();

/// The folder that holds corpus/ and python/, in a build tree or an installation.
std::filesystem::path data_folder();

}  // namespace tilecheck::conformance
