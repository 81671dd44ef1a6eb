#include "conformance/backends/command_backend.h"

#include <fmt/format.h>

#include <algorithm>
#include <system_error>

#include "conformance/backends/abilities.h"
#include "conformance/backends/memory_shortage.h"
#include "conformance/backends/pace.h"
#include "conformance/backends/request.h"
#include "conformance/backends/session.h"
#include "conformance/system/console.h"
#include "conformance/system/output.h"
#include "properties/support/fitting.h"
#include "reference/errors.h"
#include "reference/programs/stretch.h"

namespace tilecheck::conformance {

using namespace reference;

namespace {

using namespace properties;
using Status = Outcome::Status;

constexpr double kStartSeconds = 120;

Outcome not_offered(std::string message) {
  return {.status = Status::not_offered, .message = std::move(message)};
}

/// What an answer says by itself. Throws InputError.
Outcome outcome_of_answer(const Message& answer, size_t data_bytes) {
  const auto with_text = [detail = printable(answer.text)](Status status, const char* otherwise) {
    return Outcome{.status = status, .message = detail.empty() ? otherwise : detail};
  };
  const std::string& kind = answer.kind;
  if (kind == "done" && answer.data_bytes == data_bytes) return {};
  if (kind == "unsupported") return with_text(Status::unsupported, "declines the case");
  if (kind == "error") return with_text(Status::raised, "reports an error");
  if (kind == "malformed") return with_text(Status::malformed, "gives a wrong shape or type");
  throw InputError("answer",
                   fmt::format("done with {} bytes, unsupported, error or malformed", data_bytes),
                   fmt::format("{} with {} bytes", quoted_excerpt(kind), answer.data_bytes));
}

/// The message for the gravest thing that a kernel did beside its op. A changed mode gives way to
/// an error, since that is what kept the kernel from restoring it.
std::optional<std::string> misconduct(const Strays& strays, const GuardedBlock& block,
                                      Status status) {
  if (status == Status::unjudged) return std::nullopt;
  if (strays.access && strays.access->is_write) return block.stray_text(*strays.access);
  if (auto overrun = status == Status::ran ? block.overrun() : std::nullopt) return overrun;
  if (strays.access) return block.stray_text(*strays.access);
  if (strays.mode && (status == Status::ran || status == Status::unsupported)) {
    return "changes the floating-point mode\nit leaves changed: " + printable(*strays.mode);
  }
  return std::nullopt;
}

class CommandBackend final : public Backend, public Fencing {
 public:
  explicit CommandBackend(BackendCommand command)
      : command_(std::move(command)), pace_(command_.timeout) {
    Hello hello = start(command_.shows_startup_prints);
    description_ = {.name = hello.name.empty() ? command_.label : printable(hello.name),
                    .versions = hello.versions,
                    .takes_stretched = true};
    kernels_ = std::move(hello.kernels);
    for (auto& [op, offer] : kernels_) {
      description_.kernels[op] = {offer.limits, undeclared_abilities(op, offer.abilities)};
    }
  }

  ~CommandBackend() override {
    if (session_) session_->dismiss();
  }

  const Description& description() const override { return description_; }

  void keep_alignment(int64_t bytes) override {
    for (auto& [op, offer] : kernels_)
      offer.limits.alignment = std::max(offer.limits.alignment, bytes);
  }

  Outcome run(const Case& single) override {
    const Op op = single.program.front().op;
    const auto kernel = kernels_.find(op);
    if (kernel == kernels_.end()) return not_offered(fmt::format("has no {}", name_of(op)));
    if (const auto missing = missing_ability(single, kernel->second.abilities)) {
      return not_offered(fmt::format("has a {} that does not take `{}`", name_of(op), *missing));
    }
    const Request request(single, kernel->second);
    if (is_stretched(single) && !request.copied().empty()) {
      return not_offered(fmt::format("has a {} that would need a copy of a large {}", name_of(op),
                                     request.copied().front()));
    }
    if (auto failure = session_ ? std::nullopt : restart()) return *std::move(failure);
    try {
      Outcome outcome = excusing_shortage(single, call(op, request));
      if (outcome.is_void()) arena_.release();
      return outcome;
    } catch (const OutOfMemory& error) {
      return shortage(error.what());
    }
  }

 private:
  Hello start(bool shows_prints) {
    Reply reply;
    const auto failure = [&](std::string_view reason) {
      session_.reset();
      return StartError(fmt::format("{} did not start: {}{}", command_.label, printable(reason),
                                    reply.prints.tail()));
    };
    try {
      session_ = std::make_unique<Session>(command_.words, arena_.file());
    } catch (const std::system_error& error) {
      throw failure(error.what());
    }
    reply = session_->greeting(std::max(kStartSeconds, command_.timeout));
    const auto& [kind, text, data_bytes] = reply.answer;
    if (reply.loss) throw failure("it " + reply.loss->message);
    if (kind == "error") throw failure(text);
    if (kind == "refused") throw InputError(failure(text).what());
    try {
      if (kind != "hello") throw InputError("first message", "hello", quoted_excerpt(kind));
      Hello hello = parse_hello(text);
      if (hello.memory == Memory::shared && !arena_.file().is_open()) {
        throw InputError("hello", "memory that is not shared, as none was offered", "shared");
      }
      memory_ = hello.memory;
      if (shows_prints) reply.prints.show();
      return hello;
    } catch (const InputError& error) {
      throw failure(error.what());
    }
  }

  /// Gives the outcome of the case if the program does not start.
  std::optional<Outcome> restart() {
    if (is_interrupted()) return interruption();
    try {
      start(false);
      return std::nullopt;
    } catch (const std::runtime_error& error) {
      if (is_interrupted()) return interruption();
      return Outcome{.status = Status::crashed,
                     .message = fmt::format("does not start a second time\n{}", error.what())};
    }
  }

  Outcome call(Op op, const Request& request) {
    const GuardedBlock block = request.lay_out(arena_, memory_);
    const std::vector<std::span<char>> parts = block.parts();
    const size_t data_bytes = total_size(parts);
    Reply reply = session_->exchange(message_head("call", request.text(block), data_bytes), parts,
                                     pace_.allowance(op, block.size()));
    Outcome outcome;
    try {
      outcome = reply.loss ? *reply.loss : outcome_of_answer(reply.answer, data_bytes);
    } catch (const InputError& error) {
      outcome = reply.loss.emplace(breach(error));
    }
    outcome.copied = request.copied();
    if (outcome.status == Status::hung) pace_.record_hang();
    if (outcome.status == Status::ran) {
      pace_.record(op, block.size(), reply.seconds);
      request.collect(block, outcome);
    }
    if (reply.loss || block.is_breached()) session_.reset();

    if (auto message = misconduct(reply.strays, block, outcome.status)) {
      if (outcome.status != Status::ran) *message += "\nthen: " + outcome.message;
      outcome.status = Status::strayed;
      outcome.message = *std::move(message);
    }
    if (outcome.status == Status::ran || outcome.status == Status::unsupported) {
      reply.prints.show();
    } else if (const std::string tail = reply.prints.tail(); !tail.empty()) {
      outcome.message += "\nits last prints:" + tail;
    }
    return outcome;
  }

  BackendCommand command_;
  Description description_;
  std::map<Op, Offer> kernels_;
  Pace pace_;
  Arena arena_{true};
  Memory memory_ = Memory::block;
  std::unique_ptr<Session> session_;
};

}  // namespace

std::unique_ptr<Backend> make_command_backend(const BackendCommand& command) {
  return std::make_unique<CommandBackend>(command);
}

}  // namespace tilecheck::conformance
