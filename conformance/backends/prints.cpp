#include "conformance/backends/prints.h"

#include <atomic>
#include <cstdio>

#include "conformance/backends/words.h"
#include "conformance/system/output.h"

namespace tilecheck::conformance {
namespace {

constexpr size_t kKeptBytes = size_t{1} << 15;
constexpr size_t kLineBytes = 400;
constexpr int kTailLines = 12;
constexpr int64_t kShownLines = 100;

}  // namespace

void Prints::add(std::string_view bytes) {
  text_.append(bytes);
  if (text_.size() > 2 * kKeptBytes) text_.replace(kKeptBytes, text_.size() - 2 * kKeptBytes, "\n");
}

std::string Prints::tail() const {
  std::string_view rest = text_;
  if (rest.ends_with('\n')) rest.remove_suffix(1);
  std::string result;
  for (int lines = 0; lines < kTailLines && !rest.empty(); ++lines) {
    const size_t start = rest.rfind('\n') + 1;
    result.insert(0, "\n" + printable(rest.substr(start, kLineBytes)));
    rest = rest.substr(0, start == 0 ? 0 : start - 1);
  }
  return result;
}

void Prints::show() const {
  static std::atomic<int64_t> shown;
  for (std::string_view rest = text_; !rest.empty();) {
    const int64_t number = shown++;
    if (number == kShownLines) std::fputs("tilecheck: further prints are not shown\n", stderr);
    if (number >= kShownLines) return;
    const std::string line = printable(take_line(rest).substr(0, kLineBytes));
    std::fprintf(stderr, "backend prints: %s\n", line.c_str());
  }
}

}  // namespace tilecheck::conformance
