#pragma once

#include "conformance/sweep/domain.h"
#include "properties/campaign/campaign.h"
#include "reference/oracle/evaluator.h"

namespace tilecheck::conformance {

/// One job's means of checking chunks quickly. Where results are monotone it asks the reference
/// only at the ends of a range, and halves the range until they agree.
class Sweeper {
 public:
  Sweeper(const Domain& domain, const reference::Contract& contract);

  struct Result {
    properties::Outcome outcome;  // Without its tensors.
    int64_t wrong = 0;
    bool inputs_changed = false;

    bool passed() const {
      return outcome.status == properties::Outcome::Status::ran && wrong == 0 && !inputs_changed;
    }
  };

  Result run(int64_t chunk, properties::Backend& backend);

 private:
  void swap_inputs();
  void suspect_in(reference::Evaluator& evaluator, int64_t first, reference::Bits at_first,
                  int64_t last, reference::Bits at_last);

  const Domain& domain_;
  reference::Case program_;
  properties::Observation seen_;
  reference::Terms terms_;
  size_t written_;
  std::vector<int64_t> suspects_;
};

}  // namespace tilecheck::conformance
