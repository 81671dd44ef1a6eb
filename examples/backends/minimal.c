/* One op, one pair of types, contiguous data: f32 to bf16. */
#include <tilecheck_backend.h>

static tilecheck_status cast(const tilecheck_call* call) {
  if (call->x.type != TILECHECK_F32 || call->out.type != TILECHECK_BF16) {
    return TILECHECK_UNSUPPORTED;
  }
  const uint32_t* x = call->x.data;
  uint16_t* out = call->out.data;
  for (int64_t i = 0; i < call->x.size; ++i) {
    const int is_nan = (x[i] & 0x7fffffff) > 0x7f800000;
    out[i] = is_nan ? 0x7fc0 : (x[i] + 0x7fff + (x[i] >> 16 & 1)) >> 16;
  }
  return TILECHECK_OK;
}

TILECHECK_BACKEND("minimal", {"cast", cast, 0})
