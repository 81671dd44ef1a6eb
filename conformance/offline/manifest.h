#pragma once

#include <filesystem>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "reference/files/json.h"
#include "reference/programs/case.h"

namespace tilecheck::conformance {

inline constexpr int kManifestFormat = 1;
inline constexpr std::string_view kManifestName = "manifest.json";

/// A .npy file of an export.
struct ArrayFile {
  std::filesystem::path path;  // From the manifest's folder, and never outside it.
  reference::Encoding encoding;
  reference::Shape shape;
  std::string digest;  // Of an input's elements.

  bool operator==(const ArrayFile&) const = default;
};

/// One op for someone else to run.
struct ManifestEntry {
  reference::Step settings;  // The op, with every argument that is not a tensor.
  std::map<std::string, ArrayFile> inputs;
  std::vector<ArrayFile> results;  // In the order of the op's.

  bool operator==(const ManifestEntry&) const = default;
};

/// Tells an input that has been changed by accident from the one that was exported.
std::string digest_of(const reference::Array& array);

std::string manifest_text(std::span<const ManifestEntry> entries);

/// Opens no file. Throws InputError.
std::vector<ManifestEntry> read_manifest(const reference::Field& document);

}  // namespace tilecheck::conformance
