#pragma once

#include <filesystem>

#include "reference/files/json.h"
#include "reference/programs/case.h"

namespace tilecheck::reference {

/// Reads a case's `tensors`, once it is known that they are within the limit on memory. Their .npy
/// files are looked for from `folder`.
std::vector<Tensor> read_tensors(const Field& field, const std::filesystem::path& folder);

/// Reads a member of `expect`, whose type, scale and shape default to the tensor's.
Array read_expected(const Array& tensor, const Field& field, const std::filesystem::path& folder);

}  // namespace tilecheck::reference
