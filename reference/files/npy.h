#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "reference/formats/array.h"

namespace tilecheck::reference {

/// Reads a .npy file's bytes, in either order and byte order. NumPy has no names for bf16 and
/// the narrower floats: given such a `type`, void or integer data of its width holds its codes.
/// Throws InputError, also if the file holds a type other than `type`.
Array parse_npy(std::string_view bytes, std::optional<Type> type = std::nullopt);

/// The bytes of a .npy file. Types that NumPy lacks are written as their unsigned codes.
std::string npy_bytes(const Array& array);

}  // namespace tilecheck::reference
