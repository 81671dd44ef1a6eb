#include "runtime/node.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "graph/storage.h"
#include "graph/view.h"
#include "runtime/fork_join.h"

namespace tilecheck::engine {
namespace {

template <class Function>
std::unique_ptr<Node> node_of(Function function) {
  struct FunctionNode final : Node {
    explicit FunctionNode(Function moved) : call(std::move(moved)) {}
    void run(RunState& state) override { call(state); }
    Function call;
  };
  return std::make_unique<FunctionNode>(std::move(function));
}

int64_t read_integer(const std::byte* address, Type type) {
  int64_t value = 0;
  std::memcpy(&value, address, size_of(type));
  return value > highest_of(type) ? value + 2 * static_cast<int64_t>(lowest_of(type)) : value;
}

int64_t count_turns(int64_t initial, int64_t limit, int64_t step) {
  const int64_t distance = limit - initial;
  if (distance == 0) return 0;
  if (step == 0 || distance % step != 0 || distance / step < 0) {
    refuse_run("loop.step", "counted_loop", "step",
               fmt::format("one that leads from {} to {}", initial, limit), describe(step));
  }
  return distance / step;
}

}  // namespace

void RunState::reserve(int shares, int streams, int64_t block_elements, int64_t square_bytes) {
  scratch.resize(std::max<size_t>(scratch.size(), shares));
  reserved_streams = std::max(reserved_streams, streams);
  // An odd number of extra lines keeps the blocks from sharing their low address bits.
  constexpr int64_t kStaggerBytes = int64_t{5} * kCacheLine;
  constexpr int64_t kWidestElement = sizeof(double);
  reserved_block_bytes = std::max(
      reserved_block_bytes, round_up(block_elements, kMaxGranule) * kWidestElement + kStaggerBytes);
  reserved_square_bytes = std::max(reserved_square_bytes, square_bytes);
}

void RunState::allocate_scratch() {
  const int64_t all_blocks = (reserved_streams + kRegisters) * reserved_block_bytes;
  storage = allocate(scratch.size() * (all_blocks + reserved_square_bytes));
  std::byte* next = storage.get();
  const auto take = [&](int64_t bytes) { return std::exchange(next, next + bytes); };
  for (Scratch& share : scratch) {
    for (int s = 0; s < reserved_streams; ++s) share.blocks[s] = take(reserved_block_bytes);
    for (int r = 0; r < kRegisters; ++r)
      share.blocks[kFirstRegister + r] = take(reserved_block_bytes);
    share.squares = take(reserved_square_bytes);
  }
}

std::unique_ptr<Node> make_repeat(uint64_t times, Nodes body) {
  return node_of([times, body = std::move(body)](RunState& state) {
    for (uint64_t turn = 0; turn < times && !body.empty(); ++turn) run_all(body, state);
  });
}

std::unique_ptr<Node> make_counted_loop(const CountedLoop& loop, Nodes body) {
  const Tensor* limit_tensor = std::get_if<Tensor>(&loop.limit);
  const std::byte* limit_address = limit_tensor ? address_map_of(*limit_tensor).data() : nullptr;
  return node_of([loop, limit_address, counter = address_map_of(loop.counter).data(),
                  body = std::move(body)](RunState& state) {
    const Type type = loop.counter.type();
    const int64_t limit =
        limit_address ? read_integer(limit_address, type) : std::get<int64_t>(loop.limit);
    const int64_t turns = count_turns(loop.initial, limit, loop.step);
    for (int64_t turn = 0; turn < turns && !body.empty(); ++turn) {
      const int64_t value = loop.initial + turn * loop.step;
      std::memcpy(counter, &value, size_of(type));
      run_all(body, state);
    }
    std::memcpy(counter, &limit, size_of(type));
  });
}

std::unique_ptr<Node> make_tasks(std::vector<Task> tasks, int threads, bool is_execution) {
  std::vector<int> tiles;
  tiles.reserve(tasks.size());
  for (const Task& task : tasks) tiles.push_back(task.tile);
  std::ranges::sort(tiles);
  tiles.erase(std::unique(tiles.begin(), tiles.end()), tiles.end());

  std::vector<std::vector<Task>> shares(std::min<size_t>(threads, tiles.size()));
  for (Task& task : tasks) {
    const size_t rank = std::ranges::lower_bound(tiles, task.tile) - tiles.begin();
    shares[rank * shares.size() / tiles.size()].push_back(std::move(task));
  }
  return node_of([shares = std::move(shares), is_execution](RunState& state) {
    fork_join(static_cast<int>(shares.size()), [&](int share) {
      for (const Task& task : shares[share]) task.run();
    });
    if (is_execution) ++state.executions;
  });
}

std::unique_ptr<Node> make_gather(const Tensor& from, const Tensor& to) {
  const bool gathers = address_map_of(to).is_dense();
  std::vector<StridedRun> runs;
  for_each_run(address_map_of(gathers ? from : to),
               [&](int64_t, const StridedRun& run) { runs.push_back(run); });
  return node_of([from, to, gathers, start = address_map_of(gathers ? to : from).data(),
                  runs = std::move(runs)](RunState& state) {
    const int size = size_of(from.type());
    StridedGrid dense = {start, 0, size};
    for (const StridedRun& run : runs) {
      const StridedGrid strided = {run.variable->address(run.offset), 0, run.stride * size};
      state.setting.kernels.copy_grid[size](gathers ? dense : strided, gathers ? strided : dense, 1,
                                            run.count);
      dense.data += run.count * size;
    }
  });
}

}  // namespace tilecheck::engine
