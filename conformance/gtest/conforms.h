#pragma once

#include <gtest/gtest.h>

#include "conformance/gtest/kernel_check.h"

namespace tilecheck {

/// Fuzzes kernels from the body of a test, and fails with each cause and its shrunk case:
///
///     EXPECT_TRUE(tilecheck::Conforms({{"cast", my_cast, 0}}, {.contract = "f32-arithmetic"}));
///
/// The kernels run in a child process, which runs the same test again as far as this call, as a
/// "threadsafe" death test does. A check in which no case is supported fails.
inline testing::AssertionResult Conforms(const std::vector<tilecheck_kernel>& kernels,
                                         const CheckSettings& settings = {}) {
  const testing::TestInfo* test = testing::UnitTest::GetInstance()->current_test_info();
  if (test == nullptr) return testing::AssertionFailure() << "Conforms must be called in a test";
  const conformance::KernelVerdict verdict = conformance::check_kernels(
      kernels, settings, std::string(test->test_suite_name()) + "." + test->name(),
      test->result()->start_timestamp());
  return testing::AssertionResult(verdict.conforms) << "\n" << verdict.text;
}

}  // namespace tilecheck
