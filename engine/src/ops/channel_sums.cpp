#include "ops/channel_sums.h"

#include <algorithm>
#include <cfenv>
#include <cmath>
#include <cstring>
#include <memory>

#include "graph/even_split.h"
#include "ops/exact_sum.h"
#include "runtime/fork_join.h"

namespace tilecheck::engine {
namespace {

// Each column costs as much to flush as dozens of rows do to add, so rows are kept narrow enough
// that there are many of them.
constexpr int64_t kMostColumnsInAChannel = 256;
constexpr int64_t kLeastRowsPerFlush = 64;

// One thread's part of the work. It adds rows of elements column by column in f64. That is nearly
// always exact, which the inexact flag confirms; if not, it adds those rows again one by one.
class Share {
 public:
  Share(const Setting& setting, const Channels& x, Interval outer, Interval channels)
      : kernels_(setting.kernels),
        x_(x),
        outer_(outer),
        channels_(channels),
        most_rows_(setting.thresholds.summed_rows),
        long_inner_(setting.thresholds.short_row_elements),
        widest_(setting.thresholds.block_elements),
        to_f32_(CastCodecs{.from = codec_for(x.type, Overflow::ieee)}),
        sums_(channels.end - channels.begin),
        columns_(widest_),
        codes_(round_up(widest_, kMaxGranule)),
        values_(codes_.size()) {
    rows_.reserve(most_rows_);
  }

  void run() {
    std::ranges::fill(sums_, ExactSum());
    x_.inner >= long_inner_ ? sum_along_channels() : sum_across_channels();
  }

  void add_to(ExactSum& sum, int64_t channel) const {
    if (channel >= channels_.begin && channel < channels_.end)
      sum.add(sums_[channel - channels_.begin]);
  }

 private:
  // All the columns belong to one channel.
  void sum_along_channels() {
    const int64_t width = std::min<int64_t>(widest_, kMostColumnsInAChannel);
    for (int64_t channel = channels_.begin; channel < channels_.end; ++channel) {
      const auto channel_of = [&](int64_t) { return channel; };
      for (int64_t outer = outer_.begin; outer < outer_.end; ++outer) {
        const int64_t start = (outer * x_.channels + channel) * x_.inner;
        for (int64_t at = 0; at < x_.inner; at += width) {
          add_row({start + at, start + std::min(at + width, x_.inner)}, channel_of);
        }
      }
      flush(channel_of);
    }
  }

  // A row is a strip of one outer index, or several short ones whole.
  void sum_across_channels() {
    const int64_t period = x_.channels * x_.inner;
    const int64_t most_folds =
        std::min(widest_ / period, (outer_.end - outer_.begin) / kLeastRowsPerFlush);
    const int64_t folds = std::ssize(sums_) == x_.channels ? std::max<int64_t>(most_folds, 1) : 1;
    const int64_t end = channels_.end * x_.inner + (folds - 1) * period;
    for (int64_t first = channels_.begin * x_.inner; first < end; first += widest_) {
      const auto channel_of = [&](int64_t column) { return (first + column) % period / x_.inner; };
      for (int64_t outer = outer_.begin; outer < outer_.end; outer += folds) {
        const int64_t last = std::min({first + widest_, end, (outer_.end - outer) * period});
        add_row({outer * period + first, outer * period + last}, channel_of);
      }
      flush(channel_of);
    }
  }

  const float* values_of(Interval row) {
    const int size = size_of(x_.type);
    const int64_t count = row.end - row.begin;
    const void* codes = x_.data + row.begin * size;
    if (x_.type == Type::f32) return static_cast<const float*>(codes);
    if ((count & (kernels_.granule - 1)) != 0)
      codes = std::memcpy(codes_.data(), codes, count * size);
    kernels_.convert[x_.type][Type::f32](to_f32_, {values_.data()}, codes, nullptr, nullptr, count);
    return values_.data();
  }

  template <class ChannelOf>
  void add_row(Interval row, ChannelOf channel_of) {
    rows_.push_back(row);
    if (std::ssize(rows_) == most_rows_) flush(channel_of);
  }

  template <class ChannelOf>
  void flush(ChannelOf channel_of) {
    int64_t width = 0;
    for (const Interval row : rows_) width = std::max(width, row.end - row.begin);
    std::fill_n(columns_.begin(), width, -0.0);
    // Invalid means that infinities met, and ExactSum must know that they were no NaN.
    constexpr int kDoubts = FE_INEXACT | FE_INVALID;
    if (std::fetestexcept(kDoubts) != 0) std::feclearexcept(kDoubts);
    for (const Interval row : rows_) {
      kernels_.accumulate(columns_.data(), values_of(row), row.end - row.begin);
    }

    const auto add_all = [&](const auto* values, int64_t count) {
      for (int64_t i = 0; i < count; ++i) sums_[channel_of(i) - channels_.begin].add(values[i]);
    };
    if (std::fetestexcept(kDoubts) == 0) {
      add_all(columns_.data(), width);
    } else {
      for (const Interval row : rows_) add_all(values_of(row), row.end - row.begin);
    }
    rows_.clear();
  }

  const Kernels& kernels_;
  Channels x_;
  Interval outer_;
  Interval channels_;
  int64_t most_rows_;
  int64_t long_inner_;
  int64_t widest_;
  Params to_f32_;
  std::vector<ExactSum> sums_;
  std::vector<Interval> rows_;  // Not yet added.
  std::vector<double> columns_;
  std::vector<uint16_t> codes_;
  std::vector<float> values_;
};

}  // namespace

std::function<void()> make_channel_sums(const Setting& setting, const Channels& x, double* sums,
                                        double* worst_terms) {
  const int64_t elements = x.outer * x.channels * x.inner;
  const int threads = setting.shares_for(elements * size_of(x.type));
  const bool by_outer =
      x.outer >= x.channels || x.outer >= threads * setting.thresholds.summed_rows;
  const EvenSplit split(elements == 0 ? 0 : by_outer ? x.outer : x.channels, threads, {});
  const auto shares = std::make_shared<std::vector<Share>>();
  shares->reserve(split.size());
  for (int64_t i = 0; i < split.size(); ++i) {
    shares->emplace_back(setting, x, by_outer ? split[i] : Interval{0, x.outer},
                         by_outer ? Interval{0, x.channels} : split[i]);
  }
  return [=] {
    fork_join(static_cast<int>(shares->size()), [&](int share) { (*shares)[share].run(); });
    for (int64_t channel = 0; channel < x.channels; ++channel) {
      ExactSum sum;
      if (elements == 0) sum.add(0.0);
      for (const Share& share : *shares) share.add_to(sum, channel);
      sums[channel] = sum.to_odd();
      worst_terms[channel] = sum.worst_term();
    }
  };
}

}  // namespace tilecheck::engine
