#include <random>

#include "conformance/commands/commands.h"
#include "conformance/runs/run.h"

namespace tilecheck::conformance::commands {

int fuzz(const Options& options) {
  Options own = options;
  if (own.out.empty()) own.out = kFailuresFolder;
  if (!own.cases && !own.time) own.time = kFuzzSeconds;
  // Shards must agree on the seed without talking to each other.
  const uint64_t seed = own.seed.value_or(own.shard.empty() ? std::random_device()() : 1);
  Run run(own, "fuzz");
  catch_interrupts();
  run.fuzz(seed, own.cases, own.time);
  return run.finish();
}

}  // namespace tilecheck::conformance::commands
