#include "conformance/runs/testbed.h"

#include <sched.h>

#include <algorithm>
#include <future>
#include <utility>

#include "conformance/system/console.h"
#include "properties/campaign/schedule.h"
#include "properties/support/fitting.h"
#include "reference/errors.h"
#include "reference/signatures/op.h"

namespace tilecheck::conformance {

using namespace reference;
using namespace properties;

namespace {

// How long one large case may be expected to take, in seconds. The first rung matters most.
constexpr double kSecondsForTheFirstRung = 20;
constexpr double kSecondsForARung = 5;
constexpr double kSecondsForAHugeCase = 3600;

/// Those that this process may use, which under a scheduler are fewer than the machine's.
int processors() {
  cpu_set_t allowed;
  return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
}

}  // namespace

std::vector<Op> chosen_ops(const Settings& settings) {
  std::vector<Op> named;
  for (const std::string& name : settings.ops) {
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

Limits given_limits(const Settings& settings) {
  Limits limits;
  for (const std::string& words : settings.limits) {
    try {
      limits = limits & parse_limits(words);
    } catch (const InputError& error) {
      throw InputError(std::string("--limits: ") + error.what());
    }
  }
  if (settings.types.empty()) return limits;
  Limits types{.types = std::vector<Type>(settings.types.size())};
  std::ranges::transform(settings.types, types.types->begin(), parse_type);
  return limits & types;
}

Testbed::Testbed(const Settings& settings, const BackendFactory& factory)
    : ops_(chosen_ops(settings)),
      ops_were_named_(!settings.ops.empty()),
      limits_(given_limits(settings)),
      instruction_set_(settings.instruction_set) {
  const BackendFactory make = factory ? factory : open_backend(settings.backend);
  owned_.resize(settings.jobs > 0 ? settings.jobs : processors());
  std::vector<std::future<void>> starting;
  starting.reserve(owned_.size());
  for (auto& backend : owned_)
    starting.push_back(std::async(std::launch::async, [&] { backend = limited(make(), limits_); }));
  for (auto& start : starting) start.get();
  for (const auto& backend : owned_) backends_.push_back(backend.get());

  if (instruction_set_.empty()) return;
  const std::vector<std::string>& known = description().instruction_sets;
  find_name("instruction set of this backend", instruction_set_,
            std::vector<std::string_view>(known.begin(), known.end()));
}

const Survey& Testbed::survey() {
  if (!std::exchange(is_surveyed_, true)) {
    const Progress progress([] { return "asking what the backend supports"; });
    std::vector<Cell> cells;
    for (const Op op : ops_) std::ranges::copy(cells_of(op), std::back_inserter(cells));
    survey_ = properties::survey(backends_, cells, contract_);
  }
  return survey_;
}

CellSupport Testbed::support_in(const Cell& cell) {
  Support& support = survey_.support;
  if (!is_surveyed_ && !support.contains(cell) && std::ranges::count(cells_of(cell.op), cell) > 0) {
    Survey one = properties::survey(backends().first(1), {cell}, contract_);
    support.merge(one.support);
    std::ranges::move(one.failed, std::back_inserter(survey_.failed));
  }
  return support.contains(cell) ? support.at(cell) : CellSupport{};
}

std::vector<FailedQuestion> Testbed::take_failed_questions() {
  std::vector<FailedQuestion> failed = std::exchange(survey_.failed, {});
  std::ranges::move(affordability_.take_failures(), std::back_inserter(failed));
  return failed;
}

std::vector<Op> Testbed::required_ops() const {
  std::vector<Op> ops = ops_;
  std::erase_if(ops, [&](Op op) {
    const auto is_wanted = [&](const Cell& cell) { return limits_.allows(cell.types); };
    return !ops_were_named_ &&
           (!description().kernels.contains(op) || std::ranges::none_of(cells_of(op), is_wanted));
  });
  return ops;
}

Case Testbed::restricted(Case program) const {
  if (!instruction_set_.empty()) program.machine.instruction_set = instruction_set_;
  return program;
}

Trial Testbed::trial_of(const Recipe& recipe) const {
  const auto support = survey_.support.find(recipe.cell);
  return {restricted(generate(recipe, description(),
                              support == survey_.support.end() ? CellSupport{} : support->second)),
          recipe.text()};
}

Trial Testbed::within_means(const Recipe& recipe, double most_seconds) {
  Trial trial = trial_of(recipe);
  if (recipe.kind != Recipe::Kind::sized) return trial;
  trial.shortcut = [this, most_seconds, single = trial.program,
                    &support = survey_.support.at(recipe.cell)](Backend& backend,
                                                                const Contract& contract) {
    return affordability_.objection(single, support, most_seconds, backend, contract);
  };
  return trial;
}

TrialSource Testbed::generated(uint64_t seed, bool programs) {
  if (support().empty()) return {};
  const auto schedule =
      std::make_shared<Schedule>(support(), programs && description().whole_programs, seed);
  return [this, schedule](int64_t index) {
    const Recipe recipe = schedule->at(index);
    return within_means(recipe, recipe.visit == 0 ? kSecondsForTheFirstRung : kSecondsForARung);
  };
}

std::vector<Trial> Testbed::huge(uint64_t seed) {
  std::vector<Trial> trials;
  for (const Recipe& recipe : Schedule(support(), false, seed).huge())
    trials.push_back(within_means(recipe, kSecondsForAHugeCase));
  return trials;
}

}  // namespace tilecheck::conformance
