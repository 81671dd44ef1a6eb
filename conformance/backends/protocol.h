#pragma once

#include <array>
#include <bitset>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "reference/case.h"

// The messages of docs/protocol.md. What breaks the protocol throws InputError.
namespace tilecheck::conformance {

inline constexpr int kProtocolVersion = 1;
inline constexpr size_t kMessageTextBytes = size_t{1} << 16;

struct Message {
  std::string kind;
  std::string text;
  std::string data;
};

/// All of a message that comes before its data.
std::string message_head(std::string_view kind, std::string_view text, size_t data_bytes);

/// Finds the messages in a stream that comes in pieces, and sets aside what lies between them.
class MessageReader {
 public:
  /// Gives the next message once it is whole. One that announces more than `data_limit` bytes of
  /// data is refused before any are stored.
  std::optional<Message> feed(std::string_view bytes, size_t data_limit);

  /// What was skipped since the last call: the other side's stray prints.
  std::string take_stray();

 private:
  void read_header(size_t data_limit);
  void read_body(std::string_view& bytes);

  std::string unread_;
  std::string stray_;
  std::optional<Message> partial_;
  size_t text_bytes_ = 0;
  size_t data_bytes_ = 0;
};

/// What a kernel can declare that it handles. A case that needs one of the first eight is declined
/// without it; the last three choose how operands are presented.
// clang-format off
enum class Ability : uint8_t {
  a, form, tolerance, overflow, absolute, accumulate, scale, tensor_scalars, strides, overlap, mapping
};
// clang-format on
inline constexpr auto kAbilityNames =
    std::to_array<std::string_view>({"a", "form", "tolerance", "overflow", "absolute", "accumulate",
                                     "scale", "tensor_scalars", "strides", "overlap", "mapping"});

class Abilities {
 public:
  bool has(Ability ability) const { return bits_[static_cast<size_t>(ability)]; }
  void add(Ability ability) { bits_.set(static_cast<size_t>(ability)); }

 private:
  std::bitset<kAbilityNames.size()> bits_;
};

/// A backend's first message.
struct Hello {
  std::string name;
  std::map<std::string, std::string> versions;
  std::map<reference::Op, Abilities> kernels;
};

Hello parse_hello(std::string_view text);

}  // namespace tilecheck::conformance
