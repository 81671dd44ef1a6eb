#include <fmt/format.h>

#include <cstdio>
#include <mutex>

#include "conformance/commands/commands.h"
#include "conformance/report/gaps.h"
#include "conformance/runs/run.h"
#include "conformance/sweep/sweeper.h"
#include "properties/campaign/jobs.h"
#include "properties/support/fitting.h"
#include "reference/files/case_file.h"

namespace tilecheck::conformance::commands {

using namespace reference;
using namespace properties;

namespace {

// Later failing chunks wait for a diagnosis, since judging one in full costs as much as fifty.
constexpr int64_t kJudgedFailures = 16;

}  // namespace

int sweep(const Options& options) {
  Domain domain = domain_of(options.sweep);
  Options own = options;
  own.ops = {options.sweep.op};
  if (own.out.empty()) own.out = kFailuresFolder;
  Run run(own, "sweep");
  catch_interrupts();
  domain.pattern = run.testbed().restricted(std::move(domain.pattern));
  domain.pattern.machine.tiles = 1;
  const Cell cell = cell_of(domain.pattern);
  Record& record = run.record();
  record.settings["sweep"] = fmt::format("{} {} at scales {} and {}", cell.text(),
                                         step_text(domain.pattern.program[0], domain.pattern),
                                         options.sweep.from_scale, options.sweep.to_scale);
  const Limits declared = declared_limits(*run.testbed().backends().front(), cell.op);
  const CellSupport support = run.testbed().support_in(cell);
  const bool has_learned = support.limits != support.declared;
  Limits limits = has_learned ? support.limits : declared;
  limits.types.reset();
  if (limits != Limits{}) record.settings[std::string(kSweepLimits)] = limits.text();
  // What was learned at one rank may not hold at another.
  domain = within(std::move(domain), limits, !has_learned);

  std::map<Backend*, Sweeper> sweepers;
  for (Backend* backend : run.testbed().backends())
    sweepers.try_emplace(backend, domain, run.contract());
  const auto trial_of = [&domain](int64_t chunk) {
    Trial trial{domain.pattern};
    domain.load(chunk, trial.program);
    trial.shortcut = [&domain, chunk](Backend& backend, const Contract& contract) {
      return Sweeper(domain, contract).run(chunk, backend).passed() ? std::optional(Verdict{})
                                                                    : std::nullopt;
    };
    return trial;
  };
  const int64_t length = domain.pattern.tensors[0].array.size();
  const int64_t share =
      (domain.chunks - record.shard.index + record.shard.count - 1) / record.shard.count;
  std::mutex mutex;
  Reasons reasons;
  std::atomic<int64_t> done = 0;
  std::atomic<int64_t> failing = 0;
  std::atomic<int64_t> structural = 0;
  std::atomic<int64_t> unjudged = 0;
  std::atomic<int64_t> wrong = 0;
  {
    const Progress progress([&] {
      return fmt::format("{}% swept, {} wrong", 100 * done / std::max<int64_t>(share, 1),
                         wrong.load());
    });
    share_among(run.testbed().backends(), share, [&](Backend& backend, int64_t n) {
      const int64_t chunk = record.shard.index + n * record.shard.count;
      const Sweeper::Result result = sweepers.at(&backend).run(chunk, backend);
      const bool is_void = result.outcome.is_void();
      const bool failed = !is_void && !result.passed();
      const bool ran = result.outcome.status == Outcome::Status::ran;
      const bool is_structural = failed && (!ran || result.inputs_changed);
      wrong += result.wrong;
      ++done;
      if (is_void) ++unjudged;
      Tally tally{is_void ? 0 : 1, failed ? 1 : 0, is_void ? 1 : 0, ran ? length : 0};
      if (is_void) tally.declined[Verdict::without_result(result.outcome).reason] = 1;
      const Reasons own_reasons = tally.declined;
      // The first chunk goes the long way too, which records what a sweep covers.
      if (chunk == 0 || (failed && (is_structural ? structural : failing)++ < kJudgedFailures)) {
        const Trial trial = trial_of(chunk);
        Verdict verdict = check(trial.program, backend, run.contract());
        if (failed && !verdict.failed()) {
          verdict.fail(
              {Law::completes, cell, "fails on inputs that it passes when they are run again"});
        }
        run.campaign().record(trial, verdict, chunk, backend, [=] { return trial_of(chunk); });
        tally = {};
      } else if (result.wrong > 0) {
        run.campaign().defer(cell, chunk, [=] { return trial_of(chunk); });
      }
      const std::lock_guard lock(mutex);
      record.cells[cell] += tally;
      add_reasons(reasons, own_reasons);
      // Each further crash or hang would cost a restart and show nothing new.
      return !is_interrupted() && result.outcome.status != Outcome::Status::hung &&
             structural < kJudgedFailures;
    });
  }
  record.complete = done == share;
  if (unjudged > 0 && !is_interrupted()) {
    record.holes.push_back(fmt::format("The sweep has holes: {} of its {} pieces got no result{}.",
                                       unjudged.load(), share, quoted_reasons(reasons)));
  }
  if (wrong > 0 && !options.json)
    print(fmt::format("{} of {} results are wrong.\n\n", wrong.load(), done * length));
  return run.finish();
}

}  // namespace tilecheck::conformance::commands
