#include "conformance/offline/answer.h"

#include "reference/signatures/op.h"

namespace tilecheck::conformance {

using namespace properties;

Outcome outcome_with(const Case& single, Array result) {
  const Step& step = single.program.front();
  const size_t written = step.view(definition_of(step.op).written()).tensor;
  Outcome outcome;
  outcome.tensors.resize(single.tensors.size());
  for (size_t i = 0; i < single.tensors.size(); ++i) {
    if (i != written) outcome.tensors[i] = single.tensors[i].array;
  }
  outcome.tensors[written] = std::move(result);
  return outcome;
}

}  // namespace tilecheck::conformance
