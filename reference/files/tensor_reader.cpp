#include "reference/files/tensor_reader.h"

#include <fmt/format.h>

#include <algorithm>

#include "reference/files/files.h"
#include "reference/files/npy.h"
#include "reference/limits.h"
#include "reference/numbers/number_text.h"

namespace tilecheck::reference {
namespace {

Type read_type(const Field& field) {
  const std::string& name = field.string();
  return field.located([&] { return parse_type(name); });
}

int read_scale(const Field& field, Type type) {
  const auto scale = static_cast<int>(field.integer(kMinScale, kMaxScale));
  if (scale != 0 && !is_scalable(type)) field.fail("no scale, which only 8-bit floats have");
  return scale;
}

Shape read_shape(const Field& field) {
  Shape shape = field.is_number() ? Shape{field.integer()} : field.integers();
  field.located([&] { return element_count(shape); });
  return shape;
}

/// The shape that the first item at each level of nested arrays implies.
Shape nesting_of(Field field) {
  Shape shape;
  while (field.is_array()) {
    const std::vector<Field> items = field.items();
    shape.push_back(std::ssize(items));
    if (items.empty()) break;
    field = items.front();
  }
  return shape;
}

Bits read_value(const Field& field, Encoding encoding) {
  const std::string text = field.is_boolean() ? (field.boolean() ? "1" : "0") : field.number_text();
  const Real value = field.located([&] { return parse_number(text); });
  if (is_float(encoding.type)) return to_float(value, encoding).bits;
  if (const auto bits = exact_integer(value, encoding.type)) return *bits;
  field.fail(fmt::format("a whole number that {} can hold", name_of(encoding.type)));
}

Bits read_code(const Field& field, Encoding encoding) {
  if (!field.is_string()) field.fail("a hex string, such as \"0x3c00\"");
  return field.located([&] { return parse_bits(field.string(), encoding.type); });
}

using EntryReader = Bits (*)(const Field&, Encoding);

void read_nested(const Field& field, std::span<const int64_t> nesting, EntryReader read,
                 Array& array, int64_t& next) {
  if (nesting.empty()) return array.set(next++, read(field, array.encoding));
  const std::vector<Field> items = field.items();
  if (std::ssize(items) != nesting.front())
    field.fail(fmt::format("an array of {}", nesting.front()));
  for (const Field& item : items) read_nested(item, nesting.subspan(1), read, array, next);
}

Array read_entries(const Field& field, EntryReader read, Encoding encoding, const Shape& shape) {
  const Shape nesting = nesting_of(field);
  const int64_t count = element_count(shape);
  const bool single = nesting.empty() || nesting == Shape{1};
  const bool both_empty = count == 0 && !nesting.empty() && nesting.back() == 0;
  if (!single && !both_empty && nesting != shape && nesting != Shape{count}) {
    field.fail_with(fmt::format("required 1 entry, {} entries, or arrays nested as {}, found {}",
                                count, shape_text(shape), shape_text(nesting)));
  }
  Array array = Array::zeros(encoding, shape);
  int64_t next = 0;
  if (single) {
    array.fill(read(field.one_or_many().front(), encoding));
  } else {
    read_nested(field, nesting, read, array, next);
  }
  return array;
}

/// The `bits` or `values` of a tensor. Both may be given, as `eval` prints them, if they agree.
Array read_data(const Field& field, Encoding encoding, const Shape& shape) {
  const auto bits = field.find("bits");
  const auto values = field.find("values");
  if (!bits) {
    return values ? read_entries(*values, read_value, encoding, shape)
                  : Array::zeros(encoding, shape);
  }
  Array array = read_entries(*bits, read_code, encoding, shape);
  if (!values) return array;
  const Array said = read_entries(*values, read_value, encoding, shape);
  for (int64_t i = 0; i < array.size(); ++i) {
    if (array.get(i) == said.get(i) || (array.value(i).is_nan() && said.value(i).is_nan()))
      continue;
    values->fail_with(fmt::format("required {} at index {}, as \"bits\" says, found {}",
                                  number_text(array.value(i)), i, number_text(said.value(i))));
  }
  return array;
}

Array read_npy(const Field& field, std::optional<Type> type, const std::filesystem::path& folder) {
  const Field file = field.at("npy");
  if (field.find("bits") || field.find("values"))
    field.fail_with("required \"npy\" or inline data, found both");
  const std::filesystem::path path = folder / file.string();
  Array array = file.located([&] { return parse_npy(read_file(path), type); });
  const Bits mask = array.encoding.format().mask();
  for (int64_t i = 0, size = mask < 0xff ? array.size() : 0; i < size; ++i) {
    if (array.get(i) <= mask) continue;
    file.fail_with(
        fmt::format("required codes up to {:#x}, found {:#x} at index {}", mask, array.get(i), i));
  }
  return array;
}

Mapping read_mapping(const Field& field) {
  const Field kind = field.is_string() ? field : field.at("kind");
  Mapping mapping{static_cast<Mapping::Kind>(kind.one_of("mapping", kMappingNames))};
  if (mapping.kind == Mapping::Kind::ragged) {
    field.allow_keys({"kind", "runs"});
    for (const Field& run : field.at("runs").items()) {
      const std::vector<Field> pair = run.items();
      if (pair.size() != 2) run.fail("[length, tile]");
      mapping.runs.push_back(
          {pair[0].integer(1, limits::kElements), pair[1].integer(0, limits::kTiles)});
    }
    if (mapping.runs.empty()) field.at("runs").fail("at least one run");
  } else if (field.is_object()) {
    std::vector<std::string_view> keys{"kind"};
    if (mapping.kind != Mapping::Kind::linear) keys.emplace_back("tile");
    if (mapping.kind == Mapping::Kind::round_robin) keys.emplace_back("grain");
    field.allow_keys(keys);
    if (const auto tile = field.find("tile")) mapping.tile = tile->integer(0, limits::kTiles);
    if (const auto grain = field.find("grain"))
      mapping.grain = grain->integer(1, limits::kElements);
  }
  return mapping;
}

Array read_array(const Field& field, std::optional<Encoding> encoding, std::optional<Shape> shape,
                 const std::filesystem::path& folder) {
  if (const auto type = field.find("type"))
    encoding = {read_type(*type), encoding ? encoding->scale : 0};
  if (const auto given = field.find("shape")) shape = read_shape(*given);
  const auto scale = field.find("scale");

  if (field.find("npy")) {
    Array array = read_npy(field, encoding ? std::optional(encoding->type) : std::nullopt, folder);

    if (shape && *shape != array.shape) {
      field.at("npy").fail_with(
          fmt::format("required shape {}, found {}", shape_text(*shape), shape_text(array.shape)));
    }
    array.encoding.scale =
        scale ? read_scale(*scale, array.type()) : encoding.value_or(Encoding{}).scale;
    return array;
  }
  if (!encoding) encoding = {read_type(field.at("type"))};
  if (scale) encoding->scale = read_scale(*scale, encoding->type);
  if (!shape) {
    const auto data = field.find("bits") ? field.find("bits") : field.find("values");
    shape = data ? nesting_of(*data) : field.at("shape").integers();
  }
  field.located([&] { return element_count(*shape); });
  return read_data(field, *encoding, *shape);
}

/// What a tensor will take, beyond what its text in the file does.
int64_t declared_bytes(const Field& field, const std::filesystem::path& folder) {
  if (const auto file = field.find("npy")) {
    std::error_code missing;  // Reading it will say so.
    const auto size =
        static_cast<int64_t>(std::filesystem::file_size(folder / file->string(), missing));
    return missing ? 0 : size;
  }
  if (!field.find("type") || !field.find("shape")) return 0;
  return element_count(read_shape(field.at("shape"))) *
         format_of(read_type(field.at("type"))).bytes();
}

Tensor read_tensor(const std::string& name, const Field& field,
                   const std::filesystem::path& folder) {
  field.allow_keys({"type", "shape", "scale", "values", "bits", "npy", "constant", "mapping",
                    "misalignment", "stretch_to"});
  Tensor tensor{name, read_array(field, std::nullopt, std::nullopt, folder)};
  if (const auto constant = field.find("constant")) tensor.constant = constant->boolean();
  if (const auto mapping = field.find("mapping")) tensor.mapping = read_mapping(*mapping);
  if (const auto offset = field.find("misalignment")) tensor.misalignment = offset->integer(0, 63);
  if (const auto full = field.find("stretch_to")) {
    tensor.stretched = full->is_number() ? Shape{full->integer()} : full->integers();
    const Shape& core = tensor.array.shape;
    if (tensor.array.size() == 0 || !std::ranges::equal(core, tensor.stretched, std::less_equal()))
      full->fail("a shape that is at least " + shape_text(core) +
                 " on each axis, none of them empty");
    full->located([&] { return tensor.full_size(); });
  }
  return tensor;
}

}  // namespace

std::vector<Tensor> read_tensors(const Field& field, const std::filesystem::path& folder) {
  int64_t bytes = 0;
  for (const auto& member : field.members()) bytes += declared_bytes(member.second, folder);
  if (bytes > limits::kCaseBytes) {
    field.fail_with(
        fmt::format("required at most {} bytes in all, found {}", limits::kCaseBytes, bytes));
  }
  std::vector<Tensor> tensors;
  for (const auto& [name, member] : field.members())
    tensors.push_back(read_tensor(name, member, folder));
  return tensors;
}

Array read_expected(const Array& tensor, const Field& field, const std::filesystem::path& folder) {
  field.allow_keys({"type", "shape", "scale", "values", "bits", "npy"});

  Array expected = read_array(field, tensor.encoding, tensor.shape, folder);
  if (expected.shape != tensor.shape || !same_type(expected.type(), tensor.type())) {
    field.fail_with(fmt::format("required the tensor's {} {}, found {} {}", name_of(tensor.type()),
                                shape_text(tensor.shape), name_of(expected.type()),
                                shape_text(expected.shape)));
  }
  return expected;
}

}  // namespace tilecheck::reference
