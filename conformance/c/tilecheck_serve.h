/* Makes a C backend into a command, for a board or an emulator. Compile tilecheck_serve.c with it:
 *   int main(void) { return tilecheck_serve(tilecheck_open()); } */
#ifndef TILECHECK_SERVE_H
#define TILECHECK_SERVE_H

#include "tilecheck_backend.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Speaks the protocol of docs/protocol.md on stdin and stdout until stdin ends. Gives an exit
 * status. It needs C99 and a little-endian machine. */
int tilecheck_serve(const tilecheck_backend* backend);

#ifdef __cplusplus
}
#endif

#endif
