#include "properties/gen/smaller_cases.h"

#include <deque>

#include "properties/generators/views.h"
#include "properties/reference_backend.h"
#include "properties/shrink/shrink.h"
#include "reference/errors.h"
#include "reference/programs/stretch.h"
#include "reference/signatures/op.h"

namespace tilecheck::gen {
namespace {

using reference::Case;

// A large case has hundreds of large candidates, so only about this many bytes are held at once.
constexpr size_t kBytesPerBatch = 1 << 22;

/// RapidCheck pulls candidates, whereas the shrinker pushes them to a checker. A checker that
/// passes everything is shown them all, and this one keeps the next batch.
class Candidates {
 public:
  explicit Candidates(const Case& program) : failing_{program} {
    // Some passes start from the call that was observed, and the reference can supply that.
    properties::ReferenceBackend backend;
    if (!is_stretched(program)) failing_.verdict = check(program, backend, {});
  }

  rc::Maybe<Case> operator()() {
    if (batch_.empty() && has_more_) fetch_batch();
    if (batch_.empty()) return rc::Nothing;
    Case next = std::move(batch_.front());
    batch_.pop_front();
    return next;
  }

 private:
  void fetch_batch() {
    size_t position = 0;
    size_t bytes = 0;
    const auto keep = [&](const Case& candidate) {
      if (position++ >= fetched_) {
        batch_.push_back(candidate);
        for (const auto& tensor : candidate.tensors) bytes += tensor.array.bytes.size();
      }
      return properties::Verdict{};
    };
    const auto is_full = [&] { return bytes >= kBytesPerBatch; };
    properties::shrink(failing_, keep, is_full);
    fetched_ += batch_.size();
    has_more_ = is_full();
  }

  properties::FailingCase failing_;
  std::deque<Case> batch_;
  size_t fetched_ = 0;
  bool has_more_ = true;
};

}  // namespace

rc::Seq<Case> smaller_cases(const Case& program) {
  const bool may_be_refused = execute(program).refusal.has_value();
  return rc::seq::filter(rc::makeSeq<Candidates>(program), [=](const Case& candidate) {
    try {
      const reference::Execution execution = execute(candidate);
      return !execution.indeterminate && (may_be_refused || !execution.refusal);
    } catch (const reference::InputError&) {
      return false;  // The candidate is past a limit.
    }
  });
}

Case case_that_copies(ViewedTensors viewed) {
  const reference::Array elements = viewed.elements();
  Case program{.tensors = std::move(viewed.tensors)};
  const reference::View out = properties::add_tensor(
      program, "out", reference::Array::zeros(elements.encoding, elements.shape));
  // The shrinker works on cases, so the view rides on the op that only moves one tensor's bits.
  const auto op = std::ranges::find_if(reference::all_ops(), [](reference::Op one) {
    return definition_of(one).moves_bits && definition_of(one).parameters.size() == 2;
  });
  program.program = {{*op, {{"x", viewed.view}, {"out", out}}}};
  return program;
}

ViewedTensors copied_by(Case program) {
  const size_t out = program.program.front().view("out").tensor;
  ViewedTensors viewed{std::move(program.tensors), program.program.front().view("x")};
  viewed.tensors.erase(viewed.tensors.begin() + static_cast<int64_t>(out));
  follow_tensors(viewed.view, [&](size_t tensor) { return tensor > out ? tensor - 1 : tensor; });
  return viewed;
}

}  // namespace tilecheck::gen
