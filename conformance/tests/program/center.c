/* The manual's example op, right for rows of f16 that are short enough to add up in a double. */
#include <tilecheck_backend.h>

__extension__ typedef _Float16 half;

static tilecheck_status center(const tilecheck_call* call) {
  const tilecheck_tensor* const rows = tilecheck_tensor_named(call, "x");
  const half* const x = rows->data;
  half* const y = tilecheck_tensor_named(call, "y")->data;
  half* const mean = tilecheck_tensor_named(call, "mean")->data;
  const int64_t n = rows->shape[1];
  for (int64_t row = 0; row < rows->shape[0]; ++row) {
    double sum = 0;
    for (int64_t i = row * n; i < (row + 1) * n; ++i) sum += (double)x[i];
    mean[row] = (half)(sum / (double)n);
    for (int64_t i = row * n; i < (row + 1) * n; ++i)
      y[i] = (half)(((double)x[i] * (double)n - sum) / (double)n);
  }
  return TILECHECK_OK;
}

TILECHECK_BACKEND("center", {"center types=f16 n=0-1024", center, 0})
