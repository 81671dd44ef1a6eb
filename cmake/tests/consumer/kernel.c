#include "widen.h"

static tilecheck_status cast(const tilecheck_call* call) { return widen(call, 0xffff); }

TILECHECK_BACKEND("consumer", {"cast", cast, 0})
