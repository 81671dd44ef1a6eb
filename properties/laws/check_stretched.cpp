#include "properties/laws/check_stretched.h"

#include <algorithm>
#include <deque>

#include "properties/campaign/coverage.h"
#include "properties/laws/body.h"
#include "properties/laws/compare.h"
#include "reference/oracle/evaluator.h"
#include "reference/programs/stretch.h"

namespace tilecheck::properties {

using namespace reference;

namespace {

// Comparing stops at this many wrong results, since each costs a hundred times what a right one
// does.
constexpr int64_t kMostWrongResults = 1 << 25;
constexpr int64_t kRememberedResults = 1 << 16;

/// An element that is not what the core says, and how many such there are.
struct Departures {
  int64_t count = 0;
  int64_t index = 0;
  int64_t in_core = 0;
  Bits code = 0;

  void add(int64_t at, int64_t at_in_core, Bits found) {
    if (count++ == 0) *this = {1, at, at_in_core, found};
  }
};

Mismatch placed(Mismatch in_core, const Departures& departures, const Shape& full) {
  in_core.index = departures.index;
  in_core.shape = full;
  in_core.wrong = departures.count;
  return in_core;
}

/// The row-major index in a view that permutes and indexes, of an element of its tensor.
int64_t index_in(const Placement& view, int64_t in_tensor) {
  int64_t index = 0;
  for (size_t axis = 0; axis < view.shape.size(); ++axis)
    index = index * view.shape[axis] + in_tensor / view.strides[axis] % view.shape[axis];
  return index;
}

/// Says which codes the terms allow for one result.
class Oracle {
 public:
  Oracle(const Call& call, const Terms& terms) : call_(call), terms_(terms) {}

  bool is_allowed(int64_t in_core, Bits code) {
    const size_t models = terms_.models.size();
    for (size_t i = 0; i < models + terms_.excused.size(); ++i) {
      if (i == evaluators_.size())
        evaluators_.emplace_back(call_, i < models ? terms_.models[i] : terms_.excused[i - models]);
      if (evaluators_[i].accepts(in_core, code, i < models ? terms_.ulps : 0)) return true;
    }
    return false;
  }

 private:
  const Call& call_;
  const Terms& terms_;
  std::deque<Evaluator> evaluators_;
};

class StretchedJudge {
 public:
  StretchedJudge(const Case& program, const Contract& contract)
      : case_(program),
        calls_(for_each_result(first_call(program))),
        terms_(contract.terms_for(calls_.front())) {
    for (const Call& call : calls_) wanted_.push_back(Evaluator(call, terms_.models.front()).all());
  }

  Verdict verdict(const Outcome& outcome) && {
    if (outcome.is_void()) return Verdict::without_result(outcome);
    instruction_set_ = outcome.instruction_set;
    verdict_.hung = outcome.status == Outcome::Status::hung;
    if (outcome.status != Outcome::Status::ran) fail(Law::completes, outcome.message);
    const auto is_whole = [](std::span<const uint8_t> bytes, const Tensor& tensor) {
      return std::ssize(bytes) == tensor.full_size() * tensor.array.width();
    };
    if (std::ranges::equal(outcome.lent, case_.tensors, is_whole)) {
      judge_inputs(outcome.lent);
      for (const Call& call : calls_) judge_output(call, outcome.lent[call.written().tensor]);
    } else if (!verdict_.failed()) {
      fail(Law::completes, kWrongForm);
    }
    return std::move(verdict_);
  }

 private:
  void fail(Law law, std::string_view message, std::optional<Mismatch> mismatch = std::nullopt) {
    verdict_.fail(
        {law, cell_of(case_), std::string(message), instruction_set_, std::move(mismatch)});
  }

  void judge_inputs(const std::vector<std::span<const uint8_t>>& memory) {
    for (size_t t = 0; t < memory.size(); ++t) {
      if (std::ranges::any_of(calls_, [t](const Call& c) { return c.written().tensor == t; }))
        continue;
      const Tensor& tensor = case_.tensors[t];
      Departures changed;
      for_each_departure(tensor.array, tensor.full_shape(), memory[t],
                         [&](int64_t index, int64_t in_core, Bits code) {
                           changed.add(index, in_core, code);
                           return changed.count < kMostWrongResults;
                         });
      if (changed.count > 0) return fail_on_changes(kChangedInput, tensor, changed);
    }
  }

  void fail_on_changes(std::string_view message, const Tensor& tensor, const Departures& changed) {
    Array after = tensor.array;
    after.set(changed.in_core, changed.code);
    fail(Law::touches_only_output, message,
         placed(mismatch_in(tensor.name, tensor.array, after, {changed.in_core}), changed,
                tensor.full_shape()));
  }

  void judge_output(const Call& call, std::span<const uint8_t> bytes) {
    const Tensor& tensor = case_.tensors[call.written().tensor];
    const Placement full = stretched_placement(call.step.view(call.result().name), case_.tensors);
    const Array& wanted = wanted_[call.asked];
    std::optional<Body> body;
    if (terms_.tail && layout_of(call.step, case_) == Layout::contiguous)
      body = Body::of(terms_, tensor.full_shape());
    Oracle oracle(call, body ? body->terms : terms_);
    Oracle any_path(call, terms_);
    // An allowed result takes its place in the core, so that its repeats compare equal.
    Array allowed = tensor.array;
    std::vector<int64_t> result_at(allowed.size(), -1);  // For each element that the view names.
    for (int64_t i = 0; const Address address : call.written().addresses()) {
      allowed.set(address.index, wanted.get(i));
      result_at[address.index] = i++;
    }
    Observation seen{call, wanted};
    std::set<std::pair<int64_t, Bits>> accepted;
    std::vector<int64_t> place(wanted.size(), -1);  // Where each element was wrong, if anywhere.
    Departures wrong;
    Departures outside;
    const auto judge = [&](int64_t index, int64_t stored, Bits code) {
      const int64_t in_core = result_at[stored];
      if (in_core < 0) {
        outside.add(index, stored, code);
        return outside.count < kMostWrongResults;
      }
      if (body && (index >= body->length || body->leeway > 0) &&
          !oracle.is_allowed(in_core, code) && any_path.is_allowed(in_core, code)) {
        --body->leeway;
        return true;
      }
      if (place[in_core] < 0 || seen.actual.get(in_core) != code) {
        if (accepted.contains({in_core, code}) || oracle.is_allowed(in_core, code)) {
          if (std::ssize(accepted) < kRememberedResults) accepted.emplace(in_core, code);
          allowed.set(stored, code);
          return true;
        }
        seen.actual.set(in_core, code);
        verdict_.symptoms.add(wanted.get(in_core), code, wanted.type());
      }
      // Some keep their first place and some their last, so that a sample shows both ends.
      if (place[in_core] < 0 || in_core % 2 == 1) place[in_core] = index;
      wrong.add(index, in_core, code);
      return wrong.count < kMostWrongResults;
    };
    for_each_departure(allowed, tensor.full_shape(), bytes, judge);
    if (outside.count > 0) fail_on_changes("writes outside the output view", tensor, outside);

    verdict_.elements += wanted.size();
    // The verdict shows the first result that is wrong, or else the first.
    if (!verdict_.wrong.empty() || (wrong.count == 0 && call.asked > 0)) return;
    for (int64_t i = 0; i < wanted.size(); ++i) {
      if (place[i] < 0) continue;
      verdict_.wrong.push_back(i);
      verdict_.places[i] = index_in(full, place[i]);
    }
    if (wrong.count > 0) {
      seen.actual.set(wrong.in_core, wrong.code);
      wrong.index = index_in(full, wrong.index);
      fail(Law::agrees, kWrongResult,
           placed(mismatch_in(seen, wanted, {wrong.in_core}), wrong, full.shape));
    }
    verdict_.observation = std::move(seen);
  }

  const Case& case_;
  std::vector<Call> calls_;
  Terms terms_;
  std::vector<Array> wanted_;
  std::string instruction_set_;
  Verdict verdict_;
};

}  // namespace

Verdict check_stretched(const Case& program, Backend& backend, const Contract& contract) try {
  StretchedJudge judge(program, contract);
  if (backend.description().takes_stretched) return std::move(judge).verdict(backend.run(program));
  const auto is_too_large = [](const Tensor& t) { return t.full_size() > limits::kElements; };
  if (std::ranges::any_of(program.tensors, is_too_large))
    return {.status = Verdict::Status::unjudged, .reason = "too large for this kind of backend"};
  Outcome outcome = backend.run(unfolded(program));
  for (const Array& array : outcome.tensors) outcome.lent.emplace_back(array.bytes);
  return std::move(judge).verdict(outcome);
} catch (const Refusal&) {
  return {Verdict::Status::not_offered};  // Counts that fit the core may not fit the whole.
}

}  // namespace tilecheck::properties
