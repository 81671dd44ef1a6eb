#include "conformance/sweep/domain.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <mutex>
#include <numeric>

#include "properties/support/fitting.h"
#include "reference/errors.h"
#include "reference/programs/interpreter.h"
#include "reference/signatures/op.h"

namespace tilecheck::conformance {

using namespace reference;
using namespace properties;

namespace {

constexpr int kChunkBits = 18;

Encoding encoding_of(const char* flag, const std::string& type, int scale) {
  if (type.empty()) throw InputError(flag, "a type", "none");
  const Encoding encoding{parse_type(type), scale};
  if (scale != 0 && !is_scalable(encoding.type))
    throw InputError(std::string(flag) + "-scale", "an 8-bit float", type);
  return encoding;
}

/// The op on plain vectors, with its inputs first.
Case vector_case(Op op, Encoding from, Encoding to, int64_t length) {
  Case single{.program = {{op}}};
  for (const Parameter& parameter : definition_of(op).parameters) {
    if (!parameter.takes_tensor() || parameter.role == Role::scalar) continue;
    const std::string name(parameter.name);
    single.program.front().arguments[name] = View{single.tensors.size()};
    single.tensors.push_back({name, Array::zeros(parameter.is_written() ? to : from, {length})});
  }
  return single;
}

void count_from(Bits first, Array& array) {
  if (array.width() == 4) {  // Apart, in a form that the compiler vectorises.
    constexpr uint32_t kGroup = 16;
    uint8_t* const bytes = array.bytes.data();
    for (uint32_t i = 0, size = array.size(); i < size; i += kGroup) {
      std::array<uint32_t, kGroup> codes{};
      for (uint32_t k = 0; k < kGroup; ++k) codes[k] = static_cast<uint32_t>(first) + i + k;
      std::memcpy(bytes + size_t{i} * 4, codes.data(), sizeof codes);
    }
    return;
  }
  for (int64_t i = 0, size = array.size(); i < size; ++i) array.set(i, first + i);
}

// A chunk of a 32-bit source lies within one sign and, for f32, one binade.
Domain every_code(Op op, Encoding from, Encoding to) {
  const int bits = std::min(from.format().bits, kChunkBits);
  const bool monotone = from.format().bits == 32 && (is_float(from.type) || !is_integer(to.type));
  return {vector_case(op, from, to, int64_t{1} << bits), int64_t{1} << (from.format().bits - bits),
          [bits](int64_t chunk, Case& program) {
            count_from(static_cast<Bits>(chunk) << bits, program.tensors[0].array);
          },
          monotone ? int64_t{1} << bits : 1};
}

/// For each code of the output: its value and the midpoint beyond it, each with both neighbours.
Domain every_boundary(Op op, Encoding from, Encoding to) {
  if (to.format().bits > 32) {
    throw InputError("--to",
                     "a type of up to 32 bits, since the source has 64 (use fuzz for the rest)",
                     name_of(to.type));
  }
  constexpr int64_t kPerCode = 6;
  const int bits = std::min(to.format().bits, kChunkBits - 3);
  const auto load = [=](int64_t chunk, Case& program) {
    Array& x = program.tensors[0].array;
    const auto in_source = [&](const Real& v) {
      return is_float(from.type) ? to_float(v, from).bits : to_integer(v, from.type).bits;
    };
    for (int64_t i = 0; i < x.size(); i += kPerCode) {
      const Real value = decode((static_cast<Bits>(chunk) << bits) + i / kPerCode, to);
      const int binade = value.is_finite() && !value.is_zero() ? value.binade() - to.scale
                                                               : to.format().min_exponent();
      const int quantum = is_float(to.type) ? quantum_of(to.format(), binade) + to.scale : 0;
      const Real beyond = value + Real{1, quantum - 1, value.negative};
      const std::array<Bits, 2> centres{in_source(value), in_source(beyond)};
      for (int64_t k = 0; k < kPerCode; ++k) x.set(i + k, centres[k / 3] + k % 3 - 1);
    }
  };
  return {vector_case(op, from, to, kPerCode << bits), int64_t{1} << (to.format().bits - bits),
          load};
}

Domain every_pair(Op op, const SweepOptions& options) {
  const Encoding encoding = encoding_of("--type", options.type, 0);
  const int bits = encoding.format().bits;
  if (bits > 16) throw InputError("--type", "a type of up to 16 bits", options.type);
  Case pattern = vector_case(op, encoding, encoding, int64_t{1} << bits);
  count_from(0, pattern.tensors[1].array);
  auto& arguments = pattern.program.front().arguments;
  if (definition_of(op).find("b") != nullptr) {
    if (options.b.empty()) throw InputError("--b", "a scale", "none");
    arguments["b"] = Constant::parse(options.b);
    arguments["tolerance"] = Constant::parse(options.tolerance);
  }
  if (!options.a.empty()) arguments["a"] = Constant::parse(options.a);
  if (!options.form.empty()) {
    find_name("form", options.form, definition_of(op).parameter("form").choices);
    arguments["form"] = options.form;
  }
  return {std::move(pattern), int64_t{1} << bits,
          [](int64_t chunk, Case& program) { program.tensors[0].array.fill(chunk); },
          is_float(encoding.type) ? int64_t{1} << encoding.format().fraction_bits : 1};
}

int64_t pieces_for(int64_t length, const Shape& shape) {
  return (length - 1) / element_count(shape) + 1;
}

/// The allowed shape that holds so many elements in the fewest pieces, if any is allowed.
std::optional<Shape> piece_shape(int64_t length, const Limits& limits, bool may_add_axes) {
  std::optional<Shape> best;
  for (Shape wanted{length}; std::ssize(wanted) <= (may_add_axes ? limits::kRank : 1);
       wanted.insert(wanted.begin(), 1)) {
    const std::optional<Shape> shape = fitted(wanted, limits, 0);
    if (!shape || element_count(*shape) == 0) continue;
    if (!best || pieces_for(length, *shape) < pieces_for(length, *best)) best = shape;
  }
  return best;
}

/// Keeps the chunk that was loaded last, since all jobs cut their pieces from it in turn.
class LastChunk {
 public:
  explicit LastChunk(Domain domain) : domain_(std::move(domain)) {}

  std::shared_ptr<const Case> at(int64_t chunk) {
    const std::lock_guard lock(mutex_);
    if (chunk != chunk_) {
      loaded_ = std::make_shared<Case>(domain_.pattern);
      domain_.load(chunk, *loaded_);
      chunk_ = chunk;
    }
    return loaded_;
  }

 private:
  Domain domain_;
  std::mutex mutex_;
  int64_t chunk_ = -1;
  std::shared_ptr<Case> loaded_;
};

Domain cut_into(const Shape& shape, const Domain& whole) {
  const int64_t length = whole.pattern.tensors[0].array.size();
  const int64_t size = element_count(shape);
  const int64_t pieces = pieces_for(length, shape);
  Domain domain{whole.pattern, whole.chunks * pieces};
  for (Tensor& tensor : domain.pattern.tensors)
    tensor.array = Array::zeros(tensor.array.encoding, shape);
  domain.monotone_block =
      whole.monotone_block == length ? size : std::gcd(size, whole.monotone_block);
  domain.load = [=, last = std::make_shared<LastChunk>(whole)](int64_t piece, Case& program) {
    const std::shared_ptr<const Case> chunk = last->at(piece / pieces);
    const int64_t first = piece % pieces * size;
    const int64_t count = std::min(size, length - first);
    for (size_t t = 0; t < program.tensors.size(); ++t) {
      const Array& from = chunk->tensors[t].array;
      Array& to = program.tensors[t].array;
      std::copy_n(from.bytes.begin() + first * from.width(), count * from.width(),
                  to.bytes.begin());
      for (int64_t i = count; i < size; ++i) to.set(i, from.get(length - 1));
    }
  };
  return domain;
}

/// The largest value of the same sign keeps the results monotone.
void replace_non_finite(Array& array) {
  if (!is_float(array.type())) return;
  const Format& format = array.encoding.format();
  for (int64_t i = 0, size = array.size(); i < size; ++i) {
    const Bits code = array.get(i);
    if (format.is_nan(code) || (code & format.magnitude_mask()) > format.largest_code())
      array.set(i, (code & format.sign_bit()) | format.largest_code());
  }
}

}  // namespace

Domain within(Domain domain, const Limits& limits, bool may_add_axes) {
  const int64_t length = domain.pattern.tensors[0].array.size();
  if (limits.finite) {
    // Some 8-bit formats have their NaN in the place of -0, at the start of a block.
    if (domain.pattern.tensors[0].array.encoding.format().bits <= 8) domain.monotone_block = 1;
    domain.load = [load = std::move(domain.load)](int64_t chunk, Case& program) {
      load(chunk, program);
      for (Tensor& tensor : program.tensors) replace_non_finite(tensor.array);
    };
  }
  const std::optional<Shape> shape = piece_shape(length, limits, may_add_axes);
  if (shape && *shape != Shape{length}) domain = cut_into(*shape, domain);
  fit(domain.pattern, {.alignment = limits.alignment});
  return domain;
}

Domain domain_of(const SweepOptions& options) {
  const Op op = parse_op(options.op);
  const auto refuse_if = [&](bool given, const char* flags) {
    if (given) throw InputError(flags, "an op that takes them", options.op);
  };
  const OpDefinition& definition = definition_of(op);
  if (!definition.is_monotone) {
    std::vector<std::string_view> names;
    for (const Op other : all_ops()) {
      if (definition_of(other).is_monotone) names.push_back(name_of(other));
    }
    throw InputError("--op", fmt::format("one of {}", fmt::join(names, ", ")), options.op);
  }
  refuse_if(!definition.converts && !(options.from + options.to).empty(), "--from, --to");
  refuse_if(definition.converts && !options.type.empty(), "--type");
  refuse_if(definition.find("b") == nullptr && !(options.a + options.b + options.form).empty(),
            "--a, --b, --form");

  Domain domain;
  if (definition.converts) {
    const Encoding from = encoding_of("--from", options.from, options.from_scale);
    const Encoding to = encoding_of("--to", options.to, options.to_scale);
    domain = from.format().bits > 32 ? every_boundary(op, from, to) : every_code(op, from, to);
  } else {
    domain = every_pair(op, options);
  }
  Step& step = domain.pattern.program.front();
  if (find_name("overflow", options.overflow, kOverflowNames) != 0)
    step.arguments["overflow"] = options.overflow;
  validate(step, domain.pattern.tensors);
  return domain;
}

}  // namespace tilecheck::conformance
