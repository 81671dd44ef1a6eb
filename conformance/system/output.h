#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <string_view>

namespace tilecheck::conformance {

// These throw InputError, naming the path and the system's reason.

/// Makes the folder if need be, and proves that a file can be written in it.
void prepare_folder(const std::filesystem::path& folder);

/// Replaces the file at once, or leaves it as it was.
void write_file(const std::filesystem::path& path, std::string_view bytes);

/// Writes `stem`.json in the folder, whole or not at all, and never over another file: if the
/// name is taken by other contents, a number is added. Gives the path that holds the bytes.
std::filesystem::path write_new_file(const std::filesystem::path& folder, std::string_view stem,
                                     std::string_view bytes);

/// The words as a line that a POSIX shell reads back as those words.
std::string shell_command(std::span<const std::string> words);

/// Text with its control characters, other than newlines, spelt out, so that it is safe on a
/// terminal.
std::string printable(std::string_view text);

}  // namespace tilecheck::conformance
