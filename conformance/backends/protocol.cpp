#include "conformance/backends/protocol.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <utility>

#include "conformance/backends/words.h"
#include "reference/errors.h"
#include "reference/op.h"

namespace tilecheck::conformance {
namespace {

using reference::InputError;
using reference::quoted_excerpt;

constexpr std::string_view kMarker = "@tilecheck ";
constexpr size_t kHeaderBytes = 80;

size_t parse_size(std::string_view word, std::string_view what, size_t limit) {
  size_t size = 0;
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), size);
  if (word.empty() || error != std::errc() || end != word.data() + word.size() || size > limit) {
    throw InputError(what, fmt::format("a size of at most {} bytes", limit), quoted_excerpt(word));
  }
  return size;
}

/// Where the marker starts, or could start once more bytes have come.
size_t marker_position(std::string_view bytes) {
  size_t at = bytes.find(kMarker[0]);
  while (at < bytes.size() && !kMarker.starts_with(bytes.substr(at, kMarker.size()))) {
    at = bytes.find(kMarker[0], at + 1);
  }
  return std::min(at, bytes.size());
}

void fill(std::string& part, size_t size, std::string_view& bytes) {
  const size_t taken = std::min(size - part.size(), bytes.size());
  part.append(bytes.substr(0, taken));
  bytes.remove_prefix(taken);
}

void read_kernel(std::string_view line, Hello& hello) {
  const reference::Op op = reference::parse_op(take_word(line));
  if (!computes_elements(op)) {
    throw InputError("hello", "an op that computes elements", name_of(op));
  }
  if (hello.kernels.contains(op)) {
    throw InputError("hello", "one kernel for each op", fmt::format("two for {}", name_of(op)));
  }
  Abilities& abilities = hello.kernels[op];
  for (std::string_view word; !(word = take_word(line)).empty();) {
    abilities.add(static_cast<Ability>(reference::find_name("ability", word, kAbilityNames)));
  }
}

}  // namespace

std::string message_head(std::string_view kind, std::string_view text, size_t data_bytes) {
  return fmt::format("{}{} {} {}\n{}", kMarker, kind, text.size(), data_bytes, text);
}

std::optional<Message> MessageReader::feed(std::string_view bytes, size_t data_limit) {
  if (partial_) read_body(bytes);
  unread_.append(bytes);
  if (!partial_) read_header(data_limit);
  if (!partial_ || partial_->text.size() < text_bytes_ || partial_->data.size() < data_bytes_) {
    return std::nullopt;
  }
  return std::exchange(partial_, std::nullopt);
}

std::string MessageReader::take_stray() { return std::exchange(stray_, {}); }

void MessageReader::read_header(size_t data_limit) {
  std::string_view rest = unread_;
  const size_t start = marker_position(rest);
  stray_.append(rest.substr(0, start));
  rest.remove_prefix(start);
  const size_t end = rest.substr(0, kHeaderBytes).find('\n');
  const auto refuse = [&] {
    return InputError("header", "the line \"@tilecheck KIND TEXT_BYTES DATA_BYTES\"",
                      quoted_excerpt(rest.substr(0, std::min(end, kHeaderBytes))));
  };
  if (end != std::string_view::npos) {
    std::string_view line = rest.substr(kMarker.size(), end - kMarker.size());
    if (line.ends_with('\r')) {
      throw InputError("header", "a stream that carries bytes unchanged",
                       "CR LF, as a terminal writes it");
    }
    Message& message = partial_.emplace(Message{std::string(take_word(line))});
    text_bytes_ = parse_size(take_word(line), "text", kMessageTextBytes);
    data_bytes_ = parse_size(take_word(line), "data", data_limit);
    if (!take_word(line).empty()) throw refuse();
    message.data.reserve(data_bytes_);
    rest.remove_prefix(end + 1);
    read_body(rest);
  } else if (rest.size() >= kHeaderBytes) {
    throw refuse();
  }
  unread_.erase(0, unread_.size() - rest.size());
}

void MessageReader::read_body(std::string_view& bytes) {
  if (!partial_) return;
  fill(partial_->text, text_bytes_, bytes);
  fill(partial_->data, data_bytes_, bytes);
}

Hello parse_hello(std::string_view text) {
  const std::string expected = fmt::format("protocol {}", kProtocolVersion);
  if (const std::string_view first = take_line(text); first != expected) {
    throw InputError("hello", quoted_excerpt(expected), quoted_excerpt(first));
  }
  Hello hello;
  while (!text.empty()) {
    std::string_view line = take_line(text);
    const std::string_view key = take_word(line);
    if (key == "name") {
      hello.name = line;
    } else if (key == "version") {
      const std::string library(take_word(line));
      hello.versions[library] = line;
    } else if (key == "op") {
      read_kernel(line, hello);
    } else if (!key.empty()) {
      throw InputError("hello", "a line that starts with name, version or op", quoted_excerpt(key));
    }
  }
  return hello;
}

}  // namespace tilecheck::conformance
