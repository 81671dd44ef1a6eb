/* A kernel for an op that tilecheck lacks, with two results and with names that no member has. */
#include <string.h>
#include <tilecheck_backend.h>

static double scalar_or(const tilecheck_call* call, const char* name, double otherwise) {
  const tilecheck_scalar* const scalar = tilecheck_scalar_named(call, name);
  if (scalar == NULL) return otherwise;
  return scalar->tensor.data != NULL ? *(const float*)scalar->tensor.data : scalar->real;
}

static tilecheck_status centre(const tilecheck_call* call) {
  /* Part of a name, a longer name and a parameter of another kind must all find nothing. */
  if (tilecheck_tensor_named(call, "mea") || tilecheck_tensor_named(call, "means") ||
      tilecheck_tensor_named(call, "side") || tilecheck_scalar_named(call, "side") ||
      tilecheck_choice_named(call, "mean") || tilecheck_flag_named(call, "absent")) {
    return TILECHECK_FAILED;
  }
  const tilecheck_tensor* const rows = tilecheck_tensor_named(call, "rows");
  const float* const input = rows->data;
  float* const centred = tilecheck_tensor_named(call, "centred")->data;
  float* const mean = tilecheck_tensor_named(call, "mean")->data;
  const double gain = scalar_or(call, "gain", 0) * (tilecheck_flag_named(call, "negate") ? -1 : 1);
  const int is_upper = strcmp(tilecheck_choice_named(call, "side"), "upper") == 0;
  const int64_t length = rows->shape[1];
  for (int64_t row = 0; row < rows->shape[0]; ++row) {
    float sum = 0;
    for (int64_t i = 0; i < length; ++i) sum += input[row * length + i];
    mean[row] = sum / (float)length;
    for (int64_t i = row * length; i < (row + 1) * length; ++i) {
      const double value = (input[i] - mean[row]) * gain + scalar_or(call, "shift", 0.5);
      centred[i] = is_upper && value < 0 ? 0 : (float)value;
    }
  }
  return TILECHECK_OK;
}

TILECHECK_BACKEND("named",
                  {"centre shift negate side rank=2", centre, TILECHECK_TAKES_TENSOR_SCALARS})
