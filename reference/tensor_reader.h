#pragma once

#include <filesystem>

#include "reference/case.h"
#include "reference/json.h"

namespace tilecheck::reference {

/// Reads a member of `tensors`. Its .npy file, if any, is looked for from `folder`. Its size is
/// taken from `bytes_left` before it is allocated.
Tensor read_tensor(const std::string& name, const Field& field, const std::filesystem::path& folder,
                   int64_t& bytes_left);

/// Reads a member of `expect`, whose type, scale and shape default to the tensor's.
Array read_expected(const Array& tensor, const Field& field, const std::filesystem::path& folder);

}  // namespace tilecheck::reference
