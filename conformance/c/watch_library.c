/* tilecheck_watch.h as a shared library, for the Python host: a signal handler has to be native. */
#define _DEFAULT_SOURCE /* NOLINT(bugprone-reserved-identifier) */
#define WATCH_LINKAGE __attribute__((visibility("default")))
#include "tilecheck_watch.h"
