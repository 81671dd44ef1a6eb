#pragma once

#include <string>
#include <string_view>

namespace tilecheck::conformance {

/// What outside code prints while it answers one message. Only the start and the end of a flood
/// are kept.
class Prints {
 public:
  void add(std::string_view bytes);

  /// The last few lines, to follow a message: empty, or with a newline in front.
  std::string tail() const;

  /// Passes the lines on to stderr, marked as the backend's, until a run has shown its share.
  void show() const;

 private:
  std::string text_;
};

}  // namespace tilecheck::conformance
