#include "conformance/backends/ending.h"

#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <csignal>

namespace tilecheck::conformance {
namespace {

struct Signal {
  int number;
  const char* name;
  bool is_fault = false;
};

// Those that can end a process.
constexpr auto kSignals = std::to_array<Signal>({
    {SIGABRT, "ABRT", true}, {SIGBUS, "BUS", true}, {SIGFPE, "FPE", true},   {SIGILL, "ILL", true},
    {SIGSEGV, "SEGV", true}, {SIGSYS, "SYS", true}, {SIGTRAP, "TRAP", true}, {SIGALRM, "ALRM"},
    {SIGHUP, "HUP"},         {SIGINT, "INT"},       {SIGKILL, "KILL"},       {SIGPIPE, "PIPE"},
    {SIGPOLL, "POLL"},       {SIGPROF, "PROF"},     {SIGPWR, "PWR"},         {SIGQUIT, "QUIT"},
    {SIGTERM, "TERM"},       {SIGUSR1, "USR1"},     {SIGUSR2, "USR2"},       {SIGVTALRM, "VTALRM"},
    {SIGXCPU, "XCPU"},       {SIGXFSZ, "XFSZ"},
});

const Signal* signal_in(int wait_status) {
  // A shell in between, here or remote, reports a signal as 128 plus its number.
  const int number =
      WIFSIGNALED(wait_status) ? WTERMSIG(wait_status) : WEXITSTATUS(wait_status) - 128;
  const auto* const found = std::ranges::find(kSignals, number, &Signal::number);
  return found == kSignals.end() ? nullptr : found;
}

}  // namespace

std::string ending_text(int wait_status) {
  if (const Signal* signal = signal_in(wait_status)) {
    return std::string("crashes with SIG") + signal->name;
  }
  return WIFSIGNALED(wait_status)
             ? "crashes with signal " + std::to_string(WTERMSIG(wait_status))
             : "exits early with status " + std::to_string(WEXITSTATUS(wait_status));
}

bool is_own_fault(int wait_status) {
  const Signal* signal = signal_in(wait_status);
  return signal != nullptr && signal->is_fault;
}

}  // namespace tilecheck::conformance
