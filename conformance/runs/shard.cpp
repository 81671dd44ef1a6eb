#include "conformance/runs/shard.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <optional>
#include <set>

#include "reference/errors.h"

namespace tilecheck::conformance {

using namespace reference;

namespace {

constexpr int64_t kMostShards = 1 << 20;

/// Gives -1 for anything else. It takes at most 32 bits, so that sums cannot overflow.
int64_t whole_number(std::string_view text) {
  uint32_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc() && end == text.data() + text.size() ? int64_t{value} : -1;
}

/// The text before the first separator, and the text after it if there is one.
std::pair<std::string_view, std::optional<std::string_view>> split_at(std::string_view text,
                                                                      char separator) {
  const size_t at = text.find(separator);
  if (at == std::string_view::npos) return {text, std::nullopt};
  return {text.substr(0, at), text.substr(at + 1)};
}

Shard checked(Shard shard, std::string_view text) {
  if (shard.index < 0 || shard.index >= shard.count || shard.count > kMostShards) {
    throw InputError("--shard", fmt::format("I/N with 0 <= I < N <= {}, or auto", kMostShards),
                     quoted_excerpt(text));
  }
  return shard;
}

Shard checked(Shard shard) {
  return checked(shard, fmt::format("{}/{}", shard.index, shard.count));
}

std::optional<int64_t> launcher_variable(const char* name) {
  const char* text = std::getenv(name);
  if (text == nullptr || *text == '\0') return std::nullopt;
  const int64_t value = whole_number(text);
  if (value < 0) throw InputError(name, "a whole number", quoted_excerpt(text));
  return value;
}

/// The tasks of an array, written as for `sbatch --array`. A lone N stands for 0 to N - 1.
std::set<int64_t> tasks_in(std::string_view text) {
  const auto refuse = [&] {
    return InputError("--shard", "after auto/ a count, or tasks such as 1-16, 0-30:2 or 1,3,8",
                      quoted_excerpt(text));
  };
  std::set<int64_t> tasks;
  const auto add = [&](int64_t first, int64_t last, int64_t step) {
    if (first < 0 || last < first || step < 1 ||
        std::ssize(tasks) + (last - first) / step >= kMostShards)
      throw refuse();
    for (int64_t task = first; task <= last; task += step) tasks.insert(task);
  };
  if (const int64_t count = whole_number(text); count >= 0) {
    add(0, count - 1, 1);
    return tasks;
  }
  // What follows a percent sign only limits how many run at once.
  for (std::optional rest = split_at(text, '%').first; rest;) {
    const auto [item, others] = split_at(*rest, ',');
    const auto [range, step] = split_at(item, ':');
    const auto [first, last] = split_at(range, '-');
    add(whole_number(first), whole_number(last.value_or(first)), whole_number(step.value_or("1")));
    rest = others;
  }
  return tasks;
}

Shard place_among(int64_t task, std::string_view whole_run) {
  const std::set<int64_t> tasks = tasks_in(whole_run);
  const auto found = tasks.find(task);
  if (found == tasks.end()) {
    throw InputError(
        fmt::format("--shard auto/{}", whole_run),
        fmt::format("one of its tasks, which run from {} to {}", *tasks.begin(), *tasks.rbegin()),
        fmt::format("array task {}", task));
  }
  return {std::distance(tasks.begin(), found), std::ssize(tasks)};
}

/// Slurm describes only the array that was submitted, which for a retry is a part of the run. So
/// an array is taken for the whole run only if it looks like one: several tasks, evenly spaced
/// from the start.
Shard place_in_submitted_array(int64_t task) {
  const int64_t count = launcher_variable("SLURM_ARRAY_TASK_COUNT").value_or(1);
  const int64_t first = launcher_variable("SLURM_ARRAY_TASK_MIN").value_or(0);
  const int64_t step = std::max<int64_t>(launcher_variable("SLURM_ARRAY_TASK_STEP").value_or(1), 1);
  const std::optional<int64_t> last = launcher_variable("SLURM_ARRAY_TASK_MAX");
  const bool evenly_spaced =
      (task - first) % step == 0 && (!last || (*last - first) / step == count - 1);
  if (count < 2 || first > step || !evenly_spaced) {
    throw InputError("--shard auto", "the whole run's array, as in --shard auto/0-15 or auto/1,3,8",
                     fmt::format("task {} of an array that may be a retry of some tasks", task));
  }
  return checked({(task - first) / step, count});
}

struct Rank {
  int64_t index = 0;
  std::optional<int64_t> count;
};

/// MPI comes first, because its launchers start their helpers with `srun`. PMIx has no variable
/// for the count.
std::optional<Rank> launched_rank(bool in_array) {
  for (const auto& [index, count] : {std::pair{"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
                                     {"PMI_RANK", "PMI_SIZE"},
                                     {"PMIX_RANK", "SLURM_STEP_NUM_TASKS"}}) {
    if (const auto rank = launcher_variable(index)) return Rank{*rank, launcher_variable(count)};
  }
  const std::optional<int64_t> rank = launcher_variable("SLURM_PROCID");
  if (!rank) return std::nullopt;
  if (const auto count = launcher_variable("SLURM_STEP_NUM_TASKS")) return Rank{*rank, count};
  // A batch script has a rank and its job's task count, though only `srun` would start the others.
  if (in_array) return std::nullopt;
  return Rank{*rank, launcher_variable("SLURM_NTASKS")};
}

Shard place_of(const Rank& rank) {
  if (!rank.count) {
    throw InputError("--shard auto", "the number of ranks, as in auto/N outside an array, or I/N",
                     "a launcher that does not give it");
  }
  return checked({rank.index, *rank.count});
}

Shard from_environment(std::optional<std::string_view> whole_run) {
  const std::optional<int64_t> task = launcher_variable("SLURM_ARRAY_TASK_ID");
  const std::optional<Rank> rank = launched_rank(task.has_value());
  if (task) {
    const Shard outer =
        whole_run ? place_among(*task, *whole_run) : place_in_submitted_array(*task);
    const Shard inner = rank ? place_of(*rank) : Shard{};
    return checked({outer.index * inner.count + inner.index, outer.count * inner.count});
  }
  if (!rank)
    throw InputError("--shard auto", "to be run by MPI or Slurm", "the variables of neither");
  return place_of(whole_run ? Rank{rank->index, std::ssize(tasks_in(*whole_run))} : *rank);
}

}  // namespace

Shard parse_shard(std::string_view text) {
  if (text.empty()) return {};
  const auto [index, count] = split_at(text, '/');
  if (index == "auto") return from_environment(count);
  return checked({whole_number(index), whole_number(count.value_or(""))}, text);
}

}  // namespace tilecheck::conformance
