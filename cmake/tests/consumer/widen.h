#pragma once

#include <tilecheck_backend.h>

/* Casts bf16 to f32, keeping the bits of `mask`. It is exact if they are all set. */
static inline tilecheck_status widen(const tilecheck_call* call, uint16_t mask) {
  if (call->x.type != TILECHECK_BF16 || call->out.type != TILECHECK_F32) {
    return TILECHECK_UNSUPPORTED;
  }
  for (int64_t i = 0; i < call->x.size; ++i) {
    ((uint32_t*)call->out.data)[i] = (uint32_t)(((const uint16_t*)call->x.data)[i] & mask) << 16;
  }
  return TILECHECK_OK;
}
