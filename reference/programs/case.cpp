#include "reference/programs/case.h"

#include <algorithm>

#include "reference/numbers/number_text.h"
#include "reference/signatures/op.h"

namespace tilecheck::reference {
namespace {

const Argument& argument_of(const Step& step, std::string_view name) {
  const auto found = step.arguments.find(name);
  if (found != step.arguments.end()) return found->second;
  return definition_of(step.op).parameter(name).fallback.value();
}

}  // namespace

std::vector<Mapping::Run> Mapping::expand(int64_t elements, int64_t tiles) const {
  const auto nth = [&](int64_t n) -> Run {
    switch (kind) {
      case Kind::linear:
        return {(elements + tiles - 1) / tiles, n};
      case Kind::one_tile:
        return {elements, tile};
      case Kind::round_robin:
        return {grain, tile + n};
      case Kind::ragged:
        break;
    }
    return runs[n % runs.size()];
  };
  std::vector<Run> result;
  for (int64_t left = elements; left > 0; left -= result.back().length) {
    const Run run = nth(std::ssize(result));
    result.push_back({std::min(run.length, left), run.tile % tiles});
  }
  return result;
}

bool Transform::operator==(const Transform&) const = default;

std::vector<size_t> View::sources() const {
  std::vector<size_t> result{tensor};
  for (const Transform& transform : transforms) {
    for (const View& other : transform.others) {
      std::ranges::copy(other.sources(), std::back_inserter(result));
    }
  }
  return result;
}

void follow_tensors(View& view, const std::function<size_t(size_t)>& moved) {
  view.tensor = moved(view.tensor);
  for (Transform& transform : view.transforms) {
    for (View& other : transform.others) follow_tensors(other, moved);
  }
}

Constant Constant::parse(std::string text) {
  Real value = parse_number(text);
  return {std::move(text), std::move(value)};
}

Constant Constant::of(const Real& value) { return {exact_text(value), value}; }

bool Step::is_tensor(std::string_view name) const {
  const auto found = arguments.find(name);
  return found != arguments.end() && std::holds_alternative<View>(found->second);
}

const View& Step::view(std::string_view name) const {
  return std::get<View>(argument_of(*this, name));
}

const Real& Step::constant(std::string_view name) const {
  return std::get<Constant>(argument_of(*this, name)).value;
}

bool Step::flag(std::string_view name) const { return std::get<bool>(argument_of(*this, name)); }

std::string_view Step::choice(std::string_view name) const {
  return std::get<std::string>(argument_of(*this, name));
}

}  // namespace tilecheck::reference
