// The engine's API in any valid order, against a model that the reference keeps up to date. It
// finds what one build and one run cannot show, such as state that is stale or lost between runs.
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>
#include <rapidcheck/state.h>

#include "conformance/backends/engine_program.h"
#include "properties/gen/scheduled.h"
#include "properties/gen/smaller_cases.h"
#include "properties/generators/views.h"
#include "properties/laws/compare.h"
#include "properties/shrink/passes.h"
#include "reference/errors.h"
#include "reference/files/case_file.h"
#include "reference/signatures/op.h"

namespace tilecheck::conformance::sequences {

using namespace reference;
using namespace properties;

namespace {

using reference::Array;
using reference::Case;
using reference::Placement;
using reference::Step;
using reference::Transform;
using reference::Type;
using reference::View;

// The reference replays a sequence many times, so its programs are kept small.
constexpr int64_t kMostElementsOfAProgram = 4096;
constexpr uint64_t kMostOpsOfARun = 200;
constexpr int kTiles = 5;

/// What the engine should hold.
struct GraphModel {
  struct Compiled {
    std::vector<Step> program;
    uint64_t executions = 0;  // Of ops, in all its runs so far.
  };

  Case draft;                 // Every tensor as it now stands, and the program being built.
  std::vector<size_t> bound;  // The tensors that are the caller's memory.
  std::vector<View> views;
  std::vector<Step> steps;  // All that were ever appended.
  std::vector<Compiled> executables;

  Array elements(size_t view) const {
    return gen::ViewedTensors{draft.tensors, views[view]}.elements();
  }

  View add(const reference::Tensor& tensor) {
    views.push_back(properties::add_tensor(draft, tensor.name, tensor.array));
    draft.tensors.back().constant = tensor.constant;
    return views.back();
  }

  void append(const Step& step) {
    draft.program.push_back(step);
    steps.push_back(step);
  }
};

/// The engine's side. Its lists are in the order of the model's.
struct LiveGraph {
  engine::Graph graph{{.tiles = kTiles, .vector_bytes = 8}};
  std::map<size_t, std::vector<uint8_t>> bound;
  std::vector<engine::Tensor> tensors;
  engine::Program draft;
  std::vector<engine::Executable> executables;

  /// Adds the tensors and the steps by which the model has just grown.
  void catch_up(const GraphModel& before, const GraphModel& after) {
    for (size_t t = tensors.size(); t < after.draft.tensors.size(); ++t)
      tensors.push_back(add(after.draft.tensors[t], std::ranges::count(after.bound, t) > 0));
    for (size_t s = before.steps.size(); s < after.steps.size(); ++s)
      append_step(draft, after.steps[s], tensors);
  }

  engine::Tensor add(const reference::Tensor& tensor, bool is_bound) {
    const engine::Format format = to_engine(tensor.array.encoding);
    const Array& array = tensor.array;
    if (is_bound) {
      engine::Array memory(format, (bound[tensors.size()] = array.bytes).data(), array.shape);
      memory.read_only = tensor.constant;
      return graph.bind(memory);
    }
    if (tensor.constant) return graph.add_constant({format, array.bytes.data(), array.shape});
    engine::Tensor variable = graph.add_variable(format, array.shape);
    variable.write(array.bytes);
    return variable;
  }
};

using GraphCommand = rc::state::Command<GraphModel, LiveGraph>;

Array read_array(const engine::Tensor& tensor, reference::Encoding encoding) {
  Array array = Array::zeros(encoding, tensor.shape());
  tensor.read_bytes(std::as_writable_bytes(std::span(array.bytes)));
  return array;
}

/// A number from 0 to `count` - 1, whatever the size of the trial.
int64_t any_below(int64_t count) {
  RC_PRE(count > 0);
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange<int64_t>(0, count));
}

template <typename List>
size_t any_position(const List& list) {
  return any_below(std::ssize(list));
}

/// Discards the command if the reference refuses what `attempt` does.
void require_valid(const std::function<void()>& attempt) {
  try {
    attempt();
  } catch (const reference::Refusal& refusal) {
    RC_DISCARD(refusal.what());
  } catch (const reference::InputError& error) {
    RC_DISCARD(error.what());
  }
}

/// A command that only adds tensors or steps.
struct GrowingCommand : GraphCommand {
  void run(const GraphModel& model, LiveGraph& live) const override {
    live.catch_up(model, nextState(model));
  }
};

/// Adds the tensors of a generated program, some of them bound, and appends its steps.
struct AppendProgram : GrowingCommand {
  Case program = *programs();
  int64_t bind_every = any_below(4);  // Zero binds none.

  static const rc::Gen<Case>& programs() {
    using properties::Recipe;
    static const rc::Gen<Case> generator =
        gen::cases(rc::gen::suchThat(
                       gen::recipes(properties::full_support(reference::all_ops()), true),
                       [](const Recipe& recipe) { return recipe.kind == Recipe::Kind::program; }),
                   {});
    return generator;
  }

  void checkPreconditions(const GraphModel& /*model*/) const override {
    int64_t elements = 0;
    for (const reference::Tensor& tensor : program.tensors) elements += tensor.array.size();
    RC_PRE(elements <= kMostElementsOfAProgram);
    for (const Step& step : program.program)
      require_valid([&] { validate(step, program.tensors); });
  }

  void apply(GraphModel& model) const override {
    const size_t first = model.draft.tensors.size();
    for (size_t t = 0; t < program.tensors.size(); ++t) {
      model.add(program.tensors[t]);
      if (bind_every > 0 && t % bind_every == 0) model.bound.push_back(first + t);
    }
    std::vector<Step> steps = program.program;
    properties::for_each_operand(steps, [&](View& view) {
      reference::follow_tensors(view, [&](size_t tensor) { return first + tensor; });
      if (!view.transforms.empty()) model.views.push_back(view);
    });
    for (const Step& step : steps) model.append(step);
  }

  void show(std::ostream& out) const override {
    out << "append, binding one tensor in " << bind_every << ": " << case_text(program);
  }
};

struct ViewCommand : GrowingCommand {
  size_t view;

  explicit ViewCommand(const GraphModel& model) : view(any_position(model.views)) {}
  void checkPreconditions(const GraphModel& model) const override {
    RC_PRE(view < model.views.size());
  }
  Placement placement(const GraphModel& model) const {
    return Placement::of(model.views[view], model.draft.tensors);
  }
  engine::Tensor tensor(const GraphModel& model, const LiveGraph& live) const {
    return engine_view(model.views[view], live.tensors);
  }
};

/// Rounds a view stochastically into a new variable, which makes the count of executions visible.
struct AppendStochasticCast : ViewCommand {
  using ViewCommand::ViewCommand;
  Type type = *rc::gen::element(Type::e5m2, Type::bf16, Type::f16);

  void apply(GraphModel& model) const override {
    const View out = model.add({"rounded", Array::zeros({type}, placement(model).shape)});
    const Step cast{reference::parse_op("cast"), {{"x", model.views[view]}, {"out", out}}};
    model.append(
        {reference::parse_op("behaviour"), {{"rounding", std::string("stochastic")}}, {cast}});
  }
  void show(std::ostream& out) const override {
    out << "append a stochastic cast of view " << view << " to " << name_of(type);
  }
};

/// Appends an earlier step, so that several executables come to share its tensors.
struct AppendAgain : GrowingCommand {
  size_t step;

  explicit AppendAgain(const GraphModel& model) : step(any_position(model.steps)) {}
  void checkPreconditions(const GraphModel& model) const override {
    RC_PRE(step < model.steps.size());
  }
  void apply(GraphModel& model) const override { model.append(Step(model.steps[step])); }
  void show(std::ostream& out) const override { out << "append step " << step << " again"; }
};

struct StartProgram : GraphCommand {
  void checkPreconditions(const GraphModel& model) const override {
    RC_PRE(!model.draft.program.empty() && !model.executables.empty());
  }
  void apply(GraphModel& model) const override { model.draft.program.clear(); }
  void run(const GraphModel& /*model*/, LiveGraph& live) const override { live.draft = {}; }
  void show(std::ostream& out) const override { out << "start a new program"; }
};

struct AddView : ViewCommand {
  Transform transform;

  explicit AddView(const GraphModel& model) : ViewCommand(model) {
    using enum Transform::Kind;
    const reference::Shape shape = placement(model).shape;
    transform.kind = *rc::gen::element(slice, index, reverse, flatten);
    transform.axis = static_cast<int64_t>(any_position(shape));
    transform.begin = any_below(shape[transform.axis]);
    transform.end = shape[transform.axis];
    transform.step = 1 + any_below(3);
  }
  View transformed(const GraphModel& model) const {
    View result = model.views[view];
    result.transforms.push_back(transform);
    return result;
  }
  void checkPreconditions(const GraphModel& model) const override {
    ViewCommand::checkPreconditions(model);
    require_valid([&] { Placement::of(transformed(model), model.draft.tensors); });
  }
  void apply(GraphModel& model) const override { model.views.push_back(transformed(model)); }
  void show(std::ostream& out) const override {
    out << reference::kTransformNames[static_cast<size_t>(transform.kind)] << " view " << view
        << " (axis " << transform.axis << ", from " << transform.begin << ", step "
        << transform.step << ")";
  }
};

/// Mappings change no result, before or after compiling, so the model does not hold them.
struct MapView : ViewCommand {
  using ViewCommand::ViewCommand;
  reference::Mapping mapping = *gen::mappings();

  void run(const GraphModel& model, LiveGraph& live) const override {
    if (mapping == reference::Mapping{}) return live.graph.map_linearly(tensor(model, live));
    map_tensor(live.graph, tensor(model, live), mapping);
  }
  void show(std::ostream& out) const override {
    out << "map view " << view << ": " << rc::toString(mapping);
  }
};

/// Writes through the API or, to a whole bound tensor, behind the engine's back.
struct WriteView : ViewCommand {
  Array values;

  explicit WriteView(const GraphModel& model) : ViewCommand(model), values(model.elements(view)) {
    values = *gen::arrays(values.encoding, {Type::e5m2}, values.shape);
  }
  void checkPreconditions(const GraphModel& model) const override {
    ViewCommand::checkPreconditions(model);
    RC_PRE(placement(model).shape == values.shape && !placement(model).repeats_an_element());
    for (const size_t source : model.views[view].sources()) {
      const reference::Tensor& written = model.draft.tensors[source];
      RC_PRE(!written.constant && written.array.encoding == values.encoding);
    }
  }
  void apply(GraphModel& model) const override {
    properties::write_through(model.views[view], values, model.draft);
  }
  void run(const GraphModel& model, LiveGraph& live) const override {
    const View& written = model.views[view];
    if (written.transforms.empty() && live.bound.contains(written.tensor)) {
      std::ranges::copy(values.bytes, live.bound[written.tensor].begin());
    } else {
      tensor(model, live).write(values.bytes);
    }
  }
  void show(std::ostream& out) const override {
    out << "write view " << view << ": " << rc::toString(values);
  }
};

struct ReadView : ViewCommand {
  using ViewCommand::ViewCommand;

  void run(const GraphModel& model, LiveGraph& live) const override {
    const Array expected = model.elements(view);
    RC_ASSERT(read_array(tensor(model, live), expected.encoding) == expected);
  }
  void show(std::ostream& out) const override { out << "read view " << view; }
};

struct CompileProgram : GraphCommand {
  // Low thresholds let these small tensors be split into blocks and among threads.
  engine::CompileOptions options{
      .threads = *rc::gen::element(1, 2, 3),
      .instruction_set = *rc::gen::elementOf(engine::instruction_sets()),
      .fuse = *rc::gen::element(true, true, false),
      .thresholds = *rc::gen::element(
          engine::Thresholds{}, engine::Thresholds{.block_elements = 7, .bytes_per_thread = 16})};

  void checkPreconditions(const GraphModel& model) const override {
    RC_PRE(!model.draft.program.empty());
  }
  void apply(GraphModel& model) const override {
    model.executables.push_back({model.draft.program});
  }
  void run(const GraphModel& /*model*/, LiveGraph& live) const override {
    live.executables.emplace_back(live.graph, live.draft, options);
  }
  void show(std::ostream& out) const override {
    out << "compile for " << options.instruction_set << " and " << options.threads
        << " threads, in blocks of " << options.thresholds.block_elements
        << (options.fuse ? ", fused" : ", unfused");
  }
};

struct RunExecutable : GraphCommand {
  size_t executable;

  explicit RunExecutable(const GraphModel& model) : executable(any_position(model.executables)) {}

  /// The reference's run, whose `calls` are the ops that ran. It counts executions from 0, whereas
  /// an executable goes on from its last run.
  reference::Execution expected_of(const GraphModel& model) const {
    const GraphModel::Compiled& compiled = model.executables[executable];
    bool is_inside_an_op = false;
    reference::Execution expected = reference::execute(
        {.tensors = model.draft.tensors, .program = compiled.program}, [&](reference::Call call) {
          RC_PRE(call.execution < kMostOpsOfARun);
          call.execution += compiled.executions;
          is_inside_an_op = true;
          auto results = exact_kernel(call);
          is_inside_an_op = false;
          return results;
        });
    // An op that traps has run, but one that is refused has not.
    if (is_inside_an_op && !expected.refusal->index()) --expected.calls;
    return expected;
  }

  void checkPreconditions(const GraphModel& model) const override {
    RC_PRE(executable < model.executables.size());
    require_valid([&] { RC_PRE(!expected_of(model).indeterminate); });
  }

  void apply(GraphModel& model) const override {
    reference::Execution expected = expected_of(model);
    model.executables[executable].executions += expected.calls;
    for (size_t t = 0; t < expected.tensors.size(); ++t)
      model.draft.tensors[t].array = std::move(expected.tensors[t]);
  }

  void run(const GraphModel& model, LiveGraph& live) const override {
    const reference::Execution expected = expected_of(model);
    std::string rule;
    try {
      live.executables[executable].run();
    } catch (const engine::RunError& error) {
      rule = error.rule();
    }
    RC_ASSERT(rule == (expected.refusal ? expected.refusal->rule() : ""));

    const bool trapped = expected.refusal && expected.refusal->index();
    for (size_t t = 0; t < live.tensors.size(); ++t) {
      const Array& wanted = expected.tensors[t];
      Array actual = read_array(live.tensors[t], from_engine(live.tensors[t].format()));
      if (live.bound.contains(t)) actual.bytes = live.bound[t];
      if (actual == wanted) continue;
      if (actual.encoding != wanted.encoding ||
          (!trapped && !properties::differences(wanted, actual, &expected.computed[t]).empty())) {
        RC_FAIL(model.draft.tensors[t].name + " should be " + rc::toString(wanted) + "\nbut is " +
                rc::toString(actual));
      }
      // A computed NaN's bits and a trapped op's output are open, so the model's choice is stored.
      live.tensors[t].write(wanted.bytes);
    }
  }

  void show(std::ostream& out) const override { out << "run executable " << executable; }
};

/// RapidCheck copies a command's arguments many times, which for the model itself would take most
/// of the test's time.
struct SharedModel {
  std::shared_ptr<const GraphModel> model;
  operator const GraphModel&() const { return *model; }
};

/// A command that is listed twice is twice as likely.
auto next_commands(const GraphModel& model) {
  return rc::state::gen::execOneOfWithArgs<AppendProgram, AppendProgram, AppendStochasticCast,
                                           AppendAgain, StartProgram, AddView, MapView, WriteView,
                                           WriteView, ReadView, CompileProgram, RunExecutable,
                                           RunExecutable, RunExecutable>()(
      SharedModel{std::make_shared<GraphModel>(model)});
}

RC_GTEST_PROP(EngineApi, AgreesWithTheReferenceInAnyOrder, ()) {
  LiveGraph live;
  rc::state::check(GraphModel{}, live, &next_commands);
}

// A histogram whose count does not fit is refused only after its pass, which few sequences reach.
TEST(EngineApi, DoesNotCountARefusedOpAsAnExecution) {
  constexpr int64_t kElements = 64;
  engine::Graph graph;
  const std::vector<float> ties(kElements, 1.125F);
  const engine::Tensor x = graph.add_constant(ties);
  const engine::Tensor rounded = graph.add_variable(engine::Type::e5m2, {kElements});
  engine::Program rounding;
  cast(rounding, x, rounded);
  engine::Program program;
  program.with_behaviour({.rounding = engine::Rounding::stochastic}, rounding);

  engine::Executable alone(graph, program);
  alone.run();
  alone.run();
  const std::vector<uint8_t> second_run = rounded.read<uint8_t>();

  const engine::Tensor full_count = graph.add_variable(engine::Type::u32, {1});
  full_count.write(std::array{UINT32_MAX});
  histogram(program, x, x.slice(0, 0, 0), full_count, {.accumulate = true});
  engine::Executable refused(graph, program);
  EXPECT_THROW(refused.run(), engine::RunError);
  EXPECT_THROW(refused.run(), engine::RunError);
  EXPECT_EQ(rounded.read<uint8_t>(), second_run);
}

}  // namespace
}  // namespace tilecheck::conformance::sequences
