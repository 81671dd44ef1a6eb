#include "conformance/backends/request.h"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>

#include "conformance/backends/constants.h"
#include "properties/support.h"
#include "reference/number_text.h"

namespace tilecheck::conformance {
namespace {

using namespace reference;

bool has_tensor_scalar(const Step& step) {
  return std::ranges::any_of(definition_of(step.op).parameters, [&](const Parameter& parameter) {
    return parameter.role == Role::scalar && step.is_tensor(parameter.name);
  });
}

bool has_scaled_operand(const Case& single) {
  return std::ranges::any_of(single.program.front().arguments, [&](const auto& argument) {
    const View* view = std::get_if<View>(&argument.second);
    return view != nullptr && single.tensors[view->tensor].array.encoding.scale != 0;
  });
}

bool needs(const Case& single, Ability ability) {
  const Step& step = single.program.front();
  const OpDefinition& definition = definition_of(step.op);
  const std::string_view name = kAbilityNames[static_cast<size_t>(ability)];
  switch (ability) {
    case Ability::a:
      return step.has(name);
    case Ability::tolerance:
      return std::ranges::count(definition.parameters, name, &Parameter::name) > 0 &&
             properties::needs_tolerance(single);
    case Ability::form:
    case Ability::overflow:
    case Ability::absolute:
    case Ability::accumulate:
      return step.has(name) &&
             step.arguments.find(name)->second != definition.parameter(name).fallback;
    case Ability::scale:
      return has_scaled_operand(single);
    case Ability::tensor_scalars:
      return has_tensor_scalar(step);
    case Ability::strides:
    case Ability::overlap:
    case Ability::mapping:
      break;
  }
  return false;
}

Array array_at(std::string_view block, size_t offset, Encoding encoding, const Shape& shape) {
  const auto* first = reinterpret_cast<const uint8_t*>(block.data()) + offset;
  return {encoding, shape, {first, first + element_count(shape) * encoding.format().bytes()}};
}

std::vector<int32_t> tile_of_each_element(const Tensor& tensor, int64_t tiles) {
  std::vector<int32_t> result;
  for (const Mapping::Run& run : tensor.mapping.expand(tensor.array.size(), tiles)) {
    result.insert(result.end(), run.length, static_cast<int32_t>(run.tile));
  }
  return result;
}

}  // namespace

std::optional<Ability> missing_ability(const Case& single, Abilities declared) {
  for (size_t i = 0; i < kAbilityNames.size(); ++i) {
    const auto ability = static_cast<Ability>(i);
    if (!declared.has(ability) && needs(single, ability)) return ability;
  }
  return std::nullopt;
}

Request::Request(const Case& single, Abilities abilities)
    : case_(single), step_(single.program.front()), abilities_(abilities) {
  const OpDefinition& definition = definition_of(step_.op);
  written_ = Placement::of(step_.view(definition.written()), case_.tensors);
  size_t likely_bytes = 0;
  for (const Tensor& tensor : case_.tensors) likely_bytes += tensor.array.bytes.size() + 1024;
  block_.reserve(likely_bytes);

  text_ = fmt::format("op {}\n", definition.name);
  for (const Parameter& parameter : definition.parameters) {
    if (!step_.is_tensor(parameter.name)) {
      add_setting(parameter);
      continue;
    }
    Placement placement = parameter.is_written()
                              ? written_
                              : Placement::of(step_.view(parameter.name), case_.tensors);
    if (parameter.role == Role::element) placement = placement.broadcast_to(written_.shape);
    if (parameter.role == Role::scalar) placement = placement.broadcast_to({});
    add_operand(parameter, placement);
    if (abilities_.has(Ability::mapping)) add_mapping(parameter.name, placement);
  }
  if (overlaps_) text_ += "flag overlap 1\n";
  if (has_tensor_scalar(step_)) text_ += "flag tensor_scalars 1\n";
  if (abilities_.has(Ability::mapping)) {
    text_ += fmt::format("integer tiles {}\n", case_.machine.tiles);
  }
}

void Request::add_operand(const Parameter& parameter, const Placement& placement) {
  const Tensor& tensor = case_.tensors[placement.tensor];
  const bool is_dense = placement.is_contiguous();
  const bool shares_output = !parameter.is_written() && placement.tensor == written_.tensor;
  const bool in_place = !placement.table && (is_dense || abilities_.has(Ability::strides)) &&
                        (!shares_output || abilities_.has(Ability::overlap));
  size_t offset = 0;
  if (in_place) {
    const auto [entry, is_new] = offsets_.try_emplace(placement.tensor);
    if (is_new) entry->second = block_.add(parameter.name, tensor.array, tensor.misalignment);
    offset = entry->second + (placement.size() > 0 ? placement.offset * tensor.array.width() : 0);
    overlaps_ |= shares_output;
  } else {
    for (size_t i = memory_.size(); i < case_.tensors.size(); ++i) {
      memory_.push_back(case_.tensors[i].array);
    }
    offset = block_.add(parameter.name, placement.gather(memory_), tensor.misalignment);
    copies_.push_back({placement, offset, parameter.is_written()});
  }
  describe("tensor", parameter.name, tensor.array.encoding, offset, placement.shape,
           in_place && !is_dense ? placement.strides : row_major_strides(placement.shape));
}

void Request::add_mapping(std::string_view name, const Placement& placement) {
  std::map<size_t, std::vector<int32_t>> tiles;
  Array mapping = Array::zeros({Type::i32}, placement.shape);
  int64_t next = 0;
  for (const auto [tensor, index] : placement.addresses()) {
    const auto [entry, is_new] = tiles.try_emplace(tensor);
    if (is_new) entry->second = tile_of_each_element(case_.tensors[tensor], case_.machine.tiles);
    mapping.set(next++, entry->second[index]);
  }
  describe("mapping", name, mapping.encoding, block_.add("a mapping", mapping, 0), mapping.shape,
           row_major_strides(mapping.shape));
}

void Request::add_setting(const Parameter& parameter) {
  const std::string_view name = parameter.name;
  const auto line = std::back_inserter(text_);
  if (parameter.role == Role::flag) {
    fmt::format_to(line, "flag {} {:d}\n", name, step_.flag(name));
  } else if (parameter.role == Role::choice) {
    fmt::format_to(line, "choice {} {}\n", name, step_.choice(name));
  } else if (parameter.role != Role::scalar || step_.has(name)) {
    const Type out = case_.tensors[written_.tensor].array.type();
    const auto [value, is_integer] = portable_constant(step_, parameter, out);
    if (is_integer) {
      fmt::format_to(line, "integer {} {}\n", name, number_text(value));
    } else {
      fmt::format_to(line, "float {} {:016x}\n", name, to_float(value, {Type::f64}).bits);
    }
  }
}

void Request::describe(std::string_view kind, std::string_view name, Encoding encoding,
                       size_t offset, const Shape& shape, const std::vector<int64_t>& strides) {
  const auto line = std::back_inserter(text_);
  fmt::format_to(line, "{} {} {} {} {} {}", kind, name, name_of(encoding.type), encoding.scale,
                 offset, shape.size());
  for (const int64_t extent : shape) fmt::format_to(line, " {}", extent);
  for (const int64_t stride : strides) fmt::format_to(line, " {}", stride);
  text_ += '\n';
}

std::vector<Array> Request::tensors_after(std::string_view returned) const {
  std::vector<Array> tensors;
  tensors.reserve(case_.tensors.size());
  for (size_t i = 0; i < case_.tensors.size(); ++i) {
    const Array& before = case_.tensors[i].array;
    const auto sent = offsets_.find(i);
    tensors.push_back(sent == offsets_.end()
                          ? before
                          : array_at(returned, sent->second, before.encoding, before.shape));
  }
  for (const auto& [placement, offset, is_written] : copies_) {
    const Encoding encoding = tensors[placement.tensor].encoding;
    const size_t bytes = placement.size() * encoding.format().bytes();
    if (!is_written && returned.substr(offset, bytes) == block_.bytes().substr(offset, bytes)) {
      continue;
    }
    const Array after = array_at(returned, offset, encoding, placement.shape);
    if (is_written) {
      placement.scatter(after, tensors);
      continue;
    }
    // Only the changes go back, or an untouched repeat of an element would hide one.
    const std::vector<Address> addresses = placement.addresses();
    for (int64_t i = 0; i < after.size(); ++i) {
      const auto [tensor, index] = addresses[i];
      if (after.get(i) != memory_[tensor].get(index)) tensors[tensor].set(index, after.get(i));
    }
  }
  return tensors;
}

}  // namespace tilecheck::conformance
