// Times the engine through its public API. Benchmarks are named
// GROUP/WORKLOAD/ELEMENTS/THREADS/WHO:
//
//   table   beside the native peers, and at 32M the streaming limit
//   ops     each op, and at 32M the streaming limit
//   wide    each op and type pair, plain and with variations drawn from $TILECHECK_BENCH_SEED
//   fixed   costs that do not grow with the data
//
// $TILECHECK_BENCH_ISA picks the instruction set, and $TILECHECK_BENCH_<name> sets a threshold.

#include <benchmark/benchmark.h>
#include <fmt/format.h>
#include <oneapi/tbb/parallel_for.h>

#include <cstdlib>
#include <random>

#include "instance.h"
#include "rivals.h"

namespace tilecheck::engine::bench {
namespace {

constexpr int64_t kSmall = 1 << 12;
constexpr int64_t kMedium = 1 << 18;
constexpr int64_t kLarge = 1 << 25;

std::string environment(const char* name, const char* fallback) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : fallback;
}

CompileOptions options_for(int threads) {
  CompileOptions options = {.threads = threads,
                            .instruction_set = environment("TILECHECK_BENCH_ISA", "")};
  for (const ThresholdField& field : kThresholdFields) {
    const char* value = std::getenv(fmt::format("TILECHECK_BENCH_{}", field.name).c_str());
    if (value != nullptr) options.thresholds.*field.member = std::stoll(value);
  }
  return options;
}

struct Cell {
  const Workload* workload;
  int64_t elements;
  int threads;
  Variation variation = Variation::none;
  bool operator==(const Cell&) const = default;
};

// A cell's data is made and checked once, for all its contenders and repetitions.
Instance* instance_of(const Cell& cell, benchmark::State& state) {
  static Cell current = {};
  static std::unique_ptr<Instance> instance;
  static std::string error;
  if (cell != current) {
    current = cell;
    instance.reset();
    instance = std::make_unique<Instance>(*cell.workload, cell.elements, cell.variation);
    error = instance->prepare(options_for(cell.threads));
  }
  if (!error.empty()) state.SkipWithError(error.c_str());
  return error.empty() ? instance.get() : nullptr;
}

template <class Run>
void add_timing(std::string_view group, const Cell& cell, std::string_view who, const Run& run) {
  const std::string name =
      fmt::format("{}/{}/{}/{}/{}", group, cell.workload->name, cell.elements, cell.threads, who);
  benchmark::RegisterBenchmark(name.c_str(), [=](benchmark::State& state) {
    Instance* instance = instance_of(cell, state);
    if (instance == nullptr) return;
    for ([[maybe_unused]] auto turn : state) run(*instance);
    state.SetItemsProcessed(state.iterations() * instance->elements());
    state.SetBytesProcessed(state.items_processed() * instance->bytes_per_element());
  })->UseRealTime();
}

void add_engine(std::string_view group, const Cell& cell) {
  const bool plain = cell.variation == Variation::none;
  add_timing(group, cell, plain ? "engine" : kVariationNames[static_cast<int>(cell.variation)],
             [](Instance& instance) { instance.run(); });
}

void add_rivals(std::string_view group, const Cell& cell, const std::vector<Rival>& rivals) {
  for (const Rival& rival : rivals) {
    add_timing(group, cell, rival.name, [rival, threads = cell.threads](const Instance& instance) {
      const int64_t rows = instance.shape()[0];
      const auto share = [&](int i) {
        rival.run(instance, rows * i / threads, rows * (i + 1) / threads);
      };
      threads == 1 ? share(0) : tbb::parallel_for(0, threads, share, tbb::static_partitioner());
    });
  }
}

void add_group(std::string_view group, const std::vector<Workload>& workloads,
               const std::vector<std::pair<int64_t, int>>& columns) {
  for (const Workload& workload : workloads) {
    for (const auto& [elements, threads] : columns) {
      const Cell cell = {&workload, elements, threads};
      add_engine(group, cell);
      if (group == "table") add_rivals(group, cell, peers_for(workload));
      // Last, since these spoil the data.
      if (elements == kLarge) add_rivals(group, cell, limits_for(workload));
    }
  }
}

// The common ops get every variation, and the rest one each.
void add_wide(const std::vector<Workload>& workloads, size_t common) {
  std::mt19937 random(std::strtoul(environment("TILECHECK_BENCH_SEED", "1").c_str(), nullptr, 10));
  for (size_t i = 0; i < workloads.size(); ++i) {
    std::vector<Variation> variations;
    for (size_t v = 1; v < std::size(kVariationNames); ++v) {
      if (applies(static_cast<Variation>(v), workloads[i]))
        variations.push_back(static_cast<Variation>(v));
    }
    if (i >= common) variations = {variations[random() % variations.size()]};
    add_engine("wide", {&workloads[i], kMedium, 1});
    for (const Variation variation : variations)
      add_engine("wide", {&workloads[i], kMedium, 1, variation});
  }
}

void run_tiny(benchmark::State& state) {
  Graph graph;
  Program program;
  scaled_add(program, graph.add_variable(Type::f32, {8}), graph.add_variable(Type::f32, {8}), kB);
  Executable executable(graph, program, options_for(0));
  for ([[maybe_unused]] auto turn : state) executable.run();
}

void call_tiny(benchmark::State& state) {
  std::vector<float> x(8);
  const std::vector<float> y(8);
  call_options() = options_for(0);
  for ([[maybe_unused]] auto turn : state) scaled_add(x, y, kB);
}

void build_and_compile(benchmark::State& state, const Target& target, bool transposed) {
  for ([[maybe_unused]] auto turn : state) {
    Graph graph(target);
    const Tensor x = graph.add_variable(Type::f32, {4096, 8192});
    const Tensor y = graph.add_variable(Type::f32, {8192, 4096});
    Program program;
    scaled_add(program, x, transposed ? y.permute({1, 0}) : y.reshape(x.shape()), kB);
    const Executable executable(graph, program, options_for(0));
  }
}

void add_fixed(const Workload& workload) {
  for (const Variation tiles : {Variation::one_tile, Variation::many_tiles}) {
    add_engine("fixed", {&workload, kLarge, 2, tiles});
  }
  benchmark::RegisterBenchmark("fixed/run a compiled program/8/1/engine", run_tiny)->UseRealTime();
  benchmark::RegisterBenchmark("fixed/one-line call/8/1/engine", call_tiny)->UseRealTime();
  for (const bool transposed : {false, true}) {
    for (const auto& [name, target] :
         {std::pair("host", Target::host()), std::pair("Mk2", Target::mk2())}) {
      const std::string title = fmt::format("fixed/build and compile, {}, {}/{}/1/engine",
                                            transposed ? "transposed" : "plain", name, kLarge);
      benchmark::RegisterBenchmark(title.c_str(), build_and_compile, target, transposed)
          ->UseRealTime();
    }
  }
}

int run(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
  const Graph graph;
  benchmark::AddCustomContext("instruction_set",
                              Executable(graph, {}, options_for(1)).instruction_set());
  benchmark::AddCustomContext("peers", peer_versions());

  const std::vector<Workload> table = table_workloads();
  const std::vector<Workload> ops = op_workloads();
  const std::vector<Workload> all = all_workloads();
  add_group("table", table, {{kSmall, 1}, {kMedium, 1}, {kMedium, 2}, {kLarge, 1}, {kLarge, 2}});
  add_group("ops", ops, {{kSmall, 1}, {kMedium, 1}, {kLarge, 2}});
  add_wide(all, ops.size());
  add_fixed(table.front());
  benchmark::RunSpecifiedBenchmarks();
  return 0;
}

}  // namespace
}  // namespace tilecheck::engine::bench

int main(int argc, char** argv) {
  try {
    return tilecheck::engine::bench::run(argc, argv);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 2;
  }
}
