#include "conformance/backends/child_process.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <system_error>

namespace tilecheck::conformance {
namespace {

constexpr int kPipeBytes = 1 << 18;
constexpr int kMomentMs = 50;
constexpr int kFirstToBeKilled = 1000;
constexpr int kMemoryNumber = Descriptor::kLowest - 1;
constexpr std::string_view kMemoryVariable = "TILECHECK_MEMORY=";

std::vector<char*> pointers_to(const std::vector<std::string>& words) {
  std::vector<char*> pointers(words.size() + 1);
  std::ranges::transform(words, pointers.begin(),
                         [](const std::string& word) { return const_cast<char*>(word.c_str()); });
  return pointers;
}

/// A launcher may pass the variable on and not the file, so it says how to know the file.
std::vector<std::string> environment_with(const Descriptor& memory) {
  std::vector<std::string> variables;
  for (char** variable = environ; *variable != nullptr; ++variable) {
    if (!std::string_view(*variable).starts_with(kMemoryVariable))
      variables.emplace_back(*variable);
  }
  if (struct stat file{}; fstat(memory.get(), &file) == 0) {
    variables.push_back(
        fmt::format("{}{} {} {}", kMemoryVariable, kMemoryNumber, file.st_dev, file.st_ino));
  }
  return variables;
}

/// While SIGCHLD is ignored, as a parent may leave it, the system discards how children end.
void keep_endings() {
  struct sigaction action {};
  sigaction(SIGCHLD, nullptr, &action);
  if (action.sa_handler == SIG_IGN) std::signal(SIGCHLD, SIG_DFL);
}

/// `streams` become the standard three. A `group` of 0 makes a new one.
pid_t spawn(const std::vector<std::string>& command, std::array<int, 3> streams,
            const Descriptor& memory, pid_t group) {
  const std::vector<char*> words = pointers_to(command);
  const std::vector<std::string> environment = environment_with(memory);
  const std::vector<char*> variables = pointers_to(environment);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int i = 0; i < 3; ++i) posix_spawn_file_actions_adddup2(&actions, streams[i], i);
  if (memory.is_open()) posix_spawn_file_actions_adddup2(&actions, memory.get(), kMemoryNumber);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  for (const int signal : {SIGPIPE, SIGTTIN, SIGTTOU}) sigaddset(&signals, signal);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setpgroup(&attributes, group);
  posix_spawnattr_setflags(&attributes,
                           POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
  pid_t id = 0;
  const int error =
      posix_spawnp(&id, words[0], &actions, &attributes, words.data(), variables.data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw std::system_error(error, std::generic_category(), command[0]);
  return id;
}

void reap(pid_t id) {
  while (waitpid(id, nullptr, 0) < 0 && errno == EINTR) {
  }
}

}  // namespace

ChildProcess::Pipe::Pipe() {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) {
    throw std::system_error(errno, std::generic_category(), "pipe");
  }
  from.adopt(ends[0]);
  to.adopt(ends[1]);
}

ChildProcess::ChildProcess(const std::vector<std::string>& command, const Descriptor& memory)
    : output_buffer_(kPipeBytes), errors_buffer_(kPipeBytes) {
  keep_endings();
  // The keeper leads the group and waits on a pipe that only this process can write, so it wakes
  // when this process dies. PR_SET_PDEATHSIG would miss grandchildren, and fire when the
  // starting thread ends.
  const int lifeline = lifeline_.from.get();
  keeper_ = spawn({"/bin/sh", "-c", "trap '' HUP INT TERM; read line; kill -s KILL 0"},
                  {lifeline, lifeline, lifeline}, {}, 0);
  try {
    child_ =
        spawn(command, {input_.from.get(), output_.to.get(), errors_.to.get()}, memory, keeper_);
  } catch (const std::system_error&) {
    kill_group();
    throw;
  }
  const rlimit no_core_files{0, 0};  // Shrinking a crash repeats it hundreds of times.
  prlimit(child_, RLIMIT_CORE, &no_core_files, nullptr);
  // If memory runs out, the system should kill the child, so that the run can go on.
  std::ofstream(fmt::format("/proc/{}/oom_score_adj", child_)) << kFirstToBeKilled;
  // input_.from stays open here, so that writing to a dead child raises no SIGPIPE.
  output_.to.reset();
  errors_.to.reset();
  fcntl(input_.to.get(), F_SETFL, O_NONBLOCK);
  fcntl(input_.to.get(), F_SETPIPE_SZ, kPipeBytes);
  fcntl(output_.from.get(), F_SETPIPE_SZ, kPipeBytes);
}

ChildProcess::~ChildProcess() { kill_group(); }

void ChildProcess::kill_group() {
  kill(-keeper_, SIGKILL);
  if (child_ != 0 && !wait_status_) {
    kill(child_, SIGKILL);  // It may have left the group.
    reap(child_);
  }
  reap(keeper_);
}

bool ChildProcess::has_ended() {
  int status = 0;
  if (!wait_status_ && waitpid(child_, &status, WNOHANG) == child_) wait_status_ = status;
  return wait_status_.has_value();
}

/// The terminal stops the whole group, so the keeper shows it whichever process was the cause.
bool ChildProcess::wants_terminal() const {
  siginfo_t stop{};
  return waitid(P_PID, keeper_, &stop, WSTOPPED | WNOHANG | WNOWAIT) == 0 && stop.si_pid != 0 &&
         (stop.si_status == SIGTTIN || stop.si_status == SIGTTOU);
}

bool ChildProcess::is_stopped() const {
  std::error_code error;
  for (std::filesystem::directory_iterator entry("/proc", error), end; entry != end;
       entry.increment(error)) {
    const pid_t id = std::atoi(entry->path().filename().c_str());
    if (id == 0 || id == keeper_ || (id != child_ && getpgid(id) != keeper_)) continue;
    std::string line;
    std::getline(std::ifstream(entry->path() / "stat"), line);
    // The state follows the program's name. A small t is a stop under a debugger.
    const size_t name_end = line.rfind(") ");
    if (name_end != std::string::npos && std::toupper(line[name_end + 2]) == 'T') return true;
  }
  return false;
}

/// Whether anything is left to send.
bool ChildProcess::send(std::span<std::string_view> unsent) {
  std::vector<iovec> parts;
  for (const std::string_view part : unsent) {
    if (!part.empty()) parts.push_back({const_cast<char*>(part.data()), part.size()});
  }
  if (parts.empty()) return false;
  size_t written = std::max<ssize_t>(writev(input_.to.get(), parts.data(), parts.size()), 0);
  for (std::string_view& part : unsent) {
    const size_t taken = std::min(written, part.size());
    part.remove_prefix(taken);
    written -= taken;
  }
  return !std::ranges::all_of(unsent, &std::string_view::empty);
}

std::string_view ChildProcess::drain(Descriptor& source, std::vector<char>& buffer) {
  const ssize_t count = read(source.get(), buffer.data(), buffer.size());
  if (count == 0) source.reset();
  return {buffer.data(), static_cast<size_t>(std::max<ssize_t>(count, 0))};
}

ChildProcess::Traffic ChildProcess::pump(std::span<std::string_view> unsent) {
  std::array<pollfd, 3> watched{{{output_.from.get(), POLLIN, 0},
                                 {errors_.from.get(), POLLIN, 0},
                                 {send(unsent) ? input_.to.get() : -1, POLLOUT, 0}}};
  const bool is_ending = wait_status_ || output_.from.get() < 0;
  const int ready = poll(watched.data(), watched.size(), is_ending ? 1 : kMomentMs);
  Traffic traffic;
  if (watched[0].revents != 0) traffic.output = drain(output_.from, output_buffer_);
  if (watched[1].revents != 0) traffic.errors = drain(errors_.from, errors_buffer_);
  // The end of the pipes is no sign of its end: a grandchild may hold them open.
  if (ready == 0) {
    traffic.wait_status = wait_status_;
    traffic.wants_terminal = !has_ended() && wants_terminal();
  }
  return traffic;
}

void ChildProcess::dismiss(std::chrono::milliseconds patience) {
  input_.to.reset();
  const auto deadline = std::chrono::steady_clock::now() + patience;
  while (!has_ended() && std::chrono::steady_clock::now() < deadline) pump({});
}

}  // namespace tilecheck::conformance
