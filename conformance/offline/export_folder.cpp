#include "conformance/offline/export_folder.h"

#include <fmt/format.h>

#include "conformance/system/output.h"
#include "properties/laws/observation.h"
#include "reference/files/files.h"
#include "reference/files/npy.h"
#include "reference/programs/interpreter.h"
#include "reference/signatures/op.h"

namespace tilecheck::conformance {

using namespace reference;

namespace {

namespace fs = std::filesystem;
using namespace properties;

constexpr size_t kMostCalls = 999'999;

ManifestEntry write_call(const Call& call, const fs::path& folder, const fs::path& name) {
  if (call.behaviour.stochastic) {
    throw InputError("rounding", "nearest_even, as an export has no random bits", "stochastic");
  }
  prepare_folder(folder / name);
  const Case plain = plain_case(call);
  ManifestEntry entry{.settings = plain.program.front()};
  for (const auto& [result, encoding, placement] : call.results) {
    const std::string file =
        call.results.size() == 1 ? "result.npy" : fmt::format("result-{}.npy", result);
    entry.results.push_back({name / file, encoding, placement.shape});
  }
  for (const Tensor& tensor : plain.tensors) {
    entry.settings.arguments.erase(tensor.name);
    if (!call.inputs.contains(tensor.name)) continue;
    const Array& array = tensor.array;
    const ArrayFile file{name / (tensor.name + ".npy"), array.encoding, array.shape,
                         digest_of(array)};
    write_file(folder / file.path, npy_bytes(array));
    entry.inputs[tensor.name] = file;
  }
  return entry;
}

/// Throws InputError, which does not name the file.
Array parse_array(std::string_view bytes, const ArrayFile& file) {
  Array array = parse_npy(bytes, file.encoding.type);
  array.encoding = file.encoding;
  if (array.shape != file.shape) {
    throw InputError("shape", shape_text(file.shape), shape_text(array.shape));
  }
  return array;
}

Array load_input(const fs::path& folder, const ArrayFile& file) {
  const fs::path path = folder / file.path;
  const std::string bytes = read_file(path);
  try {
    Array array = parse_array(bytes, file);
    if (!file.digest.empty() && digest_of(array) != file.digest) {
      throw InputError("elements", "those that were exported", "others");
    }
    return array;
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", path.string(), error.what()));
  }
}

Case load_call(const fs::path& folder, const ManifestEntry& entry) {
  Case single{.program = {entry.settings}};
  const auto add = [&](const std::string& name, Array array) {
    single.program.front().arguments[name] = View{single.tensors.size()};
    single.tensors.push_back({name, std::move(array)});
  };
  for (const auto& [name, file] : entry.inputs) add(name, load_input(folder, file));
  const std::string place = (folder / entry.results.front().path).string();
  for (size_t i = 0; i < entry.results.size(); ++i) {
    const std::string name(definition_of(entry.settings.op).results[i]);
    const ArrayFile& result = entry.results[i];
    const auto updated = entry.inputs.find(name);
    if (updated == entry.inputs.end()) {
      add(name, Array::zeros(result.encoding, result.shape));
    } else if (updated->second.encoding != result.encoding ||
               updated->second.shape != result.shape) {
      throw InputError(place, fmt::format("the type and shape of {} in the manifest", name),
                       "others");
    }
  }
  try {
    validate(single.program.front(), single.tensors);
  } catch (const Refusal& refusal) {
    throw InputError(fmt::format("{}: the manifest's call is refused: {}", place, refusal.what()));
  }
  return single;
}

Outcome load_outcome(const fs::path& folder, const ManifestEntry& entry, const Case& single) {
  std::vector<Array> results;
  for (const ArrayFile& file : entry.results) {
    const fs::path path = folder / file.path;
    if (!fs::exists(path))
      return {.status = Outcome::Status::unsupported, .message = "has no result"};
    const std::string bytes = read_file(path);
    try {
      results.push_back(parse_array(bytes, file));
    } catch (const InputError& error) {
      return {.status = Outcome::Status::malformed,
              .message = fmt::format("writes a result of the wrong shape, type or format\n{}: {}",
                                     path.string(), error.what())};
    }
  }
  return outcome_with(single, std::move(results));
}

}  // namespace

ExportWriter::ExportWriter(fs::path folder) : folder_(std::move(folder)) {
  prepare_folder(folder_);
  if (!fs::is_empty(folder_)) throw InputError(folder_.string(), "a new or empty folder", "files");
}

void ExportWriter::add(const Case& program) {
  const Execution execution = execute(program, [&](const Call& call) {
    if (entries_.size() == kMostCalls) {
      throw InputError("export", fmt::format("at most {} calls", kMostCalls), "more");
    }
    Array result = exact_kernel(call);  // First, as it may refuse the call.
    if (call.asked == 0)
      entries_.push_back(write_call(call, folder_, fmt::format("{:06}", entries_.size() + 1)));
    return result;
  });
  if (execution.refusal && program.refused.empty()) {
    throw InputError(fmt::format("the program is refused: {}", execution.refusal->what()));
  }
}

size_t ExportWriter::finish() {
  write_file(folder_ / kManifestName, manifest_text(entries_));
  return entries_.size();
}

void read_answers(const fs::path& path, const AnswerSink& sink) {
  const fs::path manifest = fs::is_directory(path) ? path / kManifestName : path;
  const fs::path folder = manifest.parent_path();
  for (const ManifestEntry& entry : read_manifest(Field::load(manifest))) {
    Answer answer{load_call(folder, entry), {}, (folder / entry.results.front().path).string()};
    answer.outcome = load_outcome(folder, entry, answer.single);
    sink(answer);
  }
}

}  // namespace tilecheck::conformance
