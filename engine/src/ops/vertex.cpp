#include "tilecheck/engine/vertex.h"

#include "graph/overlap.h"
#include "graph/view.h"
#include "ops/op.h"

namespace tilecheck::engine {

void add_vertex(Steps& steps, const Vertex& vertex) {
  if (!vertex.compute) refuse("vertex.compute", vertex.name, "compute", "a function", "none");
  Op op = {.name = vertex.name, .is_execution = false, .tile = vertex.tile};
  ByteSet written;
  for (const Field& field : vertex.fields) {
    op.operands.push_back({field.name, field.tensor, field.access, true});
    if (field.access != Access::read && written.insert(address_map_of(field.tensor))) {
      refuse("write.repeated", vertex.name, field.name,
             "written fields that name each element once", "a repeat");
    }
  }
  op.task = [vertex](const Setting&, std::span<std::byte* const> data) {
    std::vector<FieldData> fields;
    for (size_t i = 0; i < data.size(); ++i) {
      const Tensor& tensor = vertex.fields[i].tensor;
      fields.push_back(
          {{data[i], static_cast<size_t>(tensor.elements() * size_of(tensor.type()))}});
    }
    return [compute = vertex.compute, fields] { compute(fields); };
  };
  append(steps, std::move(op));
}

}  // namespace tilecheck::engine
