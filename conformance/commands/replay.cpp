#include <fmt/format.h>

#include <mutex>
#include <variant>

#include "conformance/commands/commands.h"
#include "conformance/runs/case_files.h"
#include "conformance/runs/run.h"
#include "conformance/system/output.h"
#include "reference/errors.h"
#include "reference/signatures/op.h"

namespace tilecheck::conformance::commands {

using namespace reference;
using namespace properties;

namespace {

/// Whether a file in a folder has to be judged. A corpus is written for no backend in particular,
/// and its cases say what they expect. A failure is saved under the name of its cell, or expects
/// nothing.
bool is_saved_failure(const Trial& trial) {
  const Case& program = trial.program;
  const std::string name = std::filesystem::path(trial.source).stem();
  return (program.expect.empty() && program.refused.empty()) ||
         (name + '-').starts_with(cell_of(program).text('-') + '-');
}

std::string reason_for(const Verdict& verdict, const Case& program, const Description& backend) {
  const Op op = cell_of(program).op;
  if (computes_elements(op) && !backend.kernels.empty() && !backend.kernels.contains(op))
    return fmt::format("the backend has no {}", name_of(op));
  if (!verdict.reason.empty()) return verdict.reason;
  return verdict.status == Verdict::Status::declined ? "the kernel declines it"
                                                     : "needs an ability that the backend lacks";
}

/// The cases that got no verdict. It may be used from several threads.
class Omissions {
 public:
  /// The same trial, which notes here if it is not judged.
  Trial watching(Trial trial, int64_t index, bool is_required) {
    trial.shortcut = [this, index, is_required, program = trial.program,
                      name = trial.source.empty() ? trial.seed : trial.source](
                         Backend& backend, const Contract& contract) {
      Verdict verdict = check(program, backend, contract);
      if (verdict.is_judged()) return verdict;
      const std::string reason = reason_for(verdict, program, backend.description());
      // A verdict counts the cases that were skipped, and not those that were never offered.
      if (verdict.status == Verdict::Status::not_offered)
        verdict = {.status = Verdict::Status::unjudged, .reason = reason};
      const std::lock_guard lock(mutex_);
      (is_required ? required_ : optional_)[index] =
          fmt::format("{} was not judged ({}).", name, reason);
      return verdict;
    };
    return trial;
  }

  void report(Record& record, bool prints) const {
    for (const auto& entry : required_) record.holes.push_back(entry.second);
    if (!prints || optional_.empty()) return;
    for (const auto& entry : optional_) print(printable(entry.second + "\n"));
    print("\n");
  }

 private:
  std::mutex mutex_;
  std::map<int64_t, std::string> required_;
  std::map<int64_t, std::string> optional_;
};

}  // namespace

int replay(const Options& options) {
  // Files are read again when their turn comes, so that many large ones need not fit in memory.
  std::vector<std::variant<Recipe, std::filesystem::path>> items;
  for (const std::string& input : options.inputs) {
    const bool exists = std::filesystem::exists(input);
    if (!exists && Recipe::looks_like(input)) {
      items.emplace_back(Recipe::parse(input));
    } else if (!exists && input.find_first_not_of("0123456789") == std::string::npos) {
      throw InputError(input, "a failure's seed, which starts with g and a colon-separated op",
                       "the seed of a whole run; give that to fuzz --seed");
    } else {
      for (const auto& file : case_files_in(input)) {
        load_trial(file);
        items.emplace_back(file);
      }
    }
  }

  Options own = options;
  if (items.size() == 1 && own.jobs == 0) own.jobs = 1;
  Omissions omissions;
  Run run(own, "replay");
  catch_interrupts();
  for (const auto& item : items) {
    // A seed stands for a case within the backend's limits.
    if (const auto* recipe = std::get_if<Recipe>(&item)) run.testbed().support_in(recipe->cell);
  }
  run.check(
      [&](int64_t i) {
        if (const auto* recipe = std::get_if<Recipe>(&items[i]))
          return omissions.watching(run.testbed().trial_of(*recipe), i, true);
        Trial trial = load_trial(std::get<std::filesystem::path>(items[i]));
        trial.program = run.testbed().restricted(std::move(trial.program));
        const bool is_required =
            std::ranges::count(options.inputs, trial.source) > 0 || is_saved_failure(trial);
        return omissions.watching(std::move(trial), i, is_required);
      },
      std::ssize(items));
  omissions.report(run.record(), !options.json);
  return run.finish();
}

}  // namespace tilecheck::conformance::commands
