#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cstring>

#include "graph/even_split.h"
#include "ops/op.h"
#include "runtime/op_planner.h"

namespace tilecheck::engine {
namespace {

constexpr std::string_view kHistogram = "histogram";
enum OperandNumber : uint8_t { kX, kLevels, kOut };

// Two cache lines after each thread's counts keep threads from sharing a line or a prefetched pair.
constexpr int64_t kPaddingCounts = int64_t{2} * kCacheLine / sizeof(uint64_t);
// A search table much longer than the data would cost more to fill than it saves.
constexpr int64_t kBucketsPerElement = 16;
// Levels are seldom evenly spaced as keys, so it takes many buckets to give most a bucket each.
constexpr int64_t kBucketsPerBin = 96;

LevelTable keys_for(Type type) {
  const TypeRecord& record = record_of(type);
  const uint32_t sign = uint32_t{1} << record.sign_position();
  return {.magnitude_mask = static_cast<int32_t>(sign - 1),
          .sign_mask = record.has_sign ? static_cast<int32_t>(sign) : 0,
          .largest_magnitude = std::max(record.largest, record.infinity),
          .unordered_code = record.nan};
}

class Counting final : public Reduction {
 public:
  Counting(const Setting& setting, int shares, const Tensor& x, const Tensor& out,
           const HistogramOptions& options)
      : kernels_(setting.kernels),
        options_(options),
        out_type_(out.type()),
        bins_(out.elements()),
        compares_(bins_ - 1 <= setting.thresholds.histogram_compared_levels),
        keys_(bins_),
        counts_(shares, std::vector<uint64_t>(bins_ * kCountsPerBin + kPaddingCounts)),
        totals_(round_up(bins_, kMaxGranule)),
        old_totals_(totals_.size()) {
    const int64_t buckets = std::min({setting.thresholds.histogram_buckets,
                                      kBucketsPerElement * x.elements(), kBucketsPerBin * bins_});
    // With more buckets than bins, every bin fits above the shift.
    if (!compares_) buckets_.resize(std::max(buckets, 2 * bins_));
  }

  void plan(OpPlanner& planner) override {
    planner.require_same_metadata(kLevels, kX);
    const Type type = planner.format(kX).type;
    table_ = keys_for(type);
    read_levels(planner.data(kLevels), size_of(type));
    if (options_.absolute) table_.sign_mask = 0;
    if (!compares_) fill_buckets();

    Chain& chain = planner.chain();
    const auto& kernel = compares_ ? kernels_.count_by_comparing : kernels_.count_by_searching;
    chain.end(chain.emit(kernel[size_of(type)], &table_, Type::u64, planner.input(kX)),
              kResultSlot);
  }

  void* start(int share) override {
    std::ranges::fill(counts_[share], 0);
    return counts_[share].data();
  }

  void finish(std::span<std::byte* const> whole_operands) override {
    std::byte* out = whole_operands[kOut];
    if (out_type_ == Type::f32) return store_floats(reinterpret_cast<float*>(out));
    out_type_ == Type::u32 ? store_integers(reinterpret_cast<uint32_t*>(out))
                           : store_integers(reinterpret_cast<uint64_t*>(out));
  }

 private:
  void read_levels(const std::byte* levels, int size) {
    table_.keys = keys_.data();
    table_.count = bins_ - 1;
    for (int64_t i = 0; i < table_.count; ++i) {
      int32_t code = 0;
      std::memcpy(&code, levels + i * size, size);
      const int32_t magnitude = code & table_.magnitude_mask;
      keys_[i] = (code & table_.sign_mask) != 0 ? -magnitude : magnitude;
      const bool is_nan = magnitude > table_.largest_magnitude || code == table_.unordered_code;
      if (is_nan || (i > 0 && keys_[i] < keys_[i - 1])) {
        refuse_run("histogram.order", kHistogram, "levels", "no NaN and no decrease",
                   fmt::format("{} at index {}", is_nan ? "NaN" : "a decrease", i));
      }
    }
  }

  void close_up_keys() {
    const std::span levels(keys_.data(), table_.count);
    int32_t least = table_.largest_magnitude;
    for (const int32_t key : levels) least = key == 0 ? least : std::min(least, std::abs(key));
    // The least level becomes 2, which leaves 1 for the magnitudes between it and zero.
    table_.unused_magnitudes = std::max(least - 2, 0);
    for (int32_t& key : levels) key -= std::clamp(key, -1, 1) * table_.unused_magnitudes;
  }

  void fill_buckets() {
    close_up_keys();
    table_.lowest = keys_[0] - 1;
    table_.highest = keys_[table_.count - 1];
    const int64_t span = int64_t{table_.highest} - table_.lowest;
    table_.shift = 0;
    while (span >> table_.shift >= std::ssize(buckets_)) ++table_.shift;
    const int64_t width = int64_t{1} << table_.shift;
    const int64_t unknown = UINT32_MAX >> table_.shift;

    const auto distance = [&](int64_t level) {
      return level < table_.count ? int64_t{keys_[level]} - table_.lowest : INT64_MAX;
    };

    int64_t bin = 0;
    for (int64_t start = 0; start <= span; start += width) {
      while (distance(bin) <= start) ++bin;
      int64_t next = bin;
      while (distance(next) < start + width) ++next;
      // With one level inside, the addend carries into the next bin from that level on.
      const int64_t addend = next == bin       ? bin * width
                             : next == bin + 1 ? next * width - (distance(bin) - start)
                                               : unknown * width;
      buckets_[start >> table_.shift] = static_cast<uint32_t>(addend - start);
      bin = next;
    }
    table_.buckets = buckets_.data();
  }

  uint64_t count_in(int64_t bin) const {
    uint64_t count = 0;
    for (const auto& share : counts_) {
      for (int copy = 0; copy < kCountsPerBin; ++copy) count += share[bin * kCountsPerBin + copy];
    }
    return count;
  }

  template <class T>
  void store_integers(T* out) const {
    const auto total = [&](int64_t bin) {
      return Int128{options_.accumulate ? out[bin] : 0} + count_in(bin);
    };
    for (int64_t bin = 0; bin < bins_; ++bin) {
      if (total(bin) <= std::numeric_limits<T>::max()) continue;
      refuse_run("histogram.count", kHistogram, "out",
                 fmt::format("counts that fit {}", name_of(out_type_)),
                 fmt::format("{} in bin {}", total(bin), bin));
    }
    for (int64_t bin = 0; bin < bins_; ++bin) out[bin] = static_cast<T>(total(bin));
  }

  void store_floats(float* out) {
    for (int64_t bin = 0; bin < bins_; ++bin) {
      totals_[bin] = static_cast<double>(count_in(bin));
      old_totals_[bin] = options_.accumulate ? out[bin] : 0;
    }
    kernels_.scaled_sum_to_odd(FloatScales{.a = 1, .b = 1}, {totals_.data()}, totals_.data(),
                               old_totals_.data(), nullptr, bins_);
    for (int64_t bin = 0; bin < bins_; ++bin) out[bin] = static_cast<float>(totals_[bin]);
  }

  const Kernels& kernels_;
  HistogramOptions options_;
  Type out_type_;
  int64_t bins_;
  bool compares_;
  LevelTable table_ = {};
  std::vector<int32_t> keys_;
  std::vector<uint32_t> buckets_;
  std::vector<std::vector<uint64_t>> counts_;  // By share.
  std::vector<double> totals_;
  std::vector<double> old_totals_;
};

}  // namespace

void histogram(Steps& steps, const Tensor& x, const Tensor& levels, const Tensor& out,
               const HistogramOptions& options) {
  const Rule types = {"histogram.type", kHistogram};
  const Type counter = out.type();
  types.type("x", x, is_float(x.type()) && x.type() != Type::f64, "a float other than f64");
  types.type_as("levels", levels, x);
  types.type("out", out, counter == Type::u32 || counter == Type::u64 || counter == Type::f32,
             "u32, u64 or f32");
  const Rule shapes = {"histogram.shape", kHistogram};
  shapes.shape("levels", levels, {levels.elements()});
  shapes.shape("out", out, {levels.elements() + 1});

  append(steps,
         {.name = std::string(kHistogram),
          .shape = x.shape(),
          .operands = {{"x", x},
                       {"levels", levels, Access::read, true},
                       {"out", out, options.accumulate ? Access::update : Access::write, true}},
          .reduction = [=](const Setting& setting, int shares) {
            return std::make_unique<Counting>(setting, shares, x, out, options);
          }});
}

}  // namespace tilecheck::engine
