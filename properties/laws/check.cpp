#include "properties/laws/check.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "properties/campaign/coverage.h"
#include "properties/laws/body.h"
#include "properties/laws/check_stretched.h"
#include "properties/laws/compare.h"
#include "reference/oracle/evaluator.h"
#include "reference/programs/interpreter.h"
#include "reference/programs/stretch.h"

namespace tilecheck::properties {

using namespace reference;

namespace {

using Status = Outcome::Status;

bool is_single_op(const Case& program) {
  return program.program.size() == 1 && computes_elements(program.program.front().op);
}

bool needs_a_behaviour(const Call& call) {
  const Behaviour& b = call.behaviour;
  return b.stochastic || b.trap_invalid || b.trap_divide_by_zero || b.trap_overflow;
}

std::string refusal_text(const std::string& rule, std::optional<int64_t> index) {
  if (rule.empty()) return "no refusal";
  return index ? fmt::format("{} at element {}", rule, *index) : rule;
}

/// Holds one outcome to the laws, the gravest first.
class Judge {
 public:
  Judge(const Case& program, Execution expected, Terms terms, Outcome outcome)
      : case_(program),
        expected_(std::move(expected)),
        terms_(std::move(terms)),
        outcome_(std::move(outcome)) {
    if (!terms_.is_exact()) return;
    for (const auto& [tensor, array] : program.expect) expected_.tensors[tensor] = array;
  }

  Verdict verdict(Backend& backend) && {
    if (outcome_.is_void()) return Verdict::without_result(outcome_);
    verdict_.hung = outcome_.status == Status::hung;
    verdict_.copied = outcome_.copied;
    if (completes() && refuses_alike()) {
      verdict_.elements = expected_.elements;
      if (is_single_op(case_) && !expected_.refusal) {
        judge_single_op(backend);
      } else {
        judge_memory();
      }
    }
    return std::move(verdict_);
  }

 private:
  bool fail(Law law, std::string_view message, std::optional<Mismatch> mismatch = std::nullopt) {
    verdict_.fail(
        {law, cell_of(case_), std::string(message), outcome_.instruction_set, std::move(mismatch)});
    return false;
  }

  /// Whether there are results to judge. A kernel that strayed may still have given some.
  bool completes() {
    if (outcome_.status != Status::ran && outcome_.status != Status::refused) {
      fail(Law::completes, outcome_.message);
      if (outcome_.tensors.empty()) return false;
    }
    const auto same_form = [](const Array& x, const Array& y) {
      return x.shape == y.shape && x.bytes.size() == y.bytes.size();
    };
    return std::ranges::equal(outcome_.tensors, expected_.tensors, same_form) ||
           fail(Law::completes, kWrongForm);
  }

  bool refuses_alike() {
    const std::optional<Refusal>& refusal = expected_.refusal;
    const std::string rule = !case_.refused.empty() ? case_.refused
                             : refusal              ? refusal->rule()
                                                    : "";
    const std::optional<int64_t> index = refusal ? refusal->index() : std::nullopt;
    if (rule == outcome_.rule && index == outcome_.index) return true;
    return fail(Law::same_refusals,
                fmt::format("does not refuse as the semantics do\nrequired {}, found {}{}{}",
                            refusal_text(rule, index), refusal_text(outcome_.rule, outcome_.index),
                            outcome_.message.empty() ? "" : "\n", outcome_.message));
  }

  /// The first tensor that differs, as a failure of the law.
  bool memory_agrees(Law law, const std::function<std::string(size_t)>& message) {
    for (size_t t = 0; t < case_.tensors.size(); ++t) {
      const Array& wanted = expected_.tensors[t];
      const Array& got = outcome_.tensors[t];
      if (wanted.encoding != got.encoding)
        return fail(law, "leaves a tensor with the wrong format or scale");
      const std::vector<int64_t> wrong = differences(wanted, got, &expected_.computed[t]);
      if (!wrong.empty())
        return fail(law, message(t), mismatch_in(case_.tensors[t].name, wanted, got, wrong));
    }
    return true;
  }

  void judge_memory() {
    if (expected_.refusal && expected_.refusal->index()) {  // A trap leaves its op's output open.
      for (const Result& open : expected_.last_call.value().results)
        open.placement.scatter(open.placement.gather(outcome_.tensors), expected_.tensors);
    }
    memory_agrees(Law::agrees, [](size_t /*tensor*/) { return std::string(kWrongResult); });
  }

  void judge_single_op(Backend& backend) {
    std::vector<Observation> results;
    std::vector<Array> wanted;
    std::set<size_t> outputs;
    for (Call& call : for_each_result(std::move(expected_.last_call).value())) {
      wanted.push_back(call.written().gather(expected_.tensors));
      Array actual = call.written().gather(outcome_.tensors);
      call.written().scatter(actual, expected_.tensors);
      for (const size_t tensor : call.step.view(call.result().name).sources())
        outputs.insert(tensor);
      results.push_back({std::move(call), std::move(actual)});
    }
    memory_agrees(Law::touches_only_output, [&](size_t tensor) {
      return outputs.contains(tensor) ? "writes outside the output view"
                                      : std::string(kChangedInput);
    });

    // The verdict shows the first result that is wrong, or else the first.
    std::optional<size_t> shown;
    for (size_t r = 0; r < results.size(); ++r) {
      const Observation& seen = results[r];
      const Array computed = seen.call.written().gather(expected_.computed);
      std::vector<int64_t> wrong = differences(wanted[r], seen.actual, &computed);
      if (terms_.tail && layout_of(seen.call.step, case_, outcome_.copied) == Layout::contiguous) {
        wrong = rejected_in_place(seen, terms_, std::move(wrong));
      } else if (!terms_.is_exact()) {
        wrong = rejected(seen, terms_, std::move(wrong));
      }
      for (const int64_t i : wrong)
        verdict_.symptoms.add(wanted[r].get(i), seen.actual.get(i), wanted[r].type());
      if (wrong.empty() || shown) continue;
      shown = r;
      verdict_.wrong = std::move(wrong);
      fail_on_values(seen, wanted[r]);
    }
    const bool compares_layouts =
        leaves_a_choice() && terms_.layout_independent && backend.description().interactive;
    for (size_t r = 0; r < results.size() && compares_layouts && !verdict_.failed(); ++r) {
      judge_layout(backend, results[r]);
      if (verdict_.failed()) shown = r;
    }
    verdict_.observation = std::move(results[shown.value_or(0)]);
  }

  void fail_on_values(const Observation& seen, const Array& wanted) {
    const OpDefinition& op = definition_of(seen.call.step.op);
    const Mismatch mismatch = mismatch_in(seen, wanted, verdict_.wrong);
    if (op.counts() && terms_.is_exact() && !op.counts_add_up(seen.call, seen.actual)) {
      fail(Law::counts_add_up, "gives counts that do not add up to the number of elements",
           mismatch);
    } else {
      fail(Law::agrees, kWrongResult, mismatch);
    }
  }

  /// With one right answer, agreeing implies the same bits under any layout.
  bool leaves_a_choice() const {
    return terms_.models.size() > 1 || terms_.ulps > 0 || terms_.models[0].is_loose();
  }

  /// Runs the same inputs again: contiguous, on the default machine, and backwards if the op
  /// allows.
  void judge_layout(Backend& backend, const Observation& seen) {
    const bool backwards = is_element_wise(seen.call.step.op);
    std::vector<int64_t> order(seen.actual.size());
    std::iota(order.rbegin(), order.rend(), 0);
    const auto again =
        observe(backend, backwards ? reshaped(groups_holding(seen.call, order), seen.actual.shape)
                                   : seen.call);
    if (!again) return;
    Array other = seen.actual;
    for (int64_t i = 0; i < other.size(); ++i)
      other.set(i, again->actual.get(backwards ? order[i] : i));
    const std::vector<int64_t> wrong = differences(other, seen.actual);
    if (wrong.empty()) return;
    for (const int64_t i : wrong)
      verdict_.symptoms.add(other.get(i), seen.actual.get(i), other.type());
    fail(Law::layout_independent,
         "gives other bits for the same inputs in another layout\nexpected is what it gives there",
         mismatch_in(seen, other, wrong));
  }

  const Case& case_;
  Execution expected_;
  Terms terms_;
  Outcome outcome_;
  Verdict verdict_;
};

/// Ends a step-by-step run early, with the reason.
template <typename Reason>
struct Stop : std::exception {
  explicit Stop(Reason given) : reason(std::move(given)) {}
  Reason reason;
};

Outcome outcome_of(Execution execution) {
  Outcome outcome{.tensors = std::move(execution.tensors)};
  if (const auto& refusal = execution.refusal) {
    outcome = {Status::refused, std::move(outcome.tensors), refusal->rule(), refusal->index(),
               refusal->what()};
  }
  return outcome;
}

/// A contract with several answers overrules a case's `expect`, unless that is none of the exact
/// result, the backend's and one that the contract allows.
void judge_expectations(const Case& program, std::span<const Array> actual,
                        const Contract& contract, Verdict& verdict) {
  if (program.expect.empty() || verdict.status != Verdict::Status::passed) return;
  const Execution exact = execute(program);
  std::vector<Array> allowed = exact.tensors;
  if (is_single_op(program) && !exact.refusal) {
    std::vector<Array> said = exact.tensors;
    for (const auto& [tensor, array] : program.expect) said[tensor] = array;
    for (const Call& call : for_each_result(exact.last_call.value())) {
      Observation claim{call, call.written().gather(said)};
      const Array exact_output = call.written().gather(exact.tensors);
      for (const int64_t i : rejected(claim, contract.terms_for(call)))
        claim.actual.set(i, exact_output.get(i));
      call.written().scatter(claim.actual, allowed);
    }
  }
  for (const auto& [tensor, array] : program.expect) {
    const std::vector<int64_t> ruled_out = differences(array, allowed[tensor]);
    std::vector<int64_t> wrong;
    std::ranges::set_intersection(ruled_out, differences(array, actual[tensor]),
                                  std::back_inserter(wrong));
    if (wrong.empty()) continue;
    verdict.observation.reset();
    return verdict.fail({Law::agrees, cell_of(program),
                         "does not give what the case expects, which the contract rules out", "",
                         mismatch_in(program.tensors[tensor].name, array, actual[tensor], wrong)});
  }
}

/// Judges each op from the inputs that the backend's own earlier results gave it.
Verdict check_by_steps(const Case& program, Execution exact, Backend& backend,
                       const Contract& contract) {
  try {
    Execution run = execute(program, [&](const Call& call) {
      Verdict verdict = needs_a_behaviour(call) ? Verdict{Verdict::Status::not_offered}
                                                : check(plain_case(call), backend, contract);
      if (verdict.status != Verdict::Status::passed || !verdict.observation)
        throw Stop(std::move(verdict));
      if (call.asked == 0) return std::move(verdict.observation->actual);
      std::optional<Observation> later = observe(backend, call);
      if (!later) throw Stop(Verdict{Verdict::Status::not_offered});
      return std::move(later->actual);
    });
    if (!contract.is_exact()) {
      Verdict verdict{run.calls > 0 ? Verdict::Status::passed : Verdict::Status::not_offered,
                      run.elements};
      judge_expectations(program, run.tensors, contract, verdict);
      return verdict;
    }
    return Judge(program, std::move(exact), {}, outcome_of(std::move(run))).verdict(backend);
  } catch (Stop<Verdict>& stop) {
    return std::move(stop.reason);
  }
}

}  // namespace

Verdict Verdict::without_result(const Outcome& outcome) {
  return {.status = outcome.status == Outcome::Status::unsupported ? Status::declined
                    : outcome.status == Outcome::Status::unjudged  ? Status::unjudged
                                                                   : Status::not_offered,
          .reason = outcome.message.substr(0, outcome.message.find('\n'))};
}

Outcome run_reference(const Case& program, const Kernel& kernel) {
  return outcome_of(execute(program, kernel));
}

Verdict check(const Case& program, Backend& backend, const Contract& contract) {
  if (is_stretched(program)) return check_stretched(program, backend, contract);
  const bool single = is_single_op(program);
  const bool whole = backend.description().whole_programs;
  Terms terms;
  Execution expected = execute(program, [&](const Call& call) {
    if (single) terms = contract.terms_for(call);
    return Evaluator(call, terms.models.front()).all();
  });
  const bool refused = expected.refusal || !program.refused.empty();
  if (expected.indeterminate || (!whole && (refused || expected.calls == 0)))
    return {Verdict::Status::not_offered};
  if (!single && (!whole || (!contract.is_exact() && !refused)))
    return check_by_steps(program, std::move(expected), backend, contract);
  Outcome outcome = backend.run(program);
  const bool overrules = !terms.is_exact() && !program.expect.empty();
  const std::vector<Array> actual = overrules ? outcome.tensors : std::vector<Array>();
  Verdict verdict =
      Judge(program, std::move(expected), std::move(terms), std::move(outcome)).verdict(backend);
  if (overrules) judge_expectations(program, actual, contract, verdict);
  return verdict;
}

Outcome run_program(const Case& program, Backend& backend) {
  if (backend.description().whole_programs || is_single_op(program)) return backend.run(program);
  try {
    return run_reference(program, [&](const Call& call) {
      const Case plain = plain_case(call);
      Outcome outcome = needs_a_behaviour(call) ? Outcome{Status::not_offered} : backend.run(plain);
      if (outcome.status != Status::ran) throw Stop(std::move(outcome));
      return std::move(outcome.tensors[plain.program.front().view(call.result().name).tensor]);
    });
  } catch (Stop<Outcome>& stop) {
    return std::move(stop.reason);
  }
}

}  // namespace tilecheck::properties
