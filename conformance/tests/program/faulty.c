/* An f32 `copy` with the fault that $FAULT names, on five elements or more, and with the words of
 * $KERNEL in its table. It appends the id of each process that it starts to $PROCESS_LOG. */
#define _POSIX_C_SOURCE 200809L /* NOLINT(bugprone-reserved-identifier) */
#include <fenv.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tilecheck_backend.h>
#include <unistd.h>

#ifdef __SSE__
#include <xmmintrin.h>
#endif

static int fault_is(const char* name) {
  const char* const fault = getenv("FAULT");
  return fault != NULL && strcmp(fault, name) == 0;
}

static void log_process(pid_t id) {
  const char* const path = getenv("PROCESS_LOG");
  FILE* const log = path != NULL ? fopen(path, "a") : NULL;
  if (log == NULL) return;
  fprintf(log, "%d\n", (int)id);
  fclose(log);
}

/* It keeps the pipes open, and would outlive the backend. */
static void start_grandchild(void) {
  const pid_t id = fork();
  if (id != 0) {
    log_process(id);
    return;
  }
  sleep(100);
  _exit(0);
}

/* $PLACE is a distance in bytes: from 1 for those after the buffer, and from -1 for those before.
 */
static volatile char* outside(void* buffer, size_t bytes) {
  const char* const place = getenv("PLACE");
  const long distance = place != NULL ? atol(place) : 1;
  return (char*)buffer + (distance > 0 ? (long)bytes - 1 : 0) + distance;
}

static void change_mode(void) {
  if (fault_is("rounding")) fesetround(FE_UPWARD);
  if (fault_is("sticky flags")) feraiseexcept(FE_INEXACT | FE_OVERFLOW);
#if defined(__SSE__)
  if (fault_is("flush")) _mm_setcsr(_mm_getcsr() | _MM_FLUSH_ZERO_ON);
#elif defined(__aarch64__)
  if (fault_is("flush")) __asm__ volatile("msr fpcr, %0" : : "r"(1UL << 24));
#endif
}

static tilecheck_status copy(const tilecheck_call* call) {
  if (call->x.type != TILECHECK_F32) return tilecheck_decline(call, "f32 only");
  char* const out = call->out.data;
  const size_t bytes = call->out.size * sizeof(float);
  memcpy(out, call->x.data, bytes);
  if (fegetround() != (fault_is("loads rounding") ? FE_UPWARD : FE_TONEAREST)) abort();
  if (call->out.size < 5) return TILECHECK_OK;
  change_mode();
  if (fault_is("read")) (void)*outside(call->x.data, bytes);
  if (fault_is("write")) *outside(out, bytes) = 0;
  for (volatile char* byte = call->x.data; fault_is("runaway"); ++byte) (void)*byte;
  if (fault_is("null")) (void)*(volatile char*)call->y.data;
  if (fault_is("terminated")) raise(SIGTERM);
  if (fault_is("killed")) raise(SIGKILL);
  if (fault_is("addresses"))
    printf("%d %d\n", (int)((uintptr_t)call->x.data % 64), (int)((uintptr_t)out % 64));
  if (fault_is("orphan") || fault_is("loop")) start_grandchild();
  if (fault_is("segfault") || fault_is("orphan")) raise(SIGSEGV);
  while (fault_is("loop")) puts("still here");
  if (fault_is("exit")) exit(0);
  if (fault_is("print")) printf("@tilecheck done 0 0\nno newline");
  if (fault_is("past the end")) out[bytes] = 0;
  if (fault_is("before the start")) out[-1] = 0;
  if (fault_is("input")) *(char*)call->x.data ^= 1;
  if (!fault_is("error")) return TILECHECK_OK;
  puts("the device is on fire");
  return TILECHECK_FAILED;
}

const tilecheck_backend* tilecheck_open(void) {
  static tilecheck_kernel kernel = {"copy", copy, 0};
  static tilecheck_backend backend = {TILECHECK_ABI_VERSION, 1, &kernel, "faulty", "libfault 1.2"};
  if (getenv("KERNEL") != NULL) kernel.op = getenv("KERNEL");
  if (fault_is("loads rounding")) fesetround(FE_UPWARD);
  log_process(getpid());
  if (fault_is("newer")) ++backend.abi_version;
  return fault_is("no device") ? NULL : &backend;
}
