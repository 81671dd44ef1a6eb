/* tilecheck-host BACKEND.so: serves a shared library, in a process that may crash. */
#include <dlfcn.h>
#include <stdio.h>

#include "tilecheck_serve.h"

int main(int argc, char** argv) {
  if (argc != 2) {
    fputs("usage: tilecheck-host BACKEND.so\n", stderr);
    return 2;
  }
  void* const library = dlopen(argv[1], RTLD_NOW);
  if (library == NULL) {
    fprintf(stderr, "%s\n", dlerror());
    return 1;
  }
  void* const symbol = dlsym(library, "tilecheck_open");
  if (symbol == NULL) {
    fprintf(stderr, "%s: required the symbol tilecheck_open, which TILECHECK_BACKEND defines\n",
            argv[1]);
    return 1;
  }
  return tilecheck_serve(((const tilecheck_backend* (*)(void))symbol)());
}
