#pragma once

#include <cstdint>
#include <initializer_list>
#include <memory>

namespace rc {
class Random;
}

namespace tilecheck::properties {

/// A counter-based generator for bulk data, where RapidCheck would cost a hundred times more.
class Prng {
 public:
  explicit Prng(uint64_t seed) : counter_(seed) {}

  uint64_t next() {
    counter_ += 0xa0761d6478bd642fU;
    const Wide product = Wide{counter_} * (counter_ ^ 0xe7037ed1a0b428dbU);
    return static_cast<uint64_t>(product >> 64) ^ static_cast<uint64_t>(product);
  }

  /// From 0 to n - 1.
  int64_t below(int64_t n) {
    return static_cast<int64_t>(Wide{next()} * static_cast<uint64_t>(n) >> 64);
  }

 private:
  __extension__ using Wide = unsigned __int128;
  uint64_t counter_;
};

/// The structural choices of one case, each made by a RapidCheck generator. It stands in for
/// `rc::gen::exec`, which cannot be used from several threads. Draw at most once in an expression
/// whose order of evaluation is open, or compilers will disagree on what a seed means.
class Draw {
 public:
  explicit Draw(uint64_t seed);
  Draw(const Draw&) = delete;
  Draw& operator=(const Draw&) = delete;
  ~Draw();

  /// Both ends included.
  int64_t between(int64_t low, int64_t high);
  bool one_in(int64_t n) { return between(1, n) == 1; }

  /// A position among the weights, each as likely as its weight.
  size_t weighted(std::initializer_list<size_t> weights);

  /// From 1 to `high`, with each bit length about as likely.
  int64_t log_uniform(int64_t high);

  template <typename Range>
  auto pick(const Range& range) {
    return range[between(0, static_cast<int64_t>(range.size()) - 1)];
  }
  template <typename T>
  T pick(std::initializer_list<T> options) {
    return options.begin()[between(0, static_cast<int64_t>(options.size()) - 1)];
  }

  Prng& bulk() { return bulk_; }

 private:
  std::unique_ptr<rc::Random> random_;
  Prng bulk_;
};

}  // namespace tilecheck::properties
