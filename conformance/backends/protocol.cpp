#include "conformance/backends/protocol.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <utility>

#include "conformance/backends/words.h"
#include "reference/errors.h"
#include "reference/signatures/op.h"

namespace tilecheck::conformance {

using namespace reference;

namespace {

using reference::InputError;
using reference::quoted_excerpt;

constexpr std::string_view kMarker = "@tilecheck ";
constexpr size_t kHeaderBytes = 80;

template <typename Number>
std::optional<Number> number_from(std::string_view word) {
  Number number = 0;
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), number);
  if (error != std::errc() || end != word.data() + word.size()) return std::nullopt;
  return number;
}

size_t parse_size(std::string_view word, std::string_view what, size_t limit) {
  const auto size = number_from<size_t>(word);
  if (!size || *size > limit) {
    throw InputError(what, fmt::format("a size of at most {} bytes", limit), quoted_excerpt(word));
  }
  return *size;
}

/// Where the marker starts, or could start once more bytes have come.
size_t marker_position(std::string_view bytes) {
  size_t at = bytes.find(kMarker[0]);
  while (at < bytes.size() && !kMarker.starts_with(bytes.substr(at, kMarker.size()))) {
    at = bytes.find(kMarker[0], at + 1);
  }
  return std::min(at, bytes.size());
}

std::string_view take_bytes(std::string_view& bytes, size_t most) {
  const std::string_view taken = bytes.substr(0, most);
  bytes.remove_prefix(taken.size());
  return taken;
}

void read_ability_or_limit(std::string_view word, Offer& offer) {
  if (const auto name = std::ranges::find(ability_names(), word); name != ability_names().end()) {
    offer.abilities.insert(*name);
    return;
  }
  try {
    offer.limits = offer.limits & properties::parse_limits(word);
  } catch (const InputError& error) {
    if (word.find('=') != std::string_view::npos) throw;
    throw InputError(fmt::format(
        "{}; {}", reference::unknown_name("ability", word, ability_names()).what(), error.what()));
  }
}

void read_kernel(std::string_view line, Hello& hello) {
  const reference::Op op = reference::parse_op(take_word(line));
  if (!computes_elements(op)) {
    throw InputError("hello", "an op that computes elements", name_of(op));
  }
  if (hello.kernels.contains(op)) {
    throw InputError("hello", "one kernel for each op", fmt::format("two for {}", name_of(op)));
  }
  Offer& offer = hello.kernels[op];
  try {
    for (std::string_view word; !(word = take_word(line)).empty();)
      read_ability_or_limit(word, offer);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", name_of(op), error.what()));
  }
}

}  // namespace

std::string message_head(std::string_view kind, std::string_view text, size_t data_bytes) {
  return fmt::format("{}{} {} {}\n{}", kMarker, kind, text.size(), data_bytes, text);
}

size_t total_size(std::span<const std::span<char>> parts) {
  size_t total = 0;
  for (const std::span<char> part : parts) total += part.size();
  return total;
}

std::optional<Message> MessageReader::feed(std::string_view bytes, size_t data_limit,
                                           std::span<const std::span<char>> parts) {
  read_body(bytes, parts);
  unread_.append(bytes);
  if (!partial_) {
    read_header(data_limit);
    std::string_view rest = unread_;
    read_body(rest, parts);
    unread_.erase(0, unread_.size() - rest.size());
  }
  if (!partial_ || partial_->text.size() < text_bytes_ || data_read_ < partial_->data_bytes) {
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
    message.data_bytes = parse_size(take_word(line), "data", data_limit);
    if (!take_word(line).empty()) throw refuse();
    data_read_ = 0;
    rest.remove_prefix(end + 1);
  } else if (rest.size() >= kHeaderBytes) {
    throw refuse();
  }
  unread_.erase(0, unread_.size() - rest.size());
}

void MessageReader::read_body(std::string_view& bytes, std::span<const std::span<char>> parts) {
  if (!partial_) return;
  partial_->text += take_bytes(bytes, text_bytes_ - partial_->text.size());
  std::string_view data = take_bytes(bytes, partial_->data_bytes - data_read_);
  size_t filled = std::exchange(data_read_, data_read_ + data.size());
  for (const std::span<char> part : parts) {
    const size_t start = std::min(filled, part.size());
    std::ranges::copy(take_bytes(data, part.size() - start), part.data() + start);
    filled -= start;
  }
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
    } else if (key == "memory") {
      hello.memory =
          static_cast<Memory>(reference::find_name("memory", take_word(line), kMemoryNames));
    } else if (key == "op") {
      read_kernel(line, hello);
    } else if (!key.empty()) {
      throw InputError("hello", "a line that starts with name, version, memory or op",
                       quoted_excerpt(key));
    }
  }
  return hello;
}

void Strays::add(std::string_view text) {
  std::string_view rest = text;
  const std::string_view kind = take_word(rest);
  if (kind == "mode") {
    mode = rest;
    return;
  }
  const auto window = number_from<size_t>(take_word(rest));
  const auto position = number_from<int64_t>(take_word(rest));
  const bool is_write = kind == "write";
  if ((!is_write && kind != "read") || !window || !position) {
    throw InputError("stray", "read or write with a window and a position, or mode",
                     quoted_excerpt(text));
  }
  if (!access || (is_write && !access->is_write)) access = {is_write, *window, *position};
}

}  // namespace tilecheck::conformance
