#include "runtime/blocks.h"

#include <algorithm>
#include <cstring>

#include "graph/even_split.h"
#include "graph/storage.h"

namespace tilecheck::engine {
namespace {

// Copies `count` steps of the first axis, and all of the others, between a stream and a block.
// Returns the end of the block.
std::byte* transfer(const BlockWork& work, int stream, std::span<const StreamAxis> axes,
                    int64_t count, std::byte* memory, std::byte* block, bool gather) {
  const int64_t stride = axes[0].strides[stream];
  if (axes.size() > 2) {
    for (int64_t i = 0; i < count; ++i) {
      block = transfer(work, stream, axes.subspan(1), axes[1].extent, memory + i * stride, block,
                       gather);
    }
    return block;
  }
  const int size = work.streams.sizes[stream];
  const int64_t rows = axes.size() == 2 ? count : 1;
  const int64_t columns = axes.size() == 2 ? axes[1].extent : count;
  const StridedGrid strided = {memory, stride, axes.back().strides[stream]};
  const StridedGrid dense = {block, columns * size, size};
  work.kernels.copy_grid[size](gather ? dense : strided, gather ? strided : dense, rows, columns);
  return block + rows * columns * size;
}

int64_t* list_indices(int stream, std::span<const StreamAxis> axes, int64_t count, int64_t index,
                      int64_t* block) {
  const int64_t stride = axes[0].strides[stream];
  if (axes.size() == 1) {
#pragma GCC unroll 4
    for (int64_t i = 0; i < count; ++i) block[i] = index + i * stride;
    return block + count;
  }
  for (int64_t i = 0; i < count; ++i) {
    block = list_indices(stream, axes.subspan(1), axes[1].extent, index + i * stride, block);
  }
  return block;
}

void prefetch(const std::byte* start, int64_t bytes) {
#pragma GCC unroll 4
  for (int64_t i = 0; i < bytes; i += kCacheLine) __builtin_prefetch(start + i);
}

// The streams that are stored without being loaded, and that one stage writes and none reads.
StreamSet final_outputs(const BlockWork& work) {
  StreamSet written = 0;
  StreamSet reused = work.streams.loaded;
  for (const Stage* stage : work.stages) {
    for (const uint8_t in : stage->in) reused |= written & only(in);
    reused |= written & only(stage->out);
    written |= only(stage->out);
  }
  return work.streams.stored & ~reused;
}

// Whether the pass is one kernel on dense streams, but for a broadcast operand that it can cycle
// through: a scalar, an inner vector or an element of an outer one.
bool has_cycling_operand(const BlockWork& work, const BlockShape& shape) {
  if (work.stages.size() != 1 || !work.stages[0]->allows_period) return false;
  const auto [x, y, z] = work.stages[0]->in;
  return x != y && (shape.repeating & only(y)) != 0 && shape.unit <= shape.steps &&
         shape.dense == only(work.streams.count) - 1 - only(y);
}

class Blocks {
 public:
  Blocks(const BlockWork& work, const BlockShape& shape, std::span<const StreamAxis> axes,
         const Bases& bases)
      : work_(work),
        streams_(work.streams),
        shape_(shape),
        bases_(bases),
        outer_(axes.first(shape.axis)),
        inner_(axes.subspan(shape.axis)),
        streaming_(streams_.far ? shape.dense & final_outputs(work) : 0),
        cycles_(has_cycling_operand(work, shape)),
        slots_(work.scratch.blocks) {
    slots_[kResultSlot] = work.partial_result;
  }

  void run(size_t axis, const Offsets& start) {
    if (axis == outer_.size()) return run_line(start);
    Offsets at = start;
    for (int64_t i = 0; i < outer_[axis].extent; ++i, advance(at, outer_[axis], 1)) {
      if (streams_.far && axis + 1 == outer_.size()) prefetch_line(at, outer_[axis]);
      run(axis + 1, at);
    }
  }

 private:
  std::byte* scratch(int stream) const {
    return static_cast<std::byte*>(work_.scratch.blocks[stream]);
  }
  std::byte* memory(int stream, const Offsets& at, int64_t step) const {
    return bases_[stream] + at[stream] + step * inner_[0].strides[stream];
  }

  // The processor cannot foresee a jump to another line.
  void prefetch_line(const Offsets& at, const StreamAxis& lines) const {
    for_each_stream(shape_.dense & streams_.loaded, [&](int s) {
      prefetch(memory(s, at, 0) + kLinesAhead * lines.strides[s],
               std::min<int64_t>(inner_[0].extent * inner_[0].strides[s], kPrefetchedLineBytes));
    });
  }

  // A short first block lets the others write whole cache lines. Only a long line repays it.
  int64_t steps_to_cache_line(const Offsets& at) const {
    const StreamSet written = streaming_ != 0 ? streaming_ : shape_.dense & streams_.stored;
    if (written == 0 || (streaming_ == 0 && inner_[0].extent < kBlocksInALongLine * shape_.steps))
      return 0;
    const int s = std::countr_zero(written);
    for (int64_t step = 0; step < std::min<int64_t>({kCacheLine, shape_.steps, inner_[0].extent});
         ++step) {
      if (std::bit_cast<uintptr_t>(memory(s, at, step)) % kCacheLine == 0) return step;
    }
    return 0;
  }

  void run_line(const Offsets& at) {
    const int64_t extent = inner_[0].extent;
    int64_t done = steps_to_cache_line(at);
    if (done != 0) run_block(at, 0, done);
    if (cycles_) done = run_cycling(at, done);
    const bool needs_no_scratch =
        shape_.dense == only(streams_.count) - 1 && work_.stages.size() == 1 && shape_.row == 1;
    const bool can_be_steady =
        ((streams_.loaded | streams_.stored) & ~shape_.dense & ~shape_.repeating) == 0 &&
        streams_.indices == 0;
    while (done < extent) {
      int64_t count = needs_no_scratch ? extent - done : std::min(shape_.steps, extent - done);
      if (count > shape_.unit) count &= -shape_.unit;
      run_block(at, done, count);
      done += count;
      if (can_be_steady && count >= shape_.unit) done = run_steadily(at, done, count);
    }
  }

  void run_block(const Offsets& at, int64_t first, int64_t count) {
    const int64_t n = count * shape_.row;
    // Kernels overrun a block that is not whole granules, which only scratch has room for.
    const StreamSet in_place = (n & (work_.kernels.granule - 1)) == 0 ? shape_.dense : 0;
    const auto copy = [&](int s, bool gather) {
      if ((shape_.dense & only(s)) == 0) {
        transfer(work_, s, inner_, count, memory(s, at, first), scratch(s), gather);
      } else if (gather) {
        std::memcpy(scratch(s), memory(s, at, first), n * streams_.sizes[s]);
      } else {
        std::memcpy(memory(s, at, first), scratch(s), n * streams_.sizes[s]);
      }
    };
    for_each_stream(shape_.dense, [&](int s) {
      slots_[s] = (in_place & only(s)) != 0 ? memory(s, at, first) : scratch(s);
    });
    for_each_stream(streams_.loaded & ~in_place, [&](int s) {
      (shape_.repeating & only(s)) != 0 ? gather_repeating(s, at, count) : copy(s, true);
    });
    for_each_stream(streams_.indices, [&](int s) {
      list_indices(s, inner_, count, at[s] + first * inner_[0].strides[s],
                   static_cast<int64_t*>(slots_[s]));
    });
    run_stages(n, streaming_ & in_place);
    for_each_stream(streams_.stored & ~in_place, [&](int s) { copy(s, false); });
  }

  // Runs as many whole periods as fit, in one call.
  int64_t run_cycling(const Offsets& at, int64_t done) {
    const int64_t count = (inner_[0].extent - done) & -shape_.unit;
    if (count == 0) return done;
    gather_repeating(work_.stages[0]->in[1], at, shape_.unit);
    for_each_stream(shape_.dense, [&](int s) { slots_[s] = memory(s, at, done); });
    run_stages(count * shape_.row, streaming_, static_cast<uint32_t>(shape_.unit * shape_.row));
    return done + count;
  }

  void gather_repeating(int s, const Offsets& at, int64_t count) {
    if ((held_ & only(s)) != 0 && held_count_[s] >= count && held_at_[s] == at[s]) return;
    held_ |= only(s);
    held_count_[s] = count;
    held_at_[s] = at[s];
    transfer(work_, s, inner_, count, memory(s, at, 0), scratch(s), true);
  }

  // Runs blocks like the last one for as long as they fit. They need only new addresses.
  int64_t run_steadily(const Offsets& at, int64_t done, int64_t count) {
    for (; done + count <= inner_[0].extent; done += count) {
      for_each_stream(shape_.dense, [&](int s) { slots_[s] = memory(s, at, done); });
      run_stages(count * shape_.row, streaming_);
    }
    return done;
  }

  void run_stages(int64_t n, StreamSet streaming, uint32_t y_period = 0) const {
    for (const Stage* stage : work_.stages) {
      const bool past_cache = (streaming & only(stage->out)) != 0 &&
                              std::bit_cast<uintptr_t>(slots_[stage->out]) % kCacheLine == 0;

      stage->run(slots_, n, {nullptr, streams_.far, past_cache, work_.stages.size() > 1, y_period});
    }
  }

  // A short line ends before memory answers, so the prefetch is for one that comes a little later.
  static constexpr int64_t kLinesAhead = 3;
  // After this much of a line, the processor's own prefetching has caught up.
  static constexpr int64_t kPrefetchedLineBytes = 2048;
  // Among this many blocks, the cost of one more is small.
  static constexpr int64_t kBlocksInALongLine = 16;

  const BlockWork& work_;
  const Streams& streams_;
  const BlockShape& shape_;
  const Bases& bases_;
  std::span<const StreamAxis> outer_;
  std::span<const StreamAxis> inner_;
  StreamSet streaming_;
  bool cycles_;
  Slots slots_;
  // The repeating streams that scratch holds, and what of them.
  StreamSet held_ = 0;
  Offsets held_at_;
  Offsets held_count_;
};

}  // namespace

BlockShape::BlockShape(std::span<const StreamAxis> axes, const Streams& streams,
                       const Setting& setting)
    : axis(axes.size() - 1) {
  const Thresholds& thresholds = setting.thresholds;
  // Short blocks let reading, arithmetic and writing overlap.
  const int64_t block = divide_up(thresholds.block_elements, streams.far ? 2 : 1);
  const auto dense_from = [&](size_t first) {
    StreamSet found = 0;
    for_each_stream(streams.loaded | streams.stored, [&](int s) {
      int64_t stride = streams.sizes[s];
      size_t i = axes.size();
      for (; i > first && axes[i - 1].strides[s] == stride; --i) stride *= axes[i - 1].extent;
      if (i == first) found |= only(s);
    });
    return found;
  };
  for (; axis > 0; row *= axes[axis--].extent) {
    const int64_t longer = row * axes[axis].extent;
    if (longer > block) break;
    // Longer rows are packed only if no stream must be gathered on that account.
    if (longer >= thresholds.short_row_elements &&
        (streams.far || dense_from(axis - 1) != dense_from(axis)))
      break;
  }
  steps = block / row;
  unit = std::max<int64_t>(setting.kernels.granule >> std::countr_zero<uint64_t>(row), 1);
  dense = dense_from(axis);
  for_each_stream(streams.loaded & ~streams.stored, [&](int s) {
    if (axes[axis].strides[s] == 0) repeating |= only(s);
  });
}

void run_blocks(const BlockWork& work, const BlockShape& shape, std::span<const StreamAxis> axes,
                const Bases& bases, const Offsets& start) {
  Blocks(work, shape, axes, bases).run(0, start);
}

}  // namespace tilecheck::engine
