#include "runtime/blocks.h"

#include <algorithm>

#include "graph/storage.h"

namespace tilecheck::engine {
namespace {

// Copies `count` steps of the first axis, and all of the others, between a stream and a block.
// Returns the end of the block.
std::byte* transfer(const Work& work, int stream, std::span<const Axis> axes, int64_t count,
                    std::byte* memory, std::byte* block, bool gather) {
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
  const Grid strided = {memory, stride, axes.back().strides[stream]};
  const Grid dense = {block, columns * size, size};
  work.setting.kernels.copy_grid[size](gather ? dense : strided, gather ? strided : dense, rows,
                                       columns);
  return block + rows * columns * size;
}

int64_t* list_indices(int stream, std::span<const Axis> axes, int64_t count, int64_t index,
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

// A block is some steps of one axis, with all of the axes inside that one.
class Blocks {
 public:
  Blocks(const Work& work, std::span<const Axis> axes,
         const std::array<std::byte*, kMaxStreams>& bases)
      : work_(work), streams_(work.streams), bases_(bases) {
    const Thresholds& thresholds = work.setting.thresholds;
    size_t first = axes.size() - 1;
    for (; first > 0; row_ *= axes[first--].extent) {
      const int64_t longer = row_ * axes[first].extent;
      if (longer >= thresholds.short_row_elements || longer > thresholds.block_elements) break;
    }
    outer_ = axes.first(first);
    inner_ = axes.subspan(first);

    for_each_stream(streams_.loaded | streams_.stored, [&](int s) {
      if (is_dense(s)) dense_ |= only(s);
      if (inner_[0].strides[s] == 0) repeating_ |= only(s) & ~streams_.stored;
    });
    granule_ = work.setting.kernels.granule;
    unit_ = std::max<int64_t>(granule_ >> std::countr_zero<uint64_t>(row_), 1);
    const bool needs_no_scratch = dense_ == only(streams_.count) - 1 && streams_.streaming == 0 &&
                                  work.stages.size() == 1 && row_ == 1;
    steps_ = needs_no_scratch ? inner_[0].extent
             : row_ == 1      ? thresholds.block_elements
                              : thresholds.block_elements / row_;

    slots_[kResultSlot] = work.partial_result;
    for (int r = 0; r < kRegisters; ++r) {
      slots_[kFirstRegister + r] = work.scratch.block(streams_.count + r);
    }
  }

  void run(size_t axis, Offsets at) {
    if (axis == outer_.size()) return run_line(at);
    for (int64_t i = 0; i < outer_[axis].extent; ++i, advance(at, outer_[axis], 1)) {
      run(axis + 1, at);
    }
  }

 private:
  bool is_dense(int stream) const {
    int64_t stride = streams_.sizes[stream];
    for (size_t i = inner_.size(); i-- > 0; stride *= inner_[i].extent) {
      if (inner_[i].strides[stream] != stride) return false;
    }
    return true;
  }

  void run_line(Offsets at) {
    int64_t left = inner_[0].extent;
    int64_t most = steps_;
    // A short first block lets the others stream whole cache lines.
    if (const StreamSet streaming = streams_.streaming & dense_; streaming != 0 && row_ == 1) {
      const int s = std::countr_zero(streaming);
      const auto gap =
          static_cast<int64_t>(-std::bit_cast<uintptr_t>(bases_[s] + at[s]) % kCacheLine);
      if (gap != 0) most = std::min(most, gap / streams_.sizes[s]);
    }
    while (left > 0) {
      int64_t count = std::min(most, left);
      if (count > unit_ && most == steps_) count &= -unit_;
      run_block(at, count);
      advance(at, inner_[0], count);
      left -= count;
      most = steps_;
    }
  }

  void run_block(const Offsets& at, int64_t count) {
    const int64_t n = count * row_;
    // Kernels overrun a block that is not whole granules, which only scratch has room for.
    const StreamSet in_place = (n & (granule_ - 1)) == 0 ? dense_ & ~streams_.streaming : 0;
    for (int s = 0; s < streams_.count; ++s) {
      slots_[s] = (in_place & only(s)) != 0 ? bases_[s] + at[s] : work_.scratch.block(s);
    }
    for_each_stream(streams_.loaded & ~in_place, [&](int s) {
      if ((repeating_ & only(s)) != 0) {
        if (held_count_[s] >= count && held_at_[s] == at[s]) return;
        held_count_[s] = count;
        held_at_[s] = at[s];
      }
      transfer(work_, s, inner_, count, bases_[s] + at[s], work_.scratch.block(s), true);
    });
    for_each_stream(streams_.indices, [&](int s) {
      list_indices(s, inner_, count, at[s], static_cast<int64_t*>(slots_[s]));
    });

    for (const Stage* stage : work_.stages) stage->run(slots_, n);

    for_each_stream(streams_.stored & ~in_place, [&](int s) {
      if ((streams_.streaming & dense_ & only(s)) != 0) {
        work_.setting.kernels.stream(bases_[s] + at[s], work_.scratch.block(s),
                                     n * streams_.sizes[s]);
      } else {
        transfer(work_, s, inner_, count, bases_[s] + at[s], work_.scratch.block(s), false);
      }
    });
  }

  const Work& work_;
  const Streams& streams_;
  const std::array<std::byte*, kMaxStreams>& bases_;
  std::span<const Axis> outer_;
  std::span<const Axis> inner_;
  int64_t row_ = 1;  // The elements of one step.
  int64_t steps_;    // In a block, at most.
  int64_t granule_;
  int64_t unit_;  // The fewest steps that make whole granules.
  StreamSet dense_ = 0;
  // Streams that are the same at each step, so that scratch may hold them already.
  StreamSet repeating_ = 0;
  Offsets held_at_ = {};
  Offsets held_count_ = {};
  Slots slots_ = {};
};

}  // namespace

void run_blocks(const Work& work, std::span<const Axis> axes,
                const std::array<std::byte*, kMaxStreams>& bases, const Offsets& start) {
  Blocks(work, axes, bases).run(0, start);
}

}  // namespace tilecheck::engine
