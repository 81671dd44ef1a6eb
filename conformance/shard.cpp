#include "conformance/shard.h"

#include <charconv>
#include <cstdlib>

#include "reference/errors.h"

namespace tilecheck::conformance {
namespace {

constexpr int64_t kMostShards = 1 << 20;

int64_t whole_number(std::string_view text) {
  int64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc() && end == text.data() + text.size() ? value : -1;
}

Shard checked(Shard shard, const std::string& text) {
  if (shard.index < 0 || shard.index >= shard.count || shard.count > kMostShards) {
    throw InputError("--shard", "I/N with 0 <= I < N <= 1048576, or auto", quoted_excerpt(text));
  }
  return shard;
}

// mpirun comes first because it may run inside a Slurm job, and an array before its own tasks.
Shard from_environment() {
  struct Launcher {
    const char* index;
    const char* count;
    const char* first;
  };
  for (const Launcher& launcher :
       {Launcher{"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", ""},
        Launcher{"SLURM_ARRAY_TASK_ID", "SLURM_ARRAY_TASK_COUNT", "SLURM_ARRAY_TASK_MIN"},
        Launcher{"SLURM_PROCID", "SLURM_NTASKS", ""}}) {
    const char* index = std::getenv(launcher.index);
    const char* count = std::getenv(launcher.count);
    const char* first = std::getenv(launcher.first);
    if (index == nullptr || count == nullptr) continue;
    return checked(
        {whole_number(index) - (first != nullptr ? whole_number(first) : 0), whole_number(count)},
        std::string(index) + "/" + count);
  }
  throw InputError("--shard auto", "to be run by Open MPI or Slurm", "the variables of neither");
}

}  // namespace

Shard parse_shard(std::string_view text) {
  if (text.empty()) return {};
  if (text == "auto") return from_environment();
  const size_t slash = std::min(text.find('/'), text.size() - 1);
  return checked({whole_number(text.substr(0, slash)),
                  text[slash] == '/' ? whole_number(text.substr(slash + 1)) : 0},
                 std::string(text));
}

}  // namespace tilecheck::conformance
