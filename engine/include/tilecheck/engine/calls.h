// Single ops on the caller's arrays, with no graph:
//
//   scaled_add(weights, Array(Type::f16, gradients), -0.01);
//
// Each call builds, compiles and runs a program, which takes a few microseconds more than running
// an Executable. It throws what those would.
#pragma once

#include "tilecheck/engine/array.h"
#include "tilecheck/engine/executable.h"
#include "tilecheck/engine/ops.h"

namespace tilecheck::engine {

// The options of the calls that this thread makes.
CompileOptions& call_options();

void cast(const Array& x, const Array& out, OwnOverflow overflow = {});
void check_accuracy(const Array& x, const Array& out, double tolerance = kDefaultTolerance);
void scaled_add(const Array& x, const Array& y, Constant b, const ScaledAddOptions& options = {});
void histogram(const Array& x, const Array& levels, const Array& out,
               const HistogramOptions& options = {});
void add(const Array& x, const Array& y, const Array& out, OwnOverflow overflow = {});
void subtract(const Array& x, const Array& y, const Array& out, OwnOverflow overflow = {});
void multiply(const Array& x, const Array& y, const Array& out,
              const MultiplyOptions& options = {});
void divide(const Array& x, const Array& y, const Array& out, OwnOverflow overflow = {});
void clamp(const Array& x, const Array& lo, const Array& hi, const Array& out);
void select(const Array& x, const Array& y, const Array& condition, const Array& out);
void copy(const Array& x, const Array& out);
void fill(const Array& out, Constant value, OwnOverflow overflow = {});
void variance_to_inv_std_dev(const Array& x, Constant epsilon, const Array& out,
                             OwnOverflow overflow = {});
void inv_std_dev_to_variance(const Array& x, Constant epsilon, const Array& out,
                             OwnOverflow overflow = {});
void add_bias(const Array& x, const Array& bias, const Array& out, OwnOverflow overflow = {});
void bias_grad(const Array& x, const Array& out, OwnOverflow overflow = {});

}  // namespace tilecheck::engine
