// The passes over a program's steps, their arguments, and the machine.
#include "properties/shrink/passes.h"
#include "reference/numbers/number_text.h"

namespace tilecheck::properties {

using namespace reference;

namespace {

/// Offers the program with each step in turn, at any depth, dropped or replaced by its body.
bool without_a_step(Case& scratch, std::vector<Step>& steps, const Offer& offer) {
  const std::vector<Step> original = steps;
  for (auto i = std::ssize(original) - 1; i >= 0; --i) {
    steps.erase(steps.begin() + i);
    if (offer(scratch)) return true;
    steps.insert(steps.begin() + i, original[i].body.begin(), original[i].body.end());
    if (!original[i].body.empty() && offer(scratch)) return true;
    steps = original;
    if (without_a_step(scratch, steps[i].body, offer)) return true;
  }
  return false;
}

/// The program less its first step, starting from the state that step leaves.
Case advanced(Case program) {
  Case first = program;
  first.program.resize(1);
  Execution state = execute(first);
  for (size_t t = 0; t < program.tensors.size(); ++t)
    program.tensors[t].array = std::move(state.tensors[t]);
  program.program.erase(program.program.begin());
  return program;
}

std::vector<Constant> simpler_constants(const Constant& constant) {
  std::vector<Constant> simpler{Constant::of(0), Constant::of(1), Constant::of(2),
                                Constant::parse("0.1")};
  for (const Type type : {Type::e5m2, Type::f16, Type::f32})
    simpler.push_back(Constant::parse(number_text(nearest(constant.value, type))));
  return simpler;
}

}  // namespace

bool fewer_steps(const FailingCase& failing, const Offer& offer) {
  Case scratch = failing.program;
  if (scratch.program.size() == 1 && scratch.program[0].body.empty()) return false;
  const Offer unless_empty = [&](Case candidate) {
    return !candidate.program.empty() && offer(std::move(candidate));
  };
  return without_a_step(scratch, scratch.program, unless_empty) ||
         (scratch.program.size() > 1 && offer(advanced(scratch)));
}

bool simpler_arguments(const FailingCase& failing, const Offer& offer) {
  Case scratch = failing.program;
  std::vector<Step*> steps;
  for_each_step(scratch.program, [&](Step& step) { steps.push_back(&step); });
  for (Step* step : steps) {
    const auto original = step->arguments;
    for (const auto& [name, argument] : original) {
      // Tolerance 0 is what a backend without the parameter is held to, so it stays.
      const auto* constant = std::get_if<Constant>(&argument);
      if (name == "tolerance" && constant->value.is_zero()) continue;
      if (definition_of(step->op).parameter(name).optional) {
        step->arguments.erase(name);
        if (offer(scratch)) return true;
      }
      for (const Constant& simpler : constant != nullptr && step->op != "counted_loop"
                                         ? simpler_constants(*constant)
                                         : std::vector<Constant>()) {
        const bool is_count = definition_of(step->op).parameter(name).role == Role::count;
        if (is_count && !exact_integer(simpler.value, Type::u64)) continue;
        step->arguments[name] = simpler;
        if (offer(scratch)) return true;
      }
      step->arguments[name] = argument;
    }
  }
  return false;
}

bool plainer_machine(const FailingCase& failing, const Offer& offer) {
  const auto changed = [&](const std::function<void(Case&)>& change) {
    Case candidate = failing.program;
    change(candidate);
    return offer(std::move(candidate));
  };
  const auto plain_tensors = [](Case& c) {
    for (Tensor& tensor : c.tensors)
      tensor = {
          .name = tensor.name, .array = std::move(tensor.array), .stretched = tensor.stretched};
  };
  const auto no_scales = [](Case& c) {
    for (Tensor& tensor : c.tensors) tensor.array.encoding.scale = 0;
  };
  if (changed([&](Case& c) { plain_tensors(c), c.machine = {}; }) || changed(plain_tensors) ||
      changed(no_scales) || changed([](Case& c) { c.machine.tiles = Machine{}.tiles; }) ||
      changed([](Case& c) { c.machine.tiles = (c.machine.tiles + 1) / 2; }) ||
      changed([](Case& c) { c.machine.fence = Fence::none; }) ||
      changed([](Case& c) { c.machine.threads = 1; }) ||
      changed([](Case& c) { c.machine.threads = 2; }) ||
      changed([](Case& c) { c.machine.instruction_set.clear(); })) {
    return true;
  }
  for (const auto& tuning : failing.program.machine.tuning) {
    if (changed([&](Case& c) { c.machine.tuning.erase(tuning.first); })) return true;
  }
  for (size_t t = 0; t < failing.program.tensors.size(); ++t) {
    if (changed([t](Case& c) { c.tensors[t].mapping = {}; }) ||
        changed([t](Case& c) { c.tensors[t].constant = false; }) ||
        changed([t](Case& c) { c.tensors[t].misalignment = 0; }) ||
        changed([t](Case& c) { c.tensors[t].misalignment = 1; })) {
      return true;
    }
  }
  return false;
}

}  // namespace tilecheck::properties
