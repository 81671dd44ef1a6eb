#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <mutex>

#include "conformance/commands/commands.h"
#include "conformance/mutants/fault.h"
#include "conformance/runs/testbed.h"
#include "conformance/system/console.h"
#include "properties/campaign/jobs.h"
#include "reference/files/json_writer.h"
#include "reference/programs/stretch.h"
#include "reference/signatures/op.h"

namespace tilecheck::conformance::commands {

using namespace reference;
using namespace properties;

namespace {

struct Detection {
  int64_t cases = 0;  // 0 if it survived.
  double seconds = 0;
  int64_t shrunk = 0;
};

/// Runs the cases that `fuzz` would, once for all the faults: each is checked on the healthy
/// backend, and again for every uncaught fault in its cell. So the times err on the high side.
std::vector<Detection> hunt(Testbed& testbed, const std::vector<const Fault*>& faults,
                            uint64_t seed, double seconds) {
  const TrialSource source = testbed.generated(seed, true);
  const Contract exact;
  std::vector<Detection> found(faults.size());
  std::vector<std::atomic<bool>> caught(faults.size());
  std::mutex mutex;
  const Stopwatch elapsed;
  share_among(testbed.backends(), INT64_MAX, [&](Backend& healthy, int64_t index) {
    const Case program = source(index).program;
    if (check(program, healthy, exact).failed())
      throw StartError("the backend fails with no fault planted; run fuzz on it");
    for (size_t f = 0; f < faults.size(); ++f) {
      if (caught[f] || is_stretched(program) || !faults[f]->reaches(cell_of(program))) continue;
      Mutant mutant(healthy, *faults[f]);
      if (!check(program, mutant, exact).failed()) continue;
      const std::lock_guard lock(mutex);
      if (!caught[f].exchange(true) || index < found[f].cases)
        found[f] = {index + 1, elapsed.seconds()};
    }
    return elapsed.seconds() < seconds &&
           !std::ranges::all_of(caught, [](const auto& flag) { return flag.load(); });
  });

  share_among(testbed.backends(), std::ssize(faults), [&](Backend& healthy, int64_t f) {
    if (found[f].cases == 0) return true;
    Mutant mutant(healthy, *faults[f]);
    const Checker checker = [&](const Case& candidate) { return check(candidate, mutant, exact); };
    const Case program = source(found[f].cases - 1).program;
    found[f].shrunk = size_of_case(shrink({program, checker(program)}, checker).program);
    return true;
  });
  return found;
}

template <typename T>
T median(std::vector<T> values) {
  std::ranges::sort(values);
  return values.empty() ? T{} : values[values.size() / 2];
}

struct Row {
  std::vector<int64_t> cases;
  std::vector<double> seconds;
  std::vector<int64_t> shrunk;
};

JsonValue seconds_json(double seconds) {
  return JsonValue::verbatim(fmt::format("{:.3f}", seconds));
}

JsonValue row_json(const Fault& fault, const Row& row) {
  return JsonValue::object({{"name", fault.name},
                            {"cell", fault.cell},
                            {"smallest", fault.smallest},
                            {"cases", JsonValue::list_of(row.cases)},
                            {"seconds", JsonValue::list_of(row.seconds, seconds_json)},
                            {"shrunk", JsonValue::list_of(row.shrunk)}});
}

std::string row_text(const Fault& fault, const Row& row, int seeds) {
  std::string start =
      fmt::format("{:<32} {:<32} {:>3}/{:<3}", fault.name, fault.cell, row.cases.size(), seeds);
  if (row.cases.empty()) return start;
  return fmt::format("{} {:>7} {:>7.2f} {:>7.2f} {:>9} {:>9}", start, median(row.cases),
                     median(row.seconds), std::ranges::max(row.seconds),
                     std::ranges::max(row.shrunk), fault.smallest);
}

}  // namespace

int mutants(const Options& options) {
  std::vector<const Fault*> faults;
  const std::vector<Op> ops = chosen_ops(options);
  for (const std::string& name : options.inputs) faults.push_back(&fault_named(name));
  for (const Fault& fault : all_faults()) {
    const bool chosen = std::ranges::any_of(ops, [&](Op op) {
      return (fault.cell + " ").starts_with(fmt::format("{} ", name_of(op)));
    });
    if (options.inputs.empty() && chosen) faults.push_back(&fault);
  }
  if (faults.empty()) throw StartError("no fault is planted in these ops");

  Testbed testbed(options);
  if (testbed.support().empty()) throw StartError("the backend supports none of these ops");
  std::vector<Row> rows(faults.size());
  std::vector<double> all_seconds;
  for (int n = 0; n < options.seeds; ++n) {
    const Progress progress([&] { return fmt::format("seed {} of {}", n + 1, options.seeds); });
    const std::vector<Detection> found =
        hunt(testbed, faults, options.seed.value_or(1) + n, options.time.value_or(kFuzzSeconds));
    for (size_t f = 0; f < faults.size(); ++f) {
      if (found[f].cases == 0) continue;
      rows[f].cases.push_back(found[f].cases);
      rows[f].seconds.push_back(found[f].seconds);
      rows[f].shrunk.push_back(found[f].shrunk);
      all_seconds.push_back(found[f].seconds);
    }
  }

  const size_t planted = faults.size() * options.seeds;
  const double slowest = all_seconds.empty() ? 0 : std::ranges::max(all_seconds);
  if (options.json) {
    auto lines = JsonValue::list().on_lines();
    for (size_t f = 0; f < faults.size(); ++f) lines.push(row_json(*faults[f], rows[f]));
    print(JsonValue::object({{"planted", planted},
                             {"caught", all_seconds.size()},
                             {"median_seconds", seconds_json(median(all_seconds))},
                             {"slowest_seconds", seconds_json(slowest)},
                             {"faults", lines}})
              .document());
  } else {
    std::vector<std::string> lines;
    for (size_t f = 0; f < faults.size(); ++f)
      lines.push_back(row_text(*faults[f], rows[f], options.seeds));
    print(fmt::format(
        "{:<32} {:<32} {:<7} {:>7} {:>7} {:>7} {:>9} {:>9}\n{}\n\nCaught {} of {}: the median in "
        "{:.2f} s, the slowest in {:.2f} s.\n",
        "fault", "cell", "caught", "cases", "seconds", "slowest", "shrunk to", "smallest",
        fmt::join(lines, "\n"), all_seconds.size(), planted, median(all_seconds), slowest));
  }
  return all_seconds.size() == planted ? 0 : 1;
}

}  // namespace tilecheck::conformance::commands
