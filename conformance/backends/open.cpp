#include "conformance/backends/open.h"

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "conformance/backends/command_backend.h"
#include "conformance/backends/engine_backend.h"
#include "conformance/mutants/fault.h"
#include "conformance/system/resources.h"
#include "properties/reference_backend.h"
#include "reference/errors.h"

namespace tilecheck::conformance {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kCommandPrefix = "cmd:";
constexpr std::string_view kMutantPrefix = "mutant:";
constexpr auto kNames = std::to_array<std::string_view>(
    {"engine", "reference", "numpy", "torch", "jax", "onnxruntime"});

std::vector<std::string> python_host(const fs::path& file) {
  const fs::path watch = data_folder().parent_path().parent_path() / "lib/tilecheck/watch.so";
  const char* chosen = std::getenv("TILECHECK_PYTHON");
  return {chosen != nullptr && *chosen != '\0' ? chosen : "python3",
          "-B",
          "-u",
          data_folder() / "python/host.py",
          file,
          watch};
}

std::vector<std::string> command_for(const std::string& name) {
  if (name.starts_with(kCommandPrefix))
    return {"/bin/sh", "-c", name.substr(kCommandPrefix.size())};
  if (name.ends_with(".py")) return python_host(fs::absolute(name));
  if (name.ends_with(".so") ||
      fs::path(name).filename().string().find(".so.") != std::string::npos) {
    return {program_path().parent_path() / "tilecheck-host", fs::absolute(name)};
  }
  if (std::ranges::count(kNames, name) == 0) {
    throw reference::InputError(reference::unknown_name("backend", name, kNames).what() +
                                std::string("; or give FILE.py, FILE.so or 'cmd:COMMAND'"));
  }
  return python_host(data_folder() / "python/adapters" / (name + "_adapter.py"));
}

}  // namespace

properties::BackendFactory open_backend(const BackendOptions& options) {
  if (options.name == "engine") return make_engine_backend;
  if (options.name == "reference") {
    return [] { return std::make_unique<properties::ReferenceBackend>(); };
  }
  if (options.name.starts_with(kMutantPrefix)) {
    return [&fault = fault_named(options.name.substr(kMutantPrefix.size()))] {
      return make_mutant(make_engine_backend(), fault);
    };
  }
  const BackendCommand command{command_for(options.name), options.name, options.timeout};
  return [command] { return make_command_backend(command); };
}

}  // namespace tilecheck::conformance
