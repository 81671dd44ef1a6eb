// What the engine's tests share. They need only the engine, so they run under TSan and qemu too.
#pragma once

#include <gmock/gmock.h>
#include <tilecheck/engine.h>

#include <random>

#include "oracle.h"

namespace tilecheck::engine {

using oracle::Real;
using Reals = std::vector<Real>;

inline std::vector<Type> every_type() {
  std::vector<Type> types(kTypeCount);
  for (int i = 0; i < kTypeCount; ++i) types[i] = static_cast<Type>(i);
  return types;
}

template <class Exception = BuildError, class Action>
std::string rule_broken_by(const Action& action) {
  try {
    action();
  } catch (const Exception& error) {
    return error.rule();
  }
  return "none";
}

class EngineTest : public testing::Test {
 protected:
  Tensor with_codes(Format format, const Shape& shape, const std::vector<uint64_t>& codes) {
    const Tensor tensor = graph_.add_variable(format, shape);
    const size_t size = size_of(format.type);
    std::vector<std::byte> bytes(codes.size() * size);
    for (size_t i = 0; i < codes.size(); ++i) std::memcpy(&bytes[i * size], &codes[i], size);
    tensor.write(bytes);
    return tensor;
  }

  // Random codes. A third end in a midpoint's bits, and a third are next to such a code.
  Tensor hard(Format format, const Shape& shape) {
    const Type type = format.type;
    const int bits = type == Type::boolean    ? 1
                     : oracle::is_float(type) ? oracle::float_of(type).bits
                                              : 8 * size_of(type);
    std::vector<uint64_t> codes(graph_.add_variable(Type::u8, shape).elements());
    for (uint64_t& code : codes) {
      code = random_();
      // Most of f64 is far outside every other type.
      if (type == Type::f64) code = (code & ~(0x7ffULL << 52)) | (870 + random_() % 300) << 52;
      const uint64_t place = random_() % bits;
      if (random_() % 3 != 0) code = ((code >> place | 1) << place) + random_() % 3 - 1;
      code &= ~uint64_t{0} >> (64 - bits);
    }
    return with_codes(format, shape, codes);
  }

  template <class T>
  Tensor holding(const Shape& shape, const std::vector<T>& values) {
    const Tensor tensor = graph_.add_variable(type_of<T>(), shape);
    tensor.write(values);
    return tensor;
  }

  // Runs the program so far, and starts another.
  void run() { Executable(graph_, std::exchange(program_, {}), options_).run(); }

  template <class Expected>
  static testing::AssertionResult holds(const Tensor& tensor, Expected expected) {
    const Reals actual = oracle::values_of(tensor);
    for (size_t i = 0; i < actual.size(); ++i) {
      if (oracle::same(actual[i], expected(i))) continue;
      return testing::AssertionFailure() << name_of(tensor.type()) << " element " << i << " is "
                                         << actual[i] << ", not " << expected(i);
    }
    return testing::AssertionSuccess();
  }

  Graph graph_{Target{.tiles = 4, .vector_bytes = 8}};
  Program program_;
  CompileOptions options_;
  std::mt19937_64 random_{1};
};

class OnEachTarget : public EngineTest, public testing::WithParamInterface<std::string> {
 protected:
  OnEachTarget() { options_.instruction_set = GetParam(); }
};

}  // namespace tilecheck::engine
