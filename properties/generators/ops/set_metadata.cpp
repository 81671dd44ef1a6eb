#include "properties/generators/op_generator.h"
#include "properties/generators/views.h"

namespace tilecheck::properties::steps {

using namespace reference;

namespace {

/// Retags all the tensors of one encoding. The format changes only at the start, before any NaN
/// has been computed.
void insert_set_metadata(Draw& draw, Case& program) {
  const Op op = parse_op("set_metadata");
  std::vector<Encoding> encodings;
  for (const Tensor& tensor : program.tensors) {
    if (is_scalable(tensor.array.type())) encodings.push_back(tensor.array.encoding);
  }
  if (encodings.empty()) return;
  const Encoding chosen = draw.pick(encodings);
  const int64_t position = draw.one_in(2) ? 0 : draw.between(0, std::ssize(program.program));
  auto byte = static_cast<Bits>(draw.between(0, 255));
  while (position > 0 && definition_of(op).retag(byte).type != chosen.type)
    byte = (byte + 64) % 256;

  const View metadata = add_tensor(program, "metadata", Array::vector_of({Type::u8}, {byte}));
  for (size_t t = 0; t < program.tensors.size(); ++t) {
    if (program.tensors[t].array.encoding != chosen) continue;
    program.tensors[t].constant = false;
    program.program.insert(program.program.begin() + position,
                           {op, {{"x", View{t}}, {"metadata", metadata}}});
  }
}

}  // namespace

Generators generate_set_metadata() {
  return {{.op = "set_metadata", .insert = insert_set_metadata}};
}

}  // namespace tilecheck::properties::steps
