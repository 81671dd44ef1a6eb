#include "properties/generators/machine.h"

#include <algorithm>

#include "reference/programs/stretch.h"

namespace tilecheck::properties {

using namespace reference;

namespace {

constexpr int64_t kVastElements = 1 << 21;
constexpr int64_t kMostTiles = 1472;
// Keeps the runs of a mapping few enough that a large case is spent on its elements.
constexpr int64_t kMostRuns = 600;

Mapping draw_mapping(Draw& draw, int64_t elements, int64_t tiles) {
  const auto run_length = [&] { return elements / kMostRuns + draw.log_uniform(100); };
  Mapping mapping{static_cast<Mapping::Kind>(draw.weighted({5, 1, 2, 2}))};
  if (mapping.kind == Mapping::Kind::ragged) {
    for (int64_t left = draw.between(1, 6); left > 0; --left)
      mapping.runs.push_back({run_length(), draw.between(0, tiles - 1)});
  } else if (mapping.kind != Mapping::Kind::linear) {
    mapping.tile = draw.between(0, tiles - 1);
    if (mapping.kind == Mapping::Kind::round_robin) mapping.grain = run_length();
  }
  return mapping;
}

}  // namespace

void draw_machine(Draw& draw, const Description& backend, Case& program) {
  Machine& machine = program.machine;
  machine.tiles = draw.one_in(3) ? draw.log_uniform(kMostTiles)
                                 : draw.pick<int64_t>({1, 1, 2, 4, 1216, kMostTiles});
  machine.threads = draw.pick({1, 1, 1, 2, 2, 3, 4, 7});
  const bool misaligned = draw.one_in(2);
  for (Tensor& tensor : program.tensors) {
    tensor.mapping = draw_mapping(draw, tensor.full_size(), machine.tiles);
    if (misaligned && !draw.one_in(4))
      tensor.misalignment = draw.log_uniform(64 / tensor.array.width() - 1);
  }
  // Reading past the end is the commoner slip. A fence fixes the alignment, so some have none.
  if (!misaligned || draw.one_in(4)) machine.fence = static_cast<Fence>(draw.weighted({1, 4, 2}));
  // Last, so that the rest of a case is the same on every backend.
  if (!backend.instruction_sets.empty())
    machine.instruction_set = draw.pick(backend.instruction_sets);
  // The largest cases are about indices, and would spend most of a run in emulated vectors.
  const auto is_vast = [](const Tensor& tensor) { return tensor.full_size() >= kVastElements; };
  if (std::ranges::any_of(program.tensors, is_vast) && !draw.one_in(4))
    machine.instruction_set.clear();
  // Low thresholds are there for small cases, and would make a large one crawl.
  if (draw.one_in(3) || is_stretched(program)) return;
  for (const auto& [name, values] : backend.tunings) {
    if (!draw.one_in(3)) machine.tuning[name] = draw.pick(values);
  }
}

}  // namespace tilecheck::properties
