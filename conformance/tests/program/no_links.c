/* Preloaded, this makes a file system seem to lack hard links and, if $NO_RENAME_FLAGS is set, the
 * renaming that never replaces. */
#define _DEFAULT_SOURCE /* NOLINT(bugprone-reserved-identifier) */
#include <errno.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

int link(const char* from, const char* to) {
  (void)from;
  (void)to;
  errno = EPERM;
  return -1;
}

int renameat2(int from_folder, const char* from, int to_folder, const char* to, unsigned flags) {
  if (getenv("NO_RENAME_FLAGS") == NULL) {
    return (int)syscall(SYS_renameat2, from_folder, from, to_folder, to, flags);
  }
  errno = EINVAL;
  return -1;
}
