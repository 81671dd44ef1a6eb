#pragma once

#include <memory>
#include <type_traits>

#include "reference/oracle/store.h"

namespace tilecheck::reference {

/// An op's result as a function of a row-major index. The function returns a `Real` to be stored, a
/// `Bounded` one, or the `Bits` of the element itself.
class Element {
 public:
  template <typename Function>
  Element(Function function) : function_(std::make_unique<Typed<Function>>(std::move(function))) {}

  Bits code(int64_t i, Store& store) const { return function_->code(i, store); }
  Expected expected(int64_t i, Store& store) const { return function_->expected(i, store); }

 private:
  struct Erased {
    virtual ~Erased() = default;
    virtual Bits code(int64_t i, Store& store) = 0;
    virtual Expected expected(int64_t i, Store& store) = 0;
  };

  template <typename Function>
  struct Typed final : Erased {
    using Result = std::invoke_result_t<Function&, int64_t>;

    explicit Typed(Function given) : function(std::move(given)) {}

    // With the arithmetic inlined, small values never leave registers.
    [[gnu::flatten]] Bits code(int64_t i, Store& store) override {
      if constexpr (std::is_same_v<Result, Bits>) {
        return function(i);
      } else if constexpr (std::is_same_v<Result, Bounded>) {
        return store.code(function(i).value, i);
      } else {
        return store.code(function(i), i);
      }
    }

    Expected expected(int64_t i, Store& store) override {
      if constexpr (std::is_same_v<Result, Bits>) {
        return {function(i)};
      } else {
        return store.expected(Bounded{function(i)}, i);
      }
    }

    Function function;
  };

  std::unique_ptr<Erased> function_;
};

}  // namespace tilecheck::reference
