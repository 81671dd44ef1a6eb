// Setting the thread's floating-point mode for a scope.
#pragma once

#include <cfenv>
#include <cstdint>

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

namespace tilecheck::engine {

enum class Direction : uint8_t { nearest, upward };

// Rounds in the given direction, with subnormals kept and traps masked, and then puts the old mode
// back. Arithmetic stays inside the scope only if it goes from memory to memory.
class FloatMode {
 public:
  FloatMode(const FloatMode&) = delete;
  FloatMode& operator=(const FloatMode&) = delete;

#ifdef __x86_64__
  // The library's calls also set the x87 unit, which would double the time of a tiny program.
  explicit FloatMode(Direction direction = Direction::nearest) : saved_(_mm_getcsr()) {
    const unsigned wanted = _MM_MASK_MASK | (saved_ & _MM_EXCEPT_MASK) |
                            (direction == Direction::upward ? _MM_ROUND_UP : _MM_ROUND_NEAREST);
    changed_ = wanted != saved_;
    if (changed_) _mm_setcsr(wanted);
    fence();
  }
  ~FloatMode() {
    fence();
    if (changed_) _mm_setcsr(saved_);
  }

 private:
  unsigned saved_;
  bool changed_;
#else
  explicit FloatMode(Direction direction = Direction::nearest) {
    fegetmode(&saved_);
    fesetmode(FE_DFL_MODE);
    if (direction == Direction::upward) std::fesetround(FE_UPWARD);
    fence();
  }
  ~FloatMode() {
    fence();
    fesetmode(&saved_);
  }

 private:
  femode_t saved_;
#endif

  static void fence() { asm volatile("" ::: "memory"); }
};

// test(value), whatever the caller's mode. The volatiles hold it inside the scope.
template <class T, class Test>
bool holds_in_default_mode(T value, Test test) {
  const FloatMode mode;
  const volatile T input = value;
  const volatile bool holds = test(input);
  return holds;
}

}  // namespace tilecheck::engine
