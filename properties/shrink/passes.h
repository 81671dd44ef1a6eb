#pragma once

#include <functional>
#include <optional>

#include "properties/shrink/shrink.h"
#include "reference/signatures/op.h"

namespace tilecheck::properties {

/// Offers a candidate, which need not be smaller or valid. True means stop: it was taken, so the
/// case that the pass was given is gone, or the budget is spent.
using Offer = std::function<bool(reference::Case)>;

/// Offers candidates, the boldest first, and says whether it was stopped.
using Pass = bool (*)(const FailingCase&, const Offer&);

bool fewer_steps(const FailingCase& failing, const Offer& offer);
bool one_group(const FailingCase& failing, const Offer& offer);
bool plainer_machine(const FailingCase& failing, const Offer& offer);
bool plainer_views(const FailingCase& failing, const Offer& offer);
bool shorter_axes(const FailingCase& failing, const Offer& offer);
bool fewer_terms(const FailingCase& failing, const Offer& offer);
bool without_reshapes(const FailingCase& failing, const Offer& offer);
bool less_padding(const FailingCase& failing, const Offer& offer);
bool less_stretched(const FailingCase& failing, const Offer& offer);
bool smaller_core(const FailingCase& failing, const Offer& offer);
bool simpler_arguments(const FailingCase& failing, const Offer& offer);
bool simpler_values(const FailingCase& failing, const Offer& offer);

/// Calls `visit` on each step, bodies included.
template <typename Steps, typename Visit>
void for_each_step(Steps& steps, const Visit& visit) {
  for (auto& step : steps) {
    visit(step);
    for_each_step(step.body, visit);
  }
}

/// Calls `visit` on each tensor operand of each step.
template <typename Steps, typename Visit>
void for_each_operand(Steps& steps, const Visit& visit) {
  for_each_step(steps, [&](auto& step) {
    for (auto& [name, argument] : step.arguments) {
      if (auto* view = std::get_if<reference::View>(&argument)) visit(*view);
    }
  });
}

/// The only op of a program, inside any bodies; null if there are more or none.
const reference::Step* only_op(const reference::Case& program);
inline reference::Step* only_op(reference::Case& program) {
  return const_cast<reference::Step*>(only_op(std::as_const(program)));
}

/// Whether the views of the step can be resolved.
bool has_valid_views(const reference::Step& step, const reference::Case& within);

}  // namespace tilecheck::properties
