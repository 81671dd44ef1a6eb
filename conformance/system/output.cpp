#include "conformance/system/output.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cstdio>

#include "reference/errors.h"
#include "reference/files/files.h"

namespace tilecheck::conformance {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void cannot_write(const fs::path& path, int error) {
  throw reference::InputError(fmt::format("{}: cannot write it: {}", path.string(),
                                          std::generic_category().message(error)));
}

/// A finished file beside its destination, removed unless it has been moved there.
class Draft {
 public:
  Draft(const fs::path& destination, std::string_view bytes) {
    static std::atomic<uint64_t> drafts;
    std::FILE* file = nullptr;
    // Shards on other hosts may share the folder and have this process id.
    do {
      path_ = destination.parent_path() / fmt::format(".tilecheck-{}-{}.tmp", getpid(), drafts++);
      file = std::fopen(path_.c_str(), "wbxe");
    } while (file == nullptr && errno == EEXIST);
    if (file == nullptr) cannot_write(destination, errno);
    int error = std::fwrite(bytes.data(), 1, bytes.size(), file) == bytes.size() ? 0 : errno;
    if (std::fclose(file) != 0) error = errno;
    if (error == 0) return;
    std::remove(path_.c_str());
    cannot_write(destination, error);
  }
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft() { std::remove(path_.c_str()); }

  const char* path() const { return path_.c_str(); }

 private:
  fs::path path_;
};

/// Gives a file another name unless that is taken, and returns 0 or the system's error. NFS has
/// only the first way, FAT only the second, and some FUSE file systems neither.
int name_anew(const char* from, const char* to) {
  if (link(from, to) == 0) return 0;
  if (errno == EEXIST) return errno;
  if (renameat2(AT_FDCWD, from, AT_FDCWD, to, RENAME_NOREPLACE) == 0) return 0;
  std::FILE* const claim = std::fopen(to, "wxe");
  if (claim == nullptr) return errno;
  std::fclose(claim);
  if (std::rename(from, to) == 0) return 0;
  const int error = errno;
  std::remove(to);
  return error;
}

bool is_control(unsigned char c) { return (c < 0x20 && c != '\n') || c == 0x7f; }

}  // namespace

void prepare_folder(const fs::path& folder) {
  std::error_code error;
  if (!folder.empty()) fs::create_directories(folder, error);
  if (error) cannot_write(folder, error.value());
  const Draft trial(folder / "", std::string(4096, ' '));
}

void write_file(const fs::path& path, std::string_view bytes) {
  const Draft draft(path, bytes);
  if (std::rename(draft.path(), path.c_str()) != 0) cannot_write(path, errno);
}

fs::path write_new_file(const fs::path& folder, std::string_view stem, std::string_view bytes) {
  const Draft draft(folder / stem, bytes);
  for (int copy = 1;; ++copy) {
    fs::path path =
        folder / (copy == 1 ? fmt::format("{}.json", stem) : fmt::format("{}-{}.json", stem, copy));
    const int error = name_anew(draft.path(), path.c_str());
    if (error == 0) return path;
    if (error != EEXIST) cannot_write(path, error);
    if (fs::is_regular_file(path) && reference::read_file(path) == bytes) return path;
  }
}

std::string shell_command(std::span<const std::string> words) {
  constexpr std::string_view kPlain =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+/.,:@";
  std::vector<std::string> quoted;
  for (const std::string& word : words) {
    std::string& text = quoted.emplace_back(word);
    if (!word.empty() && word.find_first_not_of(kPlain) == std::string::npos) continue;
    text.assign(1, '\'');
    for (const char c : word) text += c == '\'' ? std::string("'\\''") : std::string(1, c);
    text += "'";
  }
  return fmt::format("{}", fmt::join(quoted, " "));
}

std::string printable(std::string_view text) {
  std::string result;
  for (const unsigned char c : text) {
    result += is_control(c) ? fmt::format("\\x{:02x}", c) : std::string(1, static_cast<char>(c));
  }
  return result;
}

}  // namespace tilecheck::conformance
