#include "tilecheck/engine/executable.h"

#include <fmt/format.h>

#include <algorithm>

#include "compile/lowering.h"
#include "compile/profiler.h"
#include "float_mode.h"
#include "runtime/fork_join.h"

namespace tilecheck::engine {
namespace {

void require_option(std::string_view name, int64_t value, int64_t least, int64_t most) {
  if (value >= least && value <= most) return;
  refuse("compile.option", "compile", name, fmt::format("{} to {}", least, most), describe(value));
}

Setting setting_for(const Target& target, const CompileOptions& options) {
  // Each thread gets scratch, so a count far above any host's is taken for a mistake.
  constexpr int kMostThreads = 1 << 12;
  require_option("threads", options.threads, 0, kMostThreads);
  for (const auto& [name, member, most] : kThresholdFields) {
    require_option(name, options.thresholds.*member, 1, most);
  }
  return {kernels_for(options.instruction_set), target,
          options.threads == 0 ? hardware_threads() : options.threads, options.thresholds};
}

void require_fit(const Graph& graph) {
  const auto limit = graph.target().bytes_per_tile;
  if (!limit) return;
  const std::vector<int64_t> bytes = bytes_per_tile(graph.variables(), graph.target());
  const auto fullest = std::ranges::max_element(bytes);
  if (*fullest <= *limit) return;
  const auto tile = static_cast<int>(fullest - bytes.begin());
  throw TileMemoryError({"tile.memory", "compile", fmt::format("tile {}", tile),
                         fmt::format("at most {} bytes", *limit), describe(*fullest)},
                        tile);
}

}  // namespace

struct Executable::Compiled {
  RunState state;
  std::vector<std::shared_ptr<Variable>> variables;
  Lowered lowered;
};

Executable::Executable(const Graph& graph, const Program& program, const CompileOptions& options)
    : compiled_(new Compiled{{setting_for(graph.target(), options)}, graph.variables(), {}}) {
  require_fit(graph);
  compiled_->lowered = lower(graph, program, options.fuse, compiled_->state);
  compiled_->state.allocate_scratch();
}

Executable::Executable(Executable&&) noexcept = default;
Executable& Executable::operator=(Executable&&) noexcept = default;
Executable::~Executable() = default;

void Executable::run() {
  const FloatMode mode;
  run_all(compiled_->lowered.nodes, compiled_->state);
}

Profile Executable::profile() const {
  const Target& target = compiled_->state.setting.target;
  Profile profile = {.bytes_per_tile = bytes_per_tile(compiled_->variables, target)};
  for (const LoweredSet& set : compiled_->lowered.sets) {
    profile.compute_sets.push_back(profile_of(set, target));
  }
  return profile;
}

const std::string& Executable::instruction_set() const {
  return compiled_->state.setting.kernels.name;
}

}  // namespace tilecheck::engine
