#include "conformance/backends/request.h"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>

#include "conformance/backends/abilities.h"
#include "conformance/backends/constants.h"
#include "reference/numbers/number_text.h"
#include "reference/programs/stretch.h"

namespace tilecheck::conformance {
namespace {

using namespace reference;

Array array_like(const Array& model, std::span<const uint8_t> bytes) {
  return {model.encoding, model.shape, {bytes.begin(), bytes.end()}};
}

std::vector<int32_t> tile_of_each_element(const Tensor& tensor, int64_t tiles) {
  std::vector<int32_t> result;
  for (const Mapping::Run& run : tensor.mapping.expand(tensor.array.size(), tiles)) {
    result.insert(result.end(), run.length, static_cast<int32_t>(run.tile));
  }
  return result;
}

}  // namespace

Request::Request(const Case& single, const Offer& kernel)
    : case_(single),
      step_(single.program.front()),
      kernel_(kernel),
      is_stretched_(is_stretched(single)) {
  const OpDefinition& definition = definition_of(step_.op);
  const auto resolve = is_stretched_ ? stretched_placement : Placement::of;
  written_ = resolve(step_.view(definition.results.front()), case_.tensors, "view");
  const bool takes_mapping = kernel_.abilities.contains(kMapping);
  for (const Parameter& parameter : definition.parameters) {
    if (!step_.is_tensor(parameter.name)) {
      add_setting(parameter);
      continue;
    }
    add_operand(parameter, placement_of(parameter, resolve, written_.shape));
    if (takes_mapping) add_mapping(parameter);
  }
  // Every tensor of a stretched case is lent back in full, even one that the op does not name.
  for (size_t i = 0; is_stretched_ && i < case_.tensors.size(); ++i) {
    if (!buffers_.contains(i)) buffers_[i] = add_buffer(case_.tensors[i].name, case_.tensors[i]);
  }
  if (overlaps_) settings_ += "flag overlap 1\n";
  if (has_tensor_scalar(step_)) settings_ += "flag tensor_scalars 1\n";
  if (takes_mapping) settings_ += fmt::format("integer tiles {}\n", case_.machine.tiles);
}

Placement Request::placement_of(const Parameter& parameter, decltype(&Placement::of) resolve,
                                const Shape& output) const {
  Placement placement = resolve(step_.view(parameter.name), case_.tensors, parameter.name);
  if (parameter.role == Role::element) return placement.broadcast_to(output);
  if (parameter.role == Role::scalar) return placement.broadcast_to({});
  return placement;
}

bool Request::takes_in_place(const Placement& placement) const {
  const int64_t start = placement.offset * case_.tensors[placement.tensor].array.width();
  if (placement.table || start % kernel_.limits.alignment != 0) return false;
  if (placement.is_contiguous()) return true;
  if (kernel_.limits.contiguous) return false;
  return kernel_.abilities.contains(kStrides) ||
         (kernel_.abilities.contains(kForwardStrides) && std::ranges::min(placement.strides) >= 0);
}

size_t Request::add_buffer(std::string_view name, const Tensor& tensor) {
  contents_.push_back({name, &tensor});
  return contents_.size() - 1;
}

void Request::add_operand(const Parameter& parameter, const Placement& placement) {
  const Tensor& tensor = case_.tensors[placement.tensor];
  const bool shares_output =
      !parameter.is_written() &&
      std::ranges::any_of(definition_of(step_.op).results, [&](std::string_view name) {
        return std::ranges::count(step_.view(name).sources(), placement.tensor) > 0;
      });
  Operand& operand = operands_.emplace_back(Operand{.kind = "tensor",
                                                    .name = parameter.name,
                                                    .shape = placement.shape,
                                                    .strides = row_major_strides(placement.shape)});
  if (takes_in_place(placement) && (!shares_output || kernel_.abilities.contains(kOverlap))) {
    const auto [entry, is_new] = buffers_.try_emplace(placement.tensor);
    if (is_new) entry->second = add_buffer(parameter.name, tensor);
    operand.buffer = entry->second;
    if (placement.size() > 0) operand.offset = placement.offset * tensor.array.width();
    if (!placement.is_contiguous()) operand.strides = placement.strides;
    overlaps_ |= shares_output;
    return;
  }
  copied_.emplace_back(parameter.name);
  if (is_stretched_) return;
  for (size_t i = memory_.size(); i < case_.tensors.size(); ++i) {
    memory_.push_back(case_.tensors[i].array);
  }
  made_.push_back({.array = placement.gather(memory_), .misalignment = tensor.misalignment});
  operand.buffer = add_buffer(parameter.name, made_.back());
  copies_.push_back({placement, operand.buffer, parameter.is_written()});
}

/// In a stretched case, an element lies on the tile of the one that it repeats.
void Request::add_mapping(const Parameter& parameter) {
  const View& output = step_.view(definition_of(step_.op).results.front());
  const Placement placement =
      placement_of(parameter, Placement::of, Placement::of(output, case_.tensors).shape);
  const Shape shape = operands_.back().shape;
  Tensor& mapping = made_.emplace_back(Tensor{.array = Array::zeros({Type::i32}, placement.shape)});
  if (shape != placement.shape) mapping.stretched = shape;
  std::map<size_t, std::vector<int32_t>> tiles;
  int64_t next = 0;
  for (const auto [tensor, index] : placement.addresses()) {
    const auto [entry, is_new] = tiles.try_emplace(tensor);
    if (is_new) entry->second = tile_of_each_element(case_.tensors[tensor], case_.machine.tiles);
    mapping.array.set(next++, entry->second[index]);
  }
  operands_.push_back({"mapping", parameter.name, add_buffer("a mapping", mapping), 0, shape,
                       row_major_strides(shape)});
}

void Request::add_setting(const Parameter& parameter) {
  const std::string_view name = parameter.name;
  const auto line = std::back_inserter(settings_);
  if (parameter.role == Role::flag) {
    fmt::format_to(line, "flag {} {:d}\n", name, step_.flag(name));
  } else if (parameter.role == Role::choice) {
    fmt::format_to(line, "choice {} {}\n", name, step_.choice(name));
  } else if (parameter.role != Role::scalar || step_.has(name)) {
    const Type first = cell_of(case_).types.front();
    const auto [value, is_integer] = portable_constant(step_, parameter, first);
    if (is_integer) {
      fmt::format_to(line, "integer {} {}\n", name, number_text(value));
    } else {
      fmt::format_to(line, "float {} {:016x}\n", name, to_float(value, {Type::f64}).bits);
    }
  }
}

GuardedBlock Request::lay_out(Arena& arena, Memory memory) const {
  return {arena,
          contents_,
          {memory, case_.machine.fence, static_cast<size_t>(kernel_.limits.alignment)}};
}

std::string Request::text(const GuardedBlock& block) const {
  std::string text = fmt::format("op {}\n", name_of(step_.op));
  const auto line = std::back_inserter(text);
  for (const auto& [kind, name, buffer, offset, shape, strides] : operands_) {
    const Encoding encoding = contents_[buffer].tensor->array.encoding;
    fmt::format_to(line, "{} {} {} {} {} {}", kind, name, name_of(encoding.type), encoding.scale,
                   block.offset(buffer) + offset, shape.size());
    for (const int64_t extent : shape) fmt::format_to(line, " {}", extent);
    for (const int64_t stride : strides) fmt::format_to(line, " {}", stride);
    text += '\n';
  }
  return text + settings_ + block.windows_text();
}

void Request::collect(const GuardedBlock& block, properties::Outcome& outcome) const {
  if (!is_stretched_) {
    outcome.tensors = tensors_in(block);
    return;
  }
  for (size_t i = 0; i < case_.tensors.size(); ++i) {
    outcome.lent.emplace_back(block.bytes(buffers_.at(i)));
  }
}

std::vector<Array> Request::tensors_in(const GuardedBlock& block) const {
  std::vector<Array> tensors;
  tensors.reserve(case_.tensors.size());
  for (size_t i = 0; i < case_.tensors.size(); ++i) {
    const Array& before = case_.tensors[i].array;
    const auto sent = buffers_.find(i);
    tensors.push_back(sent == buffers_.end() ? before
                                             : array_like(before, block.bytes(sent->second)));
  }
  for (const auto& [placement, buffer, is_written] : copies_) {
    const Array& before = contents_[buffer].tensor->array;
    const std::span<const uint8_t> bytes = block.bytes(buffer);
    if (!is_written && std::equal(bytes.begin(), bytes.end(), before.bytes.begin())) continue;
    const Array after = array_like(before, bytes);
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
