#include "conformance/mutants/fault.h"

#include <algorithm>

#include "reference/errors.h"
#include "reference/oracle/evaluator.h"
#include "reference/programs/stretch.h"

namespace tilecheck::conformance {

using namespace reference;
using namespace properties;

Scene::Scene(const Case& program, const Call& call, std::vector<Array> memory)
    : case_(program),
      call_(call),
      memory_(std::move(memory)),
      out_(call.written().gather(memory_)) {}

void Scene::redo(std::string_view model, int64_t begin,
                 const std::function<bool(int64_t)>& chosen) {
  Evaluator evaluator(call_, model_of(step().op, model));
  for (int64_t i = begin, end = size(); i < end; ++i) {
    if (!chosen || chosen(i)) out_.set(i, evaluator.at(i));
  }
}

void Scene::redo_with(const std::function<void(Call&)>& alter) {
  Call altered = call_;
  alter(altered);
  out_.bytes = exact_kernel(altered).bytes;
}

void Scene::replace(const std::function<std::optional<Bits>(int64_t, const Real&)>& spoilt) {
  const Array& x = input("x");
  for (int64_t i = 0, end = size(); i < end; ++i) {
    if (const auto code = spoilt(i, x.value(i))) out_.set(i, *code & call_.out().format().mask());
  }
}

void Scene::skip(int64_t begin, int64_t end) {
  const std::vector<Address> addresses = call_.written().addresses();
  for (int64_t i = begin; i < end; ++i)
    out_.set(i, case_.tensors[addresses[i].tensor].array.get(addresses[i].index));
}

std::vector<Array> Scene::finish() && {
  call_.written().scatter(out_, memory_);
  return std::move(memory_);
}

std::function<void(Scene&)> under(std::string_view model) {
  return [model](Scene& s) { s.redo(model); };
}

const std::vector<Fault>& all_faults() {
  static const std::vector<Fault> catalogue = [] {
    std::vector<Fault> faults = rounding_faults();
    std::ranges::move(arithmetic_faults(), std::back_inserter(faults));
    std::ranges::move(layout_faults(), std::back_inserter(faults));
    return faults;
  }();
  return catalogue;
}

const Fault& fault_named(std::string_view name) {
  std::vector<std::string_view> names;
  for (const Fault& fault : all_faults()) names.emplace_back(fault.name);
  return all_faults()[find_name("fault", name, names)];
}

std::unique_ptr<Backend> make_mutant(std::unique_ptr<Backend> healthy, const Fault& fault) {
  struct Owning : Mutant {
    Owning(std::unique_ptr<Backend> given, const Fault& planted)
        : Mutant(*given, planted), owned(std::move(given)) {}
    std::unique_ptr<Backend> owned;
  };
  return std::make_unique<Owning>(std::move(healthy), fault);
}

Mutant::Mutant(Backend& healthy, const Fault& fault)
    : healthy_(healthy), fault_(fault), description_(healthy.description()) {
  description_.name = "mutant:" + fault.name;
}

Outcome Mutant::run(const Case& program) {
  Outcome outcome = healthy_.run(program);
  const bool single = program.program.size() == 1 && computes_elements(program.program[0].op);
  // The faults are ones of value and layout, which need no large case.
  if (!single || is_stretched(program) || outcome.status != Outcome::Status::ran ||
      !fault_.reaches(cell_of(program)))
    return outcome;
  const Call call = first_call(program);
  Scene scene(program, call, std::move(outcome.tensors));
  fault_.spoil(scene);
  outcome.tensors = std::move(scene).finish();
  return outcome;
}

}  // namespace tilecheck::conformance
