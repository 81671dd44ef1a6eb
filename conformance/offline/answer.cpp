#include "conformance/offline/answer.h"

#include "reference/signatures/op.h"

namespace tilecheck::conformance {

using namespace reference;

using namespace properties;

Outcome outcome_with(const Case& single, std::vector<Array> results) {
  const Step& step = single.program.front();
  Outcome outcome;
  for (const Tensor& tensor : single.tensors) outcome.tensors.push_back(tensor.array);
  for (size_t i = 0; i < results.size(); ++i)
    outcome.tensors[step.view(definition_of(step.op).results[i]).tensor] = std::move(results[i]);
  return outcome;
}

}  // namespace tilecheck::conformance
