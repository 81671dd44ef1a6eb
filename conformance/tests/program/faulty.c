/* An f32 `copy` with the fault that $FAULT names, on five elements or more. It appends the id of
 * each process that it starts to the file $PROCESS_LOG. */
#define _POSIX_C_SOURCE 200809L /* NOLINT(bugprone-reserved-identifier) */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tilecheck_backend.h>
#include <unistd.h>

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

static tilecheck_status copy(const tilecheck_call* call) {
  if (call->x.type != TILECHECK_F32) return TILECHECK_UNSUPPORTED;
  char* const out = call->out.data;
  const size_t bytes = call->out.size * sizeof(float);
  memcpy(out, call->x.data, bytes);
  if (call->out.size < 5) return TILECHECK_OK;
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
  static const tilecheck_kernel kernel = {"copy", copy, 0};
  static tilecheck_backend backend = {TILECHECK_ABI_VERSION, 1, &kernel, "faulty", "libfault 1.2"};
  log_process(getpid());
  if (fault_is("newer")) ++backend.abi_version;
  return fault_is("no device") ? NULL : &backend;
}
