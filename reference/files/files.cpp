#include "reference/files/files.h"

#include <fmt/format.h>

#include <cerrno>
#include <fstream>
#include <system_error>

#include "reference/errors.h"
#include "reference/limits.h"

namespace tilecheck::reference {

std::string read_file(const std::filesystem::path& path) {
  const auto too_large = [&] {
    return InputError(path.string(), fmt::format("at most {} bytes", limits::kFileBytes), "more");
  };
  std::ifstream in(path, std::ios::binary);
  if (in.is_open() && std::filesystem::is_regular_file(path) &&
      std::filesystem::file_size(path) > limits::kFileBytes) {
    throw too_large();
  }
  std::string bytes;
  std::string block(size_t{1} << 16, '\0');
  while (in.read(block.data(), std::ssize(block)) || in.gcount() > 0) {
    bytes.append(block, 0, in.gcount());
    if (std::ssize(bytes) > limits::kFileBytes) throw too_large();
  }
  if (!in.eof()) {
    throw InputError(fmt::format("{}: cannot read it: {}", path.string(),
                                 std::generic_category().message(errno)));
  }
  return bytes;
}

}  // namespace tilecheck::reference
