#include <algorithm>

#include "conformance/commands/commands.h"
#include "conformance/runs/case_files.h"
#include "conformance/runs/run.h"
#include "conformance/system/resources.h"

namespace tilecheck::conformance::commands {

using namespace reference;
using namespace properties;

namespace {

constexpr int64_t kReportCases = 30000;
constexpr double kReportSeconds = 40;

std::vector<Trial> corpus_for(const Options& options) {
  const std::vector<Op> ops = chosen_ops(options);
  const std::filesystem::path folder = data_folder() / "corpus";
  std::vector<Trial> trials;
  for (const auto& file : case_files_in(folder)) {
    Trial trial = load_trial(file);
    trial.source = "corpus" / file.lexically_relative(folder);
    if (options.ops.empty() || std::ranges::count(ops, cell_of(trial.program).op) > 0)
      trials.push_back(std::move(trial));
  }
  return trials;
}

}  // namespace

int report(const Options& options) {
  Options own = options;
  own.report = options.out.empty() ? "tilecheck-report" : options.out;
  own.out = std::filesystem::path(own.report) / "failures";
  if (!options.cases && !options.time) {
    own.cases = kReportCases;
    if (own.shard.empty()) own.time = kReportSeconds;
  }
  const std::vector<Trial> corpus = corpus_for(own);
  Run run(own, "report");
  catch_interrupts();
  run.check(
      [&](int64_t i) {
        return Trial{run.testbed().restricted(corpus[i].program), "", corpus[i].source};
      },
      std::ssize(corpus));
  run.fuzz(own.seed.value_or(1), own.cases, own.time);
  return run.finish();
}

}  // namespace tilecheck::conformance::commands
