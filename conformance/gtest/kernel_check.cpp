#include "conformance/gtest/kernel_check.h"

#include <tilecheck_serve.h>

#include <cstdlib>
#include <fstream>

#include "conformance/backends/command_backend.h"
#include "conformance/report/report.h"
#include "conformance/runs/run.h"
#include "conformance/system/resources.h"

namespace tilecheck::conformance {
namespace {

// Set in the child: a 1 or a 0 for the verdict of each earlier check in the test. Giving those
// again leads the test along the same path, to the check that is to be served.
constexpr const char* kEarlierVerdicts = "TILECHECK_EARLIER_VERDICTS";

/// Forking would be simpler, but CUDA and OpenMP do not survive it.
std::vector<std::string> rerun_command(const std::string& test, const std::string& verdicts) {
  std::vector<std::string> words{
      "/bin/sh",
      "-c",
      std::string("unset GTEST_TOTAL_SHARDS GTEST_SHARD_INDEX TEST_PREMATURE_EXIT_FILE; export ") +
          kEarlierVerdicts + R"(="$1"; shift; exec "$@")",
      "sh",
      verdicts,
      program_path()};
  std::ifstream arguments("/proc/self/cmdline");
  std::string word;
  std::getline(arguments, word, '\0');
  while (std::getline(arguments, word, '\0')) words.push_back(word);
  words.insert(words.end(), {"--gtest_filter=" + test, "--gtest_output=", "--gtest_repeat=1",
                             "--gtest_break_on_failure=0", "--gtest_also_run_disabled_tests"});
  return words;
}

/// Being noexcept, it makes a kernel's exception a crash, which GoogleTest cannot swallow.
[[noreturn]] void serve_kernels(const std::vector<tilecheck_kernel>& kernels) noexcept {
  const tilecheck_backend backend{TILECHECK_ABI_VERSION, static_cast<uint32_t>(kernels.size()),
                                  kernels.data(), nullptr, nullptr};
  std::_Exit(tilecheck_serve(&backend));
}

KernelVerdict fuzz_command(const BackendCommand& command, const CheckSettings& settings) {
  const Settings own{
      .contract = settings.contract, .jobs = 1, .out = settings.failures, .known = settings.known};
  Run run(own, "fuzz", [&] { return make_command_backend(command); });
  run.fuzz(settings.seed, settings.cases, std::nullopt);
  Record record = run.conclude();
  for (FailureRecord& failure : record.failures) failure.replay.clear();  // The test replays them.
  return {record.exit_status() == 0, summary_text(record)};
}

}  // namespace

KernelVerdict check_kernels(const std::vector<tilecheck_kernel>& kernels,
                            const CheckSettings& settings, const std::string& test,
                            int64_t attempt) {
  static std::pair<std::string, int64_t> current;
  static std::string verdicts;
  if (current != std::pair(test, attempt)) verdicts.clear();
  current = {test, attempt};

  KernelVerdict verdict;
  if (const char* given = std::getenv(kEarlierVerdicts)) {
    const std::string_view earlier = given;
    if (verdicts.size() == earlier.size()) serve_kernels(kernels);
    verdict.conforms = earlier[verdicts.size()] == '1';
  } else {
    try {
      verdict =
          fuzz_command({rerun_command(test, verdicts), test, settings.timeout, false}, settings);
    } catch (const std::runtime_error& error) {
      verdict.text = error.what();
    }
  }
  verdicts += verdict.conforms ? '1' : '0';
  return verdict;
}

}  // namespace tilecheck::conformance
