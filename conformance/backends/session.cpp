#include "conformance/backends/session.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <mutex>
#include <set>
#include <thread>

#include "conformance/backends/ending.h"
#include "conformance/backends/signatures.h"
#include "conformance/system/console.h"
#include "conformance/system/output.h"
#include "reference/errors.h"

namespace tilecheck::conformance {

using namespace properties;

namespace {

using properties::Outcome;

constexpr std::chrono::seconds kTimeToEnd{1};
constexpr double kSecondsOnceInterrupted = 1;
constexpr double kSecondsBetweenSignals = 2;  // That a scheduler sends to the processes of a job.
constexpr std::chrono::milliseconds kGlance{10};

/// Counts the time for which both this process and the child were running.
class RunningTime {
 public:
  explicit RunningTime(const ChildProcess& child) : child_(child) {}

  double seconds() const { return counted_ + pending_; }

  /// Call it after each short wait. Gives the time that is known not to have been spent stopped.
  double advance() {
    const double now = stopwatch_.seconds();
    pending_ += std::min(now - std::exchange(last_, now), kLongestWait);
    if (pending_ < kSecondsBetweenLooks) return counted_;
    if (!child_.is_stopped()) {
      counted_ += pending_;
    } else if (!std::exchange(has_told_, true)) {
      std::fputs("tilecheck: waiting for the backend, which is suspended\n", stderr);
    }
    pending_ = 0;
    return counted_;
  }

 private:
  static constexpr double kLongestWait = 0.1;  // In a longer one, this process was itself stopped.
  static constexpr double kSecondsBetweenLooks = 0.25;

  const ChildProcess& child_;
  Stopwatch stopwatch_;
  double last_ = 0;
  double counted_ = 0;
  double pending_ = 0;
  bool has_told_ = false;
};

/// A job's processes are signalled one by one, so ours may be still to come. Shrinking repeats an
/// ending hundreds of times, so one that has proved to be the backend's own is not waited on again.
bool ended_with_the_job(const std::string& ending) {
  static std::mutex mutex;
  static std::set<std::string> own_endings;
  const std::lock_guard lock(mutex);
  if (!own_endings.contains(ending)) {
    for (const Stopwatch waited; !is_interrupted() && waited.seconds() < kSecondsBetweenSignals;) {
      std::this_thread::sleep_for(kGlance);
    }
    own_endings.insert(ending);
  }
  return is_interrupted();
}

Outcome outcome_of_ending(int wait_status) {
  std::string ending = ending_text(wait_status);
  if (!is_own_fault(wait_status) && ended_with_the_job(ending)) return interruption();
  return {.status = Outcome::Status::crashed, .message = std::move(ending)};
}

}  // namespace

Reply Session::greeting(double seconds) {
  Reply reply = exchange({}, {}, seconds);
  if (reply.loss || reply.answer.kind != "signatures") return reply;
  const std::string signatures = signatures_text();
  return exchange(message_head("signatures", "", signatures.size()) + signatures, {}, seconds,
                  std::move(reply.prints));
}

Reply Session::exchange(std::string_view head, std::span<const std::span<char>> parts,
                        double seconds, Prints earlier_prints) {
  std::vector unsent{head};
  for (const std::span<char> part : parts) unsent.emplace_back(part.data(), part.size());
  const size_t data_bytes = total_size(parts);
  const Stopwatch stopwatch;
  RunningTime time(process_);
  Reply reply{.prints = std::move(earlier_prints)};
  bool is_answered = false;
  while (!reply.loss) {
    // Read before the pipes are, so that an answer that came while we slept still counts.
    const double waited = time.advance();
    const ChildProcess::Traffic traffic = process_.pump(unsent);
    reply.prints.add(traffic.errors);
    try {
      for (std::string_view bytes = traffic.output; !is_answered; bytes = {}) {
        std::optional<Message> message = reader_.feed(bytes, data_bytes, parts);
        if (!message) break;
        is_answered = message->kind != "stray";
        if (!is_answered) reply.strays.add(message->text);
        reply.answer = *std::move(message);
      }
    } catch (const reference::InputError& error) {
      reply.loss = breach(error);
      break;
    }
    reply.prints.add(reader_.take_stray());
    if (is_answered && std::ranges::all_of(unsent, &std::string_view::empty)) break;
    if (traffic.wait_status) {
      reply.loss = outcome_of_ending(*traffic.wait_status);
    } else if (is_interrupted() && stopwatch.seconds() > kSecondsOnceInterrupted) {
      reply.loss = interruption();
    } else if (traffic.wants_terminal) {
      reply.loss = {.status = Outcome::Status::raised,
                    .message =
                        "asks for input on the terminal\n"
                        "A backend cannot prompt. For ssh, log in once to accept the host's "
                        "key, and use a key or a ControlMaster connection."};
    } else if (waited > seconds) {
      reply.loss = {.status = Outcome::Status::hung,
                    .message = fmt::format("hangs\nno answer within {:.3g} s", seconds)};
    }
  }
  time.advance();
  reply.seconds = time.seconds();
  return reply;
}

void Session::dismiss() { process_.dismiss(kTimeToEnd); }

Outcome breach(const std::exception& error) {
  return {.status = Outcome::Status::malformed,
          .message = "breaks the protocol\n" + printable(error.what())};
}

Outcome interruption() {
  return {.status = Outcome::Status::unjudged, .message = "was interrupted by a signal to the job"};
}

}  // namespace tilecheck::conformance
