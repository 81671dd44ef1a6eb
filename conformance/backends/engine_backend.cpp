#include "conformance/backends/engine_backend.h"

#include <algorithm>

#include "conformance/backends/engine_program.h"
#include "conformance/backends/guarded_block.h"
#include "conformance/backends/memory_shortage.h"
#include "reference/programs/stretch.h"

namespace tilecheck::conformance {
namespace {

int64_t tuning_of(const reference::Machine& machine, std::string_view name, int64_t fallback) {
  const auto found = machine.tuning.find(std::string(name));
  return found == machine.tuning.end() ? fallback : found->second;
}

std::map<reference::Op, properties::Declaration> engine_kernels() {
  std::map<reference::Op, properties::Declaration> kernels;
  for (const reference::Op op : engine_ops()) {
    if (computes_elements(op)) kernels[op] = {};
  }
  return kernels;
}

bool is_bound(const reference::Tensor& tensor, const reference::Case& program) {
  return tensor.misalignment != 0 || tuning_of(program.machine, "bind", 0) != 0 ||
         is_stretched(program);
}

GuardedBlock bound_buffers(const reference::Case& program, Arena& arena) {
  std::vector<GuardedBlock::Content> contents;
  for (const reference::Tensor& tensor : program.tensors) {
    if (is_bound(tensor, program)) contents.push_back({tensor.name, &tensor});
  }
  return {arena, contents, {}};
}

/// A case's tensors in a graph. Misaligned and large ones are bound buffers, between guard bytes.
class EngineGraph {
 public:
  EngineGraph(const reference::Case& program, Arena& arena)
      : block(bound_buffers(program, arena)),
        graph({.tiles = static_cast<int>(program.machine.tiles),
               .vector_bytes = static_cast<int>(tuning_of(program.machine, "vector_bytes", 8))}) {
    size_t bound = 0;
    for (const reference::Tensor& tensor : program.tensors) {
      tensors.push_back(is_bound(tensor, program) ? bind(tensor, block.bytes(bound++).data())
                                                  : declare(tensor));
      map_tensor(graph, tensors.back(), tensor.mapping);
    }
  }

  GuardedBlock block;
  engine::Graph graph;
  std::vector<engine::Tensor> tensors;

 private:
  engine::Tensor bind(const reference::Tensor& tensor, uint8_t* data) {
    engine::Array array(to_engine(tensor.array.encoding), data, tensor.full_shape());
    array.read_only = tensor.constant;
    return graph.bind(array, tensor.name);
  }

  engine::Tensor declare(const reference::Tensor& tensor) {
    const auto& [encoding, shape, bytes] = tensor.array;
    if (tensor.constant) {
      return graph.add_constant({to_engine(encoding), bytes.data(), shape}, {tensor.name});
    }
    engine::Tensor variable = graph.add_variable(to_engine(encoding), shape, {tensor.name});
    variable.write(bytes);
    return variable;
  }
};

class EngineBackend final : public properties::Backend {
 public:
  const properties::Description& description() const override { return description_; }

  properties::Outcome run(const reference::Case& program) override {
    if (!std::ranges::all_of(program.program, engine_has))
      return {.status = Status::not_offered, .message = "has no such op"};
    try {
      return run_or_throw(program);
    } catch (const OutOfMemory& error) {
      return shortage(error.what());
    } catch (const std::exception& error) {
      return excusing_shortage(program,
                               {.status = Status::raised,
                                .message = std::string("throws an exception\n") + error.what()});
    }
  }

 private:
  using Status = properties::Outcome::Status;

  engine::CompileOptions options_for(const reference::Machine& machine) const {
    engine::CompileOptions options = {.threads = static_cast<int>(machine.threads),
                                      .fuse = tuning_of(machine, "fuse", 1) != 0};
    if (std::ranges::count(description_.instruction_sets, machine.instruction_set) != 0) {
      options.instruction_set = machine.instruction_set;
    }
    for (const engine::ThresholdField& field : engine::kThresholdFields) {
      int64_t& threshold = options.thresholds.*field.member;
      threshold = tuning_of(machine, field.name, threshold);
    }
    return options;
  }

  properties::Outcome run_or_throw(const reference::Case& program) {
    EngineGraph built(program, arena_);
    properties::Outcome outcome;
    engine::Program steps;
    try {
      for (const reference::Step& step : program.program) append_step(steps, step, built.tensors);
    } catch (const engine::BuildError& error) {
      outcome.rule = error.rule();
    }

    engine::Executable executable(built.graph, steps, options_for(program.machine));
    try {
      executable.run();
    } catch (const engine::RunError& error) {
      outcome.rule = error.rule();
      if (const auto* trap = dynamic_cast<const engine::Trap*>(&error))
        outcome.index = trap->index();
    }

    outcome.instruction_set = executable.instruction_set();
    if (!outcome.rule.empty()) outcome.status = Status::refused;
    if (auto overrun = built.block.overrun()) {
      outcome.status = Status::strayed;
      outcome.message = *std::move(overrun);
    }
    if (is_stretched(program)) {
      for (size_t i = 0; i < built.tensors.size(); ++i)
        outcome.lent.emplace_back(built.block.bytes(i));
      return outcome;
    }
    for (const engine::Tensor& tensor : built.tensors) {
      auto array = reference::Array::zeros(from_engine(tensor.format()), tensor.shape());
      tensor.read_bytes(std::as_writable_bytes(std::span(array.bytes)));
      outcome.tensors.push_back(std::move(array));
    }
    return outcome;
  }

  Arena arena_{false};
  properties::Description description_ = {.name = "engine",
                                          .versions = {{"tilecheck", TILECHECK_VERSION}},
                                          .whole_programs = true,
                                          .instruction_sets = engine::instruction_sets(),
                                          // Small thresholds let small cases reach every path.
                                          .tunings = {{"bind", {1}},
                                                      {"block_elements", {1, 7, 32, 64, 100, 128}},
                                                      {"bytes_per_thread", {1, 16, 256}},
                                                      {"fuse", {0, 1}},
                                                      {"histogram_buckets", {1, 4, 64}},
                                                      {"histogram_compared_levels", {1, 2, 300}},
                                                      {"short_row_elements", {1, 4, 16}},
                                                      {"streaming_bytes", {1}},
                                                      {"summed_rows", {1, 3, 16}},
                                                      {"transpose_elements", {2, 5, 16, 32}},
                                                      {"vector_bytes", {1, 64}}},
                                          .kernels = engine_kernels(),
                                          .takes_stretched = true};
};

}  // namespace

std::unique_ptr<properties::Backend> make_engine_backend() {
  return std::make_unique<EngineBackend>();
}

}  // namespace tilecheck::conformance
