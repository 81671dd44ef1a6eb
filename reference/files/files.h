#pragma once

#include <filesystem>
#include <string>

namespace tilecheck::reference {

/// The bytes of a file. Throws InputError.
std::string read_file(const std::filesystem::path& path);

}  // namespace tilecheck::reference
