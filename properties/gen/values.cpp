// Hard values, and arrays of them.
#include "properties/gen/drawn.h"
#include "properties/gen/smaller_cases.h"

namespace tilecheck::gen {
namespace {

using properties::Draw;
using properties::ValueSource;
using reference::Array;
using reference::Bits;
using reference::Encoding;

/// The passes only clear bits, which never finds the magnitude at which a failure starts. So a lone
/// float also moves its exponent towards that of 1, and a lone integer moves towards 0.
rc::Seq<Array> milder_magnitudes(const Array& array) {
  if (array.size() != 1 || array.get(0) == 0) return {};
  const reference::Format& format = array.encoding.format();
  const int shift = format.fraction_bits;
  const Bits field = (array.get(0) & format.magnitude_mask()) >> shift;
  const auto with_field = [=](int64_t milder) {
    Array result = array;
    result.set(0, array.get(0) ^ (field ^ static_cast<Bits>(milder)) << shift);
    return result;
  };
  // A u64 may not fit the signed field, but then the passes clear its top bits first.
  if (static_cast<int64_t>(field) < 0) return {};
  return rc::seq::map(rc::shrink::towards<int64_t>(static_cast<int64_t>(field), format.bias),
                      with_field);
}

rc::Seq<Array> simpler_arrays(const Array& array) {
  const auto input_of = [](reference::Case copy) { return copied_by(std::move(copy)).elements(); };
  auto simpler = rc::seq::map(smaller_cases(case_that_copies({{{"x", array}}})), input_of);
  return rc::seq::filter(rc::seq::concat(std::move(simpler), milder_magnitudes(array)),
                         [=](const Array& candidate) {
                           return candidate.encoding == array.encoding && candidate != array;
                         });
}

rc::Seq<Array> simpler_arrays_of_one_shape(const Array& array) {
  return rc::seq::filter(simpler_arrays(array), [shape = array.shape](const Array& candidate) {
    return candidate.shape == shape;
  });
}

}  // namespace

rc::Gen<Value> values(Encoding source, Encoding target) {
  const auto make = [source, codes = ValueSource(source, target)](Draw& draw, int /*size*/) {
    return Array::vector_of(source, {codes.hard(draw.bulk())});
  };
  return rc::gen::map(drawn(make, &simpler_arrays_of_one_shape), [](const Array& lone) {
    return Value{lone.encoding, lone.get(0)};
  });
}

rc::Gen<Array> arrays(Encoding source, Encoding target) {
  const auto make = [codes = ValueSource(source, target)](Draw& draw, int size) {
    constexpr int64_t kOddsOfEmpty = 50;
    const int64_t length = draw.one_in(kOddsOfEmpty) ? 0 : draw_count(draw, size);
    return codes.array({length}, draw_texture(draw), draw.bulk());
  };
  return drawn(make, &simpler_arrays);
}

rc::Gen<Array> arrays(Encoding source, Encoding target, const reference::Shape& shape) {
  const auto make = [shape, codes = ValueSource(source, target)](Draw& draw, int /*size*/) {
    return codes.array(shape, draw_texture(draw), draw.bulk());
  };
  return drawn(make, &simpler_arrays_of_one_shape);
}

}  // namespace tilecheck::gen
