#include "tilecheck/engine/calls.h"

#include <type_traits>

namespace tilecheck::engine {
namespace {

// Runs op(program, arguments...), with each Array bound as a tensor.
template <class... Parameters, class... Arguments>
void call(void (*op)(Steps&, Parameters...), const Arguments&... arguments) {
  Graph graph;
  const auto bound = [&]<class T>(const T& argument) {
    if constexpr (std::is_same_v<T, Array>) {
      return graph.bind(argument);
    } else {
      return argument;
    }
  };
  Program program;
  op(program, bound(arguments)...);
  Executable(graph, program, call_options()).run();
}

}  // namespace

CompileOptions& call_options() {
  thread_local CompileOptions options;
  return options;
}

void cast(const Array& x, const Array& out, OwnOverflow overflow) { call(cast, x, out, overflow); }

void check_accuracy(const Array& x, const Array& out, double tolerance) {
  call(check_accuracy, x, out, tolerance);
}

void scaled_add(const Array& x, const Array& y, Constant b, const ScaledAddOptions& options) {
  call(scaled_add, x, y, b, options);
}

void histogram(const Array& x, const Array& levels, const Array& out,
               const HistogramOptions& options) {
  call(histogram, x, levels, out, options);
}

void add(const Array& x, const Array& y, const Array& out, OwnOverflow overflow) {
  call(add, x, y, out, overflow);
}

void subtract(const Array& x, const Array& y, const Array& out, OwnOverflow overflow) {
  call(subtract, x, y, out, overflow);
}

void multiply(const Array& x, const Array& y, const Array& out, const MultiplyOptions& options) {
  call(multiply, x, y, out, options);
}

void divide(const Array& x, const Array& y, const Array& out, OwnOverflow overflow) {
  call(divide, x, y, out, overflow);
}

void clamp(const Array& x, const Array& lo, const Array& hi, const Array& out) {
  call(clamp, x, lo, hi, out);
}

void select(const Array& x, const Array& y, const Array& condition, const Array& out) {
  call(select, x, y, condition, out);
}

void copy(const Array& x, const Array& out) { call(copy, x, out); }

void fill(const Array& out, Constant value, OwnOverflow overflow) {
  call(fill, out, value, overflow);
}

void variance_to_inv_std_dev(const Array& x, Constant epsilon, const Array& out,
                             OwnOverflow overflow) {
  call(variance_to_inv_std_dev, x, epsilon, out, overflow);
}

void inv_std_dev_to_variance(const Array& x, Constant epsilon, const Array& out,
                             OwnOverflow overflow) {
  call(inv_std_dev_to_variance, x, epsilon, out, overflow);
}

void add_bias(const Array& x, const Array& bias, const Array& out, OwnOverflow overflow) {
  call(add_bias, x, bias, out, overflow);
}

void bias_grad(const Array& x, const Array& out, OwnOverflow overflow) {
  call(bias_grad, x, out, overflow);
}

}  // namespace tilecheck::engine
