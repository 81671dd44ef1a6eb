#include "conformance/testbed.h"

#include <sched.h>

#include <algorithm>
#include <future>

#include "conformance/console.h"
#include "properties/schedule.h"
#include "reference/errors.h"
#include "reference/op.h"

namespace tilecheck::conformance {
namespace {

/// Those that this process may use, which under a scheduler are fewer than the machine's.
int processors() {
  cpu_set_t allowed;
  return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
}

}  // namespace

std::vector<Op> chosen_ops(const Options& options) {
  std::vector<Op> named;
  for (const std::string& name : options.ops) {
    const size_t start = std::min(name.find_first_not_of(' '), name.size());
    named.push_back(parse_op(name.substr(start, name.find_last_not_of(' ') + 1 - start)));
    if (!computes_elements(named.back()))
      throw InputError("--ops", "ops that compute elements", name);
  }
  std::vector<Op> ops = all_ops();
  std::erase_if(ops, [&](Op op) {
    return named.empty() ? !computes_elements(op) : std::ranges::count(named, op) == 0;
  });
  return ops;
}

Testbed::Testbed(const Options& options, const BackendFactory& factory)
    : ops_(chosen_ops(options)), instruction_set_(options.instruction_set) {
  const BackendFactory make = factory ? factory : open_backend(options.backend);
  owned_.resize(options.jobs > 0 ? options.jobs : processors());
  std::vector<std::future<void>> starting;
  starting.reserve(owned_.size());
  for (auto& backend : owned_)
    starting.push_back(std::async(std::launch::async, [&] { backend = make(); }));
  for (auto& start : starting) start.get();
  for (const auto& backend : owned_) backends_.push_back(backend.get());

  if (instruction_set_.empty()) return;
  const std::vector<std::string>& known = description().instruction_sets;
  find_name("instruction set of this backend", instruction_set_,
            std::vector<std::string_view>(known.begin(), known.end()));
}

const Support& Testbed::support() {
  if (!support_) {
    const Progress progress([] { return "asking what the backend supports"; });
    support_ = probe_support(backends_, ops_);
  }
  return *support_;
}

Features Testbed::features_in(const Cell& cell) {
  if (!support_ && !partial_.contains(cell))
    partial_[cell] = probe_cell(*backends_.front(), cell).value_or(Features());
  const Support& known = support_ ? *support_ : partial_;
  return known.contains(cell) ? known.at(cell) : Features();
}

Case Testbed::restricted(Case program) const {
  if (!instruction_set_.empty()) program.machine.instruction_set = instruction_set_;
  return program;
}

Trial Testbed::trial_of(const Recipe& recipe) const {
  return {restricted(generate(recipe, description())), recipe.text()};
}

TrialSource Testbed::generated(uint64_t seed, bool programs) {
  if (support().empty()) return {};
  const auto schedule =
      std::make_shared<Schedule>(support(), programs && description().whole_programs, seed);
  return [this, schedule](int64_t index) { return trial_of(schedule->at(index)); };
}

}  // namespace tilecheck::conformance
