#pragma once

#include <array>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "conformance/backends/abilities.h"
#include "properties/support/limits.h"
#include "reference/programs/case.h"

// The messages of docs/protocol.md. What breaks the protocol throws InputError.
namespace tilecheck::conformance {

inline constexpr int kProtocolVersion = 1;
inline constexpr size_t kMessageTextBytes = size_t{1} << 16;
inline constexpr size_t kMostWindows = 64;

struct Message {
  std::string kind;
  std::string text;
  size_t data_bytes = 0;
};

size_t total_size(std::span<const std::span<char>> parts);

/// All of a message that comes before its data.
std::string message_head(std::string_view kind, std::string_view text, size_t data_bytes);

/// Finds the messages in a stream that comes in pieces, and sets aside what lies between them.
class MessageReader {
 public:
  /// Gives the next message once it is whole. One that announces more than `data_limit` bytes of
  /// data is refused before any are stored. The data fills `parts` in order, as far as they go.
  std::optional<Message> feed(std::string_view bytes, size_t data_limit,
                              std::span<const std::span<char>> parts = {});

  /// What was skipped since the last call: the other side's stray prints.
  std::string take_stray();

 private:
  void read_header(size_t data_limit);
  void read_body(std::string_view& bytes, std::span<const std::span<char>> parts);

  std::string unread_;
  std::string stray_;
  std::optional<Message> partial_;
  size_t text_bytes_ = 0;
  size_t data_read_ = 0;
};

/// What a kernel says of itself.
struct Offer {
  Abilities abilities;
  properties::Limits limits;
};

/// How a backend holds a call's buffers.
enum class Memory : uint8_t {
  block,    // One after another, as the message carries them.
  windows,  // Each between inaccessible pages.
  shared,   // The same, in pages that both sides have, so that messages carry no data.
};
inline constexpr auto kMemoryNames =
    std::to_array<std::string_view>({"block", "windows", "shared"});

/// A backend's first message.
struct Hello {
  std::string name;
  std::map<std::string, std::string> versions;
  std::map<reference::Op, Offer> kernels;
  Memory memory = Memory::block;
};

Hello parse_hello(std::string_view text);

/// An access to the inaccessible pages beside a window.
struct Access {
  bool is_write = false;
  size_t window = 0;
  int64_t position = 0;  // In bytes, from the window's start.
};

/// What a backend saw its kernel do during one call.
struct Strays {
  std::optional<Access> access;     // The first write or, if there is none, the first read.
  std::optional<std::string> mode;  // What it changed of the floating-point mode.

  /// Takes in the text of a `stray` message.
  void add(std::string_view text);
};

}  // namespace tilecheck::conformance
