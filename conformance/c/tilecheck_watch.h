/* What the C and Python hosts use to watch a kernel: windows of memory between inaccessible pages,
 * and the floating-point mode. docs/protocol.md describes both. Kernels have no use for this file.
 * It holds definitions, so that a server is still built from one source file. */
#ifndef TILECHECK_WATCH_H
#define TILECHECK_WATCH_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifndef WATCH_LINKAGE
#define WATCH_LINKAGE static
#endif

/* The floating-point mode. */

typedef struct {
  uint64_t bits;
  const char* name;
} watch_field;

#if defined(__SSE__)
/* MXCSR is the low half of a mode, and the x87 control word lies above it. */
static const watch_field watch_fields[] = {{0x8000, "flush-to-zero"},
                                           {0x0040, "denormals-are-zero"},
                                           {0x0c0000006000, "the rounding direction"},
                                           {0x003f00001f80, "which exceptions trap"},
                                           {0x030000000000, "the x87 precision"},
                                           {0, NULL}};

static uint64_t watch_read_mode(void) {
  uint32_t sse = 0;
  uint16_t x87 = 0;
  __asm__ volatile("stmxcsr %0\n\tfnstcw %1" : "=m"(sse), "=m"(x87));
  return (uint64_t)x87 << 32 | sse;
}

static void watch_write_mode(uint64_t mode) {
  const uint32_t sse = (uint32_t)mode;
  const uint16_t x87 = (uint16_t)(mode >> 32);
  __asm__ volatile("ldmxcsr %0\n\tfnclex\n\tfldcw %1" : : "m"(sse), "m"(x87));
}
#elif defined(__aarch64__) || defined(__ARM_FP)
static const watch_field watch_fields[] = {{0x1080000, "flush-to-zero"},
                                           {0x0c00000, "the rounding direction"},
                                           {0x0009f00, "which exceptions trap"},
                                           {0x2000000, "default NaN"},
                                           {0x4000000, "alternative half precision"},
#ifdef __aarch64__
                                           {0x0000001, "denormals-are-zero"},
                                           {0x0000002, "alternate handling"},
#endif
                                           {0, NULL}};

#ifdef __aarch64__
#define WATCH_READ_MODE "mrs %0, fpcr"
#define WATCH_WRITE_MODE "msr fpcr, %0"
#else
#define WATCH_READ_MODE "vmrs %0, fpscr"
#define WATCH_WRITE_MODE "vmsr fpscr, %0"
#endif

static uint64_t watch_read_mode(void) {
  unsigned long mode = 0;
  __asm__ volatile(WATCH_READ_MODE : "=r"(mode));
  return mode;
}

static void watch_write_mode(uint64_t mode) {
  __asm__ volatile(WATCH_WRITE_MODE : : "r"((unsigned long)mode));
}
#else
static const watch_field watch_fields[] = {{0, NULL}};
static uint64_t watch_read_mode(void) { return 0; }
static void watch_write_mode(uint64_t mode) { (void)mode; }
#endif

static uint64_t watch_baseline;

/* Puts the mode back. Gives the text of a `stray` message if it had changed, and otherwise null. */
static const char* watch_restore_mode(void) {
  static char text[256];
  const uint64_t changed = watch_read_mode() ^ watch_baseline;
  text[0] = '\0';
  for (const watch_field* field = watch_fields; field->name != NULL; ++field) {
    if ((changed & field->bits) == 0) continue;
    const size_t used = strlen(text);
    snprintf(text + used, sizeof text - used, "%s%s", used == 0 ? "mode " : ", ", field->name);
  }
  if (text[0] == '\0') return NULL;
  watch_write_mode(watch_baseline);
  return text;
}

/* Windows. Window i has the offsets from i << WATCH_SPACING_BITS. */

enum { WATCH_MOST_WINDOWS = 64, WATCH_SPACING_BITS = 40 };

static struct {
  char* start;
  size_t size;
} watch_windows[WATCH_MOST_WINDOWS];

WATCH_LINKAGE char* watch_window(int index) { return watch_windows[index].start; }

#if defined(__unix__) || defined(__APPLE__)
#define WATCH_POSIX

#include <errno.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* Each side of a window has two inaccessible margins. A fault in the inner one is reported, and
 * that margin is then opened for the rest of the call. So the kernel finishes, with its locks and
 * threads in order, and no restart is needed. The outer margin stops one that runs on. */
#define WATCH_MARGIN ((size_t)1 << 20)

static int watch_output;
static int watch_file = -1; /* The shared memory. */
static struct sigaction watch_earlier_handlers[2];
static volatile sig_atomic_t watch_is_calling;
static volatile sig_atomic_t watch_has_reported[2]; /* A read, and a write. */
static volatile sig_atomic_t watch_last_was_write;
static const void* volatile watch_last_address;
static const void* volatile watch_last_context;

static void* watch_reserve(void* place, size_t size) {
  return mmap(place, size, PROT_NONE, MAP_PRIVATE | MAP_ANON | (place != NULL ? MAP_FIXED : 0), -1,
              0);
}

static char* watch_margin(int index, int is_after) {
  char* const start = watch_windows[index].start;
  return is_after ? start + watch_windows[index].size : start - WATCH_MARGIN;
}

/* It is sent at once, in case the kernel goes on to crash. With these formats, snprintf neither
 * locks nor allocates. */
static void watch_report(int is_write, int index, long long position) {
  if (watch_has_reported[is_write]) return;
  watch_has_reported[is_write] = 1;
  char text[48];
  char message[80];
  const int length =
      snprintf(text, sizeof text, "%s %d %lld", is_write ? "write" : "read", index, position);
  const int size = snprintf(message, sizeof message, "@tilecheck stray %d 0\n%s", length, text);
  if (write(watch_output, message, (size_t)size) != size) _exit(1);
}

/* POSIX does not say whether a fault was a read or a write. So the margin is first made readable,
 * and it was a write if the same thread, known by its stack, faults there again. */
static int watch_recover(const char* address, const void* context) {
  for (int index = 0; index < WATCH_MOST_WINDOWS; ++index) {
    for (int is_after = 0; is_after < 2 && watch_windows[index].start != NULL; ++is_after) {
      char* const margin = watch_margin(index, is_after);
      if ((uintptr_t)address - (uintptr_t)margin >= WATCH_MARGIN) continue;
      const int is_write = address == watch_last_address && context == watch_last_context;
      /* A third fault is neither, but such as a jump to the margin. */
      if (is_write && watch_last_was_write) return 0;
      watch_last_context = context;
      watch_last_address = address;
      watch_last_was_write = is_write;
      watch_report(is_write, index, address - watch_windows[index].start);
      return mprotect(margin, WATCH_MARGIN, is_write ? PROT_READ | PROT_WRITE : PROT_READ) == 0;
    }
  }
  return 0;
}

static void watch_on_fault(int number, siginfo_t* fault, void* context) {
  const int saved_errno = errno;
  const struct sigaction* const earlier = &watch_earlier_handlers[number == SIGBUS];
  if (watch_is_calling && watch_recover((const char*)fault->si_addr, context)) {
    errno = saved_errno;
  } else if (earlier->sa_handler == SIG_DFL || earlier->sa_handler == SIG_IGN) {
    signal(number, SIG_DFL);
    raise(number);
  } else if (earlier->sa_flags & SA_SIGINFO) {
    earlier->sa_sigaction(number, fault, context);
  } else {
    earlier->sa_handler(number);
  }
}

/* A launcher may pass the variable on and not the file, so the file's identity is checked. */
static int watch_offered_file(void) {
  char* words = getenv("TILECHECK_MEMORY");
  if (words == NULL) return -1;
  const int number = (int)strtol(words, &words, 10);
  const unsigned long long device = strtoull(words, &words, 10);
  const unsigned long long inode = strtoull(words, &words, 10);
  struct stat file;
  const int is_ours = sizeof(off_t) >= sizeof(int64_t) && fstat(number, &file) == 0 &&
                      (unsigned long long)file.st_dev == device && file.st_ino == inode;
  return is_ours ? number : -1;
}

static int watch_resize(int index, uint64_t size) {
  char* const old = watch_windows[index].start;
  if (old != NULL) munmap(old - 2 * WATCH_MARGIN, watch_windows[index].size + 4 * WATCH_MARGIN);
  watch_windows[index].start = NULL;
  watch_windows[index].size = 0;
  if (size > SIZE_MAX - 4 * WATCH_MARGIN) return 0;
  char* const all = (char*)watch_reserve(NULL, size + 4 * WATCH_MARGIN);
  if (all == MAP_FAILED) return 0;
  const int is_shared = watch_file >= 0;
  if (mmap(all + 2 * WATCH_MARGIN, size, PROT_READ | PROT_WRITE,
           MAP_FIXED | (is_shared ? MAP_SHARED : MAP_PRIVATE | MAP_ANON), watch_file,
           is_shared ? (off_t)((uint64_t)index << WATCH_SPACING_BITS) : 0) == MAP_FAILED) {
    munmap(all, size + 4 * WATCH_MARGIN);
    return 0;
  }
  watch_windows[index].start = all + 2 * WATCH_MARGIN;
  watch_windows[index].size = size;
  return 1;
}

/* Takes the numbers of a `windows` line. Gives 0 if there is too little memory. */
WATCH_LINKAGE int watch_fit(char* sizes) {
  for (int index = 0; index < WATCH_MOST_WINDOWS && *sizes == ' '; ++index) {
    const uint64_t size = strtoull(sizes, &sizes, 10);
    if (size != watch_windows[index].size && !watch_resize(index, size)) return 0;
  }
  return 1;
}

/* Call it once the backend has loaded, whose mode and handlers are then the ones to keep. `stray`
 * messages are written to `output`. Gives the word for hello's `memory` line. */
WATCH_LINKAGE const char* watch_start(int output) {
  struct sigaction action;
  memset(&action, 0, sizeof action);
  action.sa_sigaction = watch_on_fault;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  sigaction(SIGSEGV, &action, &watch_earlier_handlers[0]);
  sigaction(SIGBUS, &action, &watch_earlier_handlers[1]);
  watch_baseline = watch_read_mode();
  watch_output = output;
  watch_file = watch_offered_file();
  return watch_file >= 0 ? "shared" : "windows";
}

WATCH_LINKAGE void watch_begin_call(void) { watch_is_calling = 1; }

/* Gives what watch_restore_mode does. */
WATCH_LINKAGE const char* watch_end_call(void) {
  watch_is_calling = 0;
  for (int index = 0; index < WATCH_MOST_WINDOWS && watch_last_address != NULL; ++index) {
    if (watch_windows[index].start == NULL) continue;
    watch_reserve(watch_margin(index, 0), WATCH_MARGIN);
    watch_reserve(watch_margin(index, 1), WATCH_MARGIN);
  }
  watch_last_address = NULL;
  watch_has_reported[0] = watch_has_reported[1] = 0;
  return watch_restore_mode();
}

#else

WATCH_LINKAGE int watch_fit(char* sizes) {
  (void)sizes;
  return 0;
}

WATCH_LINKAGE const char* watch_start(int output) {
  (void)output;
  watch_baseline = watch_read_mode();
  return "block";
}

WATCH_LINKAGE void watch_begin_call(void) {}
WATCH_LINKAGE const char* watch_end_call(void) { return watch_restore_mode(); }

#endif

#endif
