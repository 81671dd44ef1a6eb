#include "reference/programs/operands.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "reference/programs/refusal.h"
#include "reference/signatures/op.h"

namespace tilecheck::reference {

Operands::Operands(const Step& step, std::span<const Tensor> tensors,
                   decltype(&Placement::of) resolve)
    : step_(step), tensors_(tensors) {
  for (const Parameter& parameter : definition_of(step.op).parameters) {
    if (!step.is_tensor(parameter.name)) continue;
    placements_[parameter.name] = resolve(step.view(parameter.name), tensors, parameter.name);
  }
}

void Operands::require(bool holds, std::string_view rule, std::string_view name,
                       std::string_view required) const {
  if (holds) return;
  std::string found = "none";
  if (step_.is_tensor(name)) {
    found = fmt::format("{} {}", name_of(type(name)), shape_text(shape(name)));
  } else if (step_.has(name)) {
    found = std::get<Constant>(step_.arguments.find(name)->second).text;
  }
  throw Refusal(rule, name, required, found);
}

void Operands::require_same_type(std::string_view rule,
                                 std::initializer_list<std::string_view> names,
                                 std::string_view like) const {
  for (const std::string_view name : names) {
    if (same_type(type(name), type(like))) continue;
    require(false, rule, name, fmt::format("{}'s type, {}", like, name_of(type(like))));
  }
}

void Operands::require_same_shape(std::string_view rule, std::string_view name,
                                  std::string_view like) const {
  if (shape(name) == shape(like)) return;
  require(false, rule, name, fmt::format("{}'s shape, {}", like, shape_text(shape(like))));
}

void Operands::require_broadcast(std::initializer_list<std::string_view> names) const {
  for (const std::string_view name : names) {
    if (broadcasts_to(shape(name), shape("out"))) continue;
    require(false, "elementwise.shape", name,
            "a shape that broadcasts to " + shape_text(shape("out")));
  }
}

void Operands::require_valid_tolerance() const {
  const Real tolerance = nearest(step_.constant("tolerance"), Type::f64);
  require(tolerance.is_finite() && !(tolerance < Real::zero()), "tolerance.range", "tolerance",
          "a finite f64 of 0 or more");
}

void Operands::require_writable_results() const {
  const std::vector<std::string_view>& results = definition_of(step_.op).results;
  std::map<size_t, int> writers;
  for (const std::string_view name : results) {
    require_writable(name);
    const std::vector<size_t> sources = step_.view(name).sources();
    for (const size_t tensor : std::set(sources.begin(), sources.end())) {
      if (++writers[tensor] == 1) continue;
      throw Refusal("write.repeated", name, "a tensor that no other result is in",
                    tensors_[tensor].name);
    }
  }
}

void Operands::require_writable(std::string_view name) const {
  const auto refuse_constant = [&](size_t tensor) {
    if (!tensors_[tensor].constant) return;
    throw Refusal("write.constant", name, "a tensor that can be written",
                  "the constant " + tensors_[tensor].name);
  };
  const std::vector<size_t> sources = step_.view(name).sources();
  if (definition_of(step_.op).retag != nullptr) {
    std::ranges::for_each(sources, refuse_constant);
    return;
  }
  if (std::ranges::any_of(sources, [&](size_t tensor) { return tensors_[tensor].constant; })) {
    for (const Address address : placement(name).addresses()) refuse_constant(address.tensor);
  }
  if (placement(name).repeats_an_element()) {
    throw Refusal("write.repeated", name, "a view that names each element once",
                  "one that repeats an element");
  }
}

}  // namespace tilecheck::reference
