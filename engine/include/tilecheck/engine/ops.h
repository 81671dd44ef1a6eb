// The ops of docs/semantics.md. Each checks its rules, throwing BuildError, and appends one step.
#pragma once

#include <optional>

#include "tilecheck/engine/program.h"
#include "tilecheck/engine/tensor.h"

namespace tilecheck::engine {

inline constexpr double kDefaultTolerance = 1e-6;

// An op's own overflow mode. Left empty, the behaviour around the op decides.
using OwnOverflow = std::optional<Overflow>;

enum class Form : uint8_t {
  add,                // a·x + b·y
  subtract,           // a·x - b·y
  x_minus_ax_plus_by  // x - a·x + b·y
};

struct ScaledAddOptions {
  std::optional<Scalar> a;
  Form form = Form::add;
  double tolerance = kDefaultTolerance;
  OwnOverflow overflow;
};

struct MultiplyOptions {
  double tolerance = kDefaultTolerance;
  OwnOverflow overflow;
};

struct HistogramOptions {
  bool absolute = false;
  bool accumulate = false;
};

void cast(Steps& steps, const Tensor& x, const Tensor& out, OwnOverflow overflow = {});
void check_accuracy(Steps& steps, const Tensor& x, const Tensor& out,
                    double tolerance = kDefaultTolerance);
void scaled_add(Steps& steps, const Tensor& x, const Tensor& y, const Scalar& b,
                const ScaledAddOptions& options = {});
void histogram(Steps& steps, const Tensor& x, const Tensor& levels, const Tensor& out,
               const HistogramOptions& options = {});

// Inputs broadcast to out's shape, and out may be one of them.
void add(Steps& steps, const Tensor& x, const Tensor& y, const Tensor& out,
         OwnOverflow overflow = {});
void subtract(Steps& steps, const Tensor& x, const Tensor& y, const Tensor& out,
              OwnOverflow overflow = {});
void multiply(Steps& steps, const Tensor& x, const Tensor& y, const Tensor& out,
              const MultiplyOptions& options = {});
void divide(Steps& steps, const Tensor& x, const Tensor& y, const Tensor& out,
            OwnOverflow overflow = {});
void clamp(Steps& steps, const Tensor& x, const Tensor& lo, const Tensor& hi, const Tensor& out);
void select(Steps& steps, const Tensor& x, const Tensor& y, const Tensor& condition,
            const Tensor& out);
void copy(Steps& steps, const Tensor& x, const Tensor& out);
void fill(Steps& steps, const Tensor& out, Constant value, OwnOverflow overflow = {});
void variance_to_inv_std_dev(Steps& steps, const Tensor& x, const Scalar& epsilon,
                             const Tensor& out, OwnOverflow overflow = {});
void inv_std_dev_to_variance(Steps& steps, const Tensor& x, const Scalar& epsilon,
                             const Tensor& out, OwnOverflow overflow = {});

// The bias runs along axis 1. The gradient with respect to x is `copy`.
void add_bias(Steps& steps, const Tensor& x, const Tensor& bias, const Tensor& out,
              OwnOverflow overflow = {});
void bias_grad(Steps& steps, const Tensor& x, const Tensor& out, OwnOverflow overflow = {});

// Changes whole variables, so it cannot share a compute set with other work.
void set_metadata(Program& program, const Tensor& x, const Tensor& metadata);

}  // namespace tilecheck::engine
