#include "conformance/backends/command_backend.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <system_error>

#include "conformance/backends/child_process.h"
#include "conformance/backends/pace.h"
#include "conformance/backends/prints.h"
#include "conformance/backends/request.h"
#include "conformance/console.h"
#include "conformance/output.h"
#include "reference/errors.h"

namespace tilecheck::conformance {
namespace {

using namespace properties;
using Status = Outcome::Status;

constexpr double kStartSeconds = 120;
constexpr std::chrono::seconds kTimeToEnd{1};

/// One life of the program.
class Session {
 public:
  explicit Session(const std::vector<std::string>& words) : process_(words) {}

  /// The next message or, if there is none and the session is of no more use, the reason.
  std::variant<Message, Outcome> exchange(std::string_view head, std::string_view data,
                                          double seconds, Prints& prints) {
    const Stopwatch stopwatch;
    std::array unsent{head, data};
    std::optional<Message> answer;
    while (true) {
      // Read before the pipes are, so that an answer that came while we slept still counts.
      const double waited = stopwatch.seconds();
      const ChildProcess::Traffic traffic = process_.pump(unsent);
      prints.add(traffic.errors);
      try {
        if (!answer) answer = reader_.feed(traffic.output, data.size());
      } catch (const InputError& error) {
        return Outcome{.status = Status::malformed, .message = breach(error.what())};
      }
      prints.add(reader_.take_stray());
      if (answer && unsent[0].empty() && unsent[1].empty()) return *std::move(answer);
      if (traffic.wait_status) {
        return Outcome{.status = Status::crashed, .message = ending_text(*traffic.wait_status)};
      }
      if (waited > seconds) {
        return Outcome{.status = Status::hung,
                       .message = fmt::format("hangs\nno answer within {:.3g} s", seconds)};
      }
    }
  }

  void dismiss() { process_.dismiss(kTimeToEnd); }

  static std::string breach(std::string_view detail) {
    return "breaks the protocol\n" + printable(detail);
  }

 private:
  ChildProcess process_;
  MessageReader reader_;
};

Outcome unsupported(std::string message) {
  return {.status = Status::unsupported, .message = std::move(message)};
}

class CommandBackend final : public Backend {
 public:
  explicit CommandBackend(BackendCommand command) : command_(std::move(command)) {
    Hello hello = start(command_.shows_startup_prints);
    description_ = {hello.name.empty() ? command_.label : printable(hello.name), hello.versions};
    kernels_ = std::move(hello.kernels);
  }

  ~CommandBackend() override {
    if (session_) session_->dismiss();
  }

  const Description& description() const override { return description_; }

  Outcome run(const Case& single) override {
    const Op op = single.program.front().op;
    const auto kernel = kernels_.find(op);
    if (kernel == kernels_.end()) return unsupported(fmt::format("has no {}", name_of(op)));
    if (const auto missing = missing_ability(single, kernel->second)) {
      return unsupported(fmt::format("has a {} that does not take `{}`", name_of(op),
                                     kAbilityNames[static_cast<size_t>(*missing)]));
    }
    try {
      if (!session_) start(false);
    } catch (const StartError& error) {
      return {.status = Status::crashed,
              .message = fmt::format("does not start a second time\n{}", error.what())};
    }
    Prints prints;
    Outcome outcome = call(Request(single, kernel->second), paces_[op], prints);
    if (outcome.status == Status::ran || outcome.status == Status::unsupported) {
      prints.show();
    } else if (const std::string tail = prints.tail(); !tail.empty()) {
      outcome.message += "\nits last prints:" + tail;
    }
    return outcome;
  }

 private:
  Hello start(bool shows_prints) {
    Prints prints;
    const auto failure = [&](std::string_view reason) {
      session_.reset();
      return StartError(
          fmt::format("{} did not start: {}{}", command_.label, printable(reason), prints.tail()));
    };
    try {
      session_ = std::make_unique<Session>(command_.words);
      const auto answer =
          session_->exchange({}, {}, std::max(kStartSeconds, command_.timeout), prints);
      if (const auto* lost = std::get_if<Outcome>(&answer)) throw failure("it " + lost->message);
      const auto& message = std::get<Message>(answer);
      if (message.kind == "error") throw failure(message.text);
      if (message.kind != "hello") {
        throw InputError("first message", "hello", quoted_excerpt(message.kind));
      }
      Hello hello = parse_hello(message.text);
      if (shows_prints) prints.show();
      return hello;
    } catch (const InputError& error) {
      throw failure(error.what());
    } catch (const std::system_error& error) {
      throw failure(error.what());
    }
  }

  Outcome call(const Request& request, Pace& pace, Prints& prints) {
    const std::string_view block = request.block().bytes();
    const Stopwatch stopwatch;
    auto answer = session_->exchange(message_head("call", request.text(), block.size()), block,
                                     pace.allowance(block.size(), command_.timeout), prints);
    if (auto* lost = std::get_if<Outcome>(&answer)) {
      session_.reset();
      return std::move(*lost);
    }
    const auto& [kind, text, data] = std::get<Message>(answer);
    const auto with_text = [detail = printable(text)](Status status, const char* otherwise) {
      return Outcome{.status = status, .message = detail.empty() ? otherwise : detail};
    };
    if (kind == "unsupported") return with_text(Status::unsupported, "declines the case");
    if (kind == "error") return with_text(Status::raised, "reports an error");
    if (kind == "malformed") return with_text(Status::malformed, "gives a wrong shape or type");
    if (kind != "done" || data.size() != block.size()) {
      session_.reset();
      const InputError error(
          "answer",
          fmt::format("done with {} bytes, unsupported, error or malformed", block.size()),
          fmt::format("{} with {} bytes", quoted_excerpt(kind), data.size()));
      return {.status = Status::malformed, .message = Session::breach(error.what())};
    }
    pace.record(block.size(), stopwatch.seconds());
    if (auto overrun = request.block().overrun(data)) {
      if (request.block().is_breached(data)) session_.reset();
      return {.status = Status::strayed, .message = *std::move(overrun)};
    }
    return {.tensors = request.tensors_after(data)};
  }

  BackendCommand command_;
  Description description_;
  std::map<Op, Abilities> kernels_;
  std::map<Op, Pace> paces_;
  std::unique_ptr<Session> session_;
};

}  // namespace

std::unique_ptr<Backend> make_command_backend(const BackendCommand& command) {
  return std::make_unique<CommandBackend>(command);
}

}  // namespace tilecheck::conformance
