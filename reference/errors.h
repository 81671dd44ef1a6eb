#pragma once

#include <cstddef>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace tilecheck::reference {

/// Something that the user gave cannot be read, or is past a limit.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
  InputError(std::string_view place, std::string_view required, std::string_view found);
};

/// The position of `name` among `names`. Otherwise throws InputError, which calls it a `what` and
/// offers the nearest name.
size_t find_name(std::string_view what, std::string_view name,
                 std::span<const std::string_view> names);

/// The error that `find_name` throws.
InputError unknown_name(std::string_view what, std::string_view name,
                        std::span<const std::string_view> names);

/// The text in quotes, cut short if it is long, for a message.
std::string quoted_excerpt(std::string_view text);

}  // namespace tilecheck::reference
