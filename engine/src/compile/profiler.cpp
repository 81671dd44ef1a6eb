#include "compile/profiler.h"

#include <algorithm>
#include <cstdlib>
#include <limits>
#include <numeric>

#include "graph/view.h"

namespace tilecheck::engine {
namespace {

// The elements of a view that one tile holds.
struct Holding {
  void add(const StridedRun& run) {
    const int64_t last = run.offset + run.stride * (run.count - 1);
    one_variable = one_variable && (elements == 0 || variable == run.variable);
    variable = run.variable;
    lowest = std::min({lowest, run.offset, last});
    highest = std::max({highest, run.offset, last});
    elements += run.count;
  }
  bool is_contiguous() const { return one_variable && highest - lowest + 1 == elements; }

  int64_t elements = 0;
  int64_t lowest = std::numeric_limits<int64_t>::max();
  int64_t highest = 0;
  const Variable* variable = nullptr;
  bool one_variable = true;
};

std::vector<Holding> holdings_of(const AddressMap& address_map, const Target& target) {
  std::vector<Holding> holdings(target.tiles);
  Cursor cursor(address_map);
  for (int64_t at = 0, end = address_map.elements(); at < end;) {
    const auto [run, tile] = run_on_one_tile(cursor, at);
    holdings[tile].add(run);
    at += run.count;
  }
  return holdings;
}

// The elements of a streamed operand that must come to the owner's tiles from others. A tile
// fetches no more than the whole of a broadcast one.
int64_t streamed_from_afar(const AddressMap& owner, const AddressMap& operand,
                           const Target& target) {
  std::vector<int64_t> fetched(target.tiles);
  const AddressMap stretched = operand.broadcast(owner.shape);
  Cursor here(owner);
  Cursor there(stretched);
  for (int64_t at = 0, end = owner.elements(); at < end;) {
    const RunOnTile user = run_on_one_tile(here, at);
    const RunOnTile source = run_on_one_tile(there, at);
    const int64_t count = std::min(user.run.count, source.run.count);
    if (user.tile != source.tile) fetched[user.tile] += count;
    at += count;
  }
  int64_t sum = 0;
  for (const int64_t count : fetched) sum += std::min(count, operand.elements());
  return sum;
}

bool is_internal(const Operand& operand) {
  return operand.tensor.view().made_from[0]->position < 0;
}

// The operand whose mapping the work follows.
const Operand& owner_of(const Op& op) {
  const auto written = std::ranges::find_if(
      op.operands, [](const Operand& operand) { return operand.is_written() && !operand.whole; });
  return written != op.operands.end() ? *written : op.operands.front();
}

std::string vertex_name(const Op& op) {
  std::string types;
  for (const Operand& operand : op.operands) {
    if (!is_internal(operand))
      types.append(types.empty() ? "" : ",").append(name_of(operand.tensor.type()));
  }
  return op.name + "<" + types + ">";
}

// Counts the op's vertices, and returns the elements that each tile works on.
std::vector<int64_t> place_vertices(const Op& op, const Target& target, VertexProfile& profile) {
  std::vector<int64_t> work(target.tiles);
  if (op.tile) {
    profile.vertices_1d = 1;
    work[*op.tile] = 1;
    for (const Operand& operand : op.operands) {
      work[*op.tile] = std::max(work[*op.tile], operand.tensor.elements());
    }
    return work;
  }
  const Tensor& owner = owner_of(op).tensor;
  const auto holdings = holdings_of(address_map_of(owner), target);
  for (int tile = 0; tile < target.tiles; ++tile) {
    work[tile] = holdings[tile].elements;
    if (work[tile] > 0 && holdings[tile].is_contiguous()) {
      ++profile.vertices_1d;
    } else {
      profile.vertices_2d += split_among_workers(work[tile], size_of(owner.type()), target).size();
    }
  }
  return work;
}

int64_t exchanged_bytes(const Op& op, std::span<const int64_t> work, const Target& target) {
  int64_t bytes = 0;
  for (const Operand& operand : op.operands) {
    if (is_internal(operand) || (!op.tile && &operand == &owner_of(op))) continue;
    const AddressMap& address_map = address_map_of(operand.tensor);
    const int size = size_of(operand.tensor.type());
    if (!operand.whole) {
      bytes += size * streamed_from_afar(address_map_of(owner_of(op).tensor), address_map, target);
      continue;
    }
    const auto holdings = holdings_of(address_map, target);
    for (int tile = 0; tile < target.tiles; ++tile) {
      if (work[tile] > 0) bytes += size * (address_map.elements() - holdings[tile].elements);
    }
  }
  return bytes;
}

}  // namespace

std::vector<int64_t> bytes_per_tile(std::span<const std::shared_ptr<Variable>> variables,
                                    const Target& target) {
  std::vector<int64_t> bytes(target.tiles);
  for (const auto& variable : variables) {
    for (int64_t at = 0; at < variable->elements;) {
      const TileRun run = variable->tiles.run_at(at);
      bytes[run.tile] += (run.end - at) * variable->element_size;
      at = run.end;
    }
  }
  return bytes;
}

ComputeSetProfile profile_of(const LoweredSet& set, const Target& target) {
  ComputeSetProfile profile = {.name = set.name};
  std::vector<int64_t> work(target.tiles);
  const auto append_all = [](auto& to, const auto& more) {
    to.insert(to.end(), more.begin(), more.end());
  };
  for (const auto& [op, pass, copied_operands] : set.members) {
    VertexProfile& vertices =
        profile.vertices.emplace_back(VertexProfile{vertex_name(*op), 0, 0, pass});
    const std::vector<int64_t> own = place_vertices(*op, target, vertices);
    profile.exchanged_bytes += exchanged_bytes(*op, own, target);
    std::ranges::transform(work, own, work.begin(), std::plus());
    append_all(profile.inserted_casts, op->inserted_casts);
    append_all(profile.inserted_copies, copied_operands);
  }
  profile.tiles_used = target.tiles - static_cast<int>(std::ranges::count(work, 0));
  if (profile.tiles_used > 0) {
    profile.imbalance = static_cast<double>(std::ranges::max(work)) * target.tiles /
                        std::accumulate(work.begin(), work.end(), 0.0);
  }
  return profile;
}

}  // namespace tilecheck::engine
