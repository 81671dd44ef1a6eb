#include "conformance/sweep/sweeper.h"

#include "properties/laws/body.h"

namespace tilecheck::conformance {

using namespace reference;
using namespace properties;

Sweeper::Sweeper(const Domain& domain, const Contract& contract)
    : domain_(domain),
      program_(domain.pattern),
      seen_{first_call(program_)},
      terms_(contract.terms_for(seen_.call)),
      written_(seen_.call.written().tensor) {}

/// Lends the case's inputs to the call, or takes them back, without a copy.
void Sweeper::swap_inputs() {
  for (auto& [name, array] : seen_.call.inputs)
    std::swap(array, program_.tensors[seen_.call.step.view(name).tensor].array);
}

/// Notes the elements from `first` to `last` that differ from the reference, which is known at
/// both.
void Sweeper::suspect_in(Evaluator& evaluator, int64_t first, Bits at_first, int64_t last,
                         Bits at_last) {
  const Array& actual = seen_.actual;
  const Format& format = actual.encoding.format();
  // In arithmetic, NaN at both ends may be overflow at both ends, with numbers between.
  const bool constant = at_first == at_last &&
                        (definition_of(seen_.call.step.op).converts || !format.is_nan(at_first));
  if (!constant && last - first > 1) {
    const int64_t middle = (first + last) / 2;
    suspect_in(evaluator, first, at_first, middle, evaluator.at(middle));
    suspect_in(evaluator, middle + 1, middle + 1 == last ? at_last : evaluator.at(middle + 1), last,
               at_last);
    return;
  }
  const auto agrees = [&](int64_t i, Bits expected) {
    return actual.get(i) == expected || (format.is_nan(expected) && format.is_nan(actual.get(i)));
  };
  const uint8_t* bytes = actual.bytes.data() + first * actual.width();
  if (constant && agrees(first, at_first) &&
      std::memcmp(bytes, bytes + actual.width(), (last - first) * actual.width()) == 0)
    return;
  for (int64_t i = first; i <= last; ++i) {
    if (!agrees(i, i == last ? at_last : at_first)) suspects_.push_back(i);
  }
}

Sweeper::Result Sweeper::run(int64_t chunk, Backend& backend) {
  domain_.load(chunk, program_);
  Outcome outcome = backend.run(program_);
  Result result{{.status = outcome.status, .message = outcome.message}};
  if (outcome.status != Outcome::Status::ran) return result;
  for (size_t t = 0; t < program_.tensors.size(); ++t) {
    const Array& before = program_.tensors[t].array;
    result.inputs_changed |= t == written_ ? outcome.tensors[t].bytes.size() != before.bytes.size()
                                           : outcome.tensors[t] != before;
  }
  if (result.inputs_changed) return result;

  seen_.actual = std::move(outcome.tensors[written_]);
  swap_inputs();
  const Model& model = terms_.excused.empty() ? terms_.models.front() : terms_.excused.front();
  const int64_t block = model.has(kOutOfRange["wrap"]) ? 1 : domain_.monotone_block;
  Evaluator evaluator(seen_.call, model);
  suspects_.clear();
  for (int64_t first = 0, size = seen_.actual.size(); first < size; first += block) {
    const Bits at_first = evaluator.at(first);
    suspect_in(evaluator, first, at_first, first + block - 1,
               block == 1 ? at_first : evaluator.at(first + block - 1));
  }
  result.wrong = terms_.is_exact() ? std::ssize(suspects_)
                                   : std::ssize(rejected_in_place(seen_, terms_, suspects_));
  swap_inputs();
  return result;
}

}  // namespace tilecheck::conformance
