#pragma once

#include <functional>

#include "properties/laws/check.h"

namespace tilecheck::properties {

/// A case and how it fails.
struct FailingCase {
  reference::Case program;
  Verdict verdict;
};

using Checker = std::function<Verdict(const reference::Case&)>;

/// Cuts a program down to the fewest steps that still fail, so that its cell is the guilty one.
FailingCase shrink_steps(FailingCase failing, const Checker& checker);

/// Shrinks structure, then values, keeping the law that is broken and the cell. Its effort is
/// bounded by counts, not by time, so the result is repeatable; `stop` ends it early.
FailingCase shrink(FailingCase failing, const Checker& checker,
                   const std::function<bool()>& stop = {});

}  // namespace tilecheck::properties
