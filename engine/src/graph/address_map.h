// Where a view's elements lie, as strided boxes.
#pragma once

#include <cstddef>
#include <memory>
#include <string_view>
#include <vector>

#include "tilecheck/engine/types.h"

namespace tilecheck::engine {

struct Variable;
struct AddressMap;

// Leaves room to count bytes in 64 bits.
inline constexpr int64_t kMaxElements = int64_t{1} << 56;

// Refuses a negative extent, or extents whose product, zeros aside, passes kMaxElements.
void require_shape(std::string_view rule, std::string_view op, const Shape& shape);
int64_t count_of(const Shape& shape);
Shape row_major_strides(const Shape& shape);

// One axis of a box: the indices from origin to origin + extent. The stride counts elements, and
// is 0 if the extent is 1.
struct Side {
  int64_t origin;
  int64_t extent;
  int64_t stride;
  bool operator==(const Side&) const = default;
};

// A rectangle of a view's indices, never empty, whose elements are evenly spaced in their source.
struct Box {
  std::vector<Side> sides;
  // In the source, of the element at the origins.
  int64_t offset;
  // The source is a variable, or else another address map taken in row-major order. Only a reshape
  // that strides cannot express makes the second kind.
  Variable* variable;
  std::shared_ptr<const AddressMap> nested;
};

// Boxes that cover a shape, each index once. The operations trust their arguments.
struct AddressMap {
  int64_t elements() const { return count_of(shape); }
  // Whether no box is nested.
  bool is_strided() const;
  // Whether it is one box whose elements are neighbours, in row-major order.
  bool is_row_major() const;
  // Whether it is a row-major run of one variable, or empty.
  bool is_dense() const { return boxes.empty() || (is_strided() && is_row_major()); }
  // The address map that this is just a reshape of, if it is nested in that way.
  const AddressMap* reshape_source() const;
  // Where a dense address map, or any with one element, starts.
  std::byte* data() const;

  AddressMap slice(size_t axis, int64_t begin, int64_t end, int64_t step) const;
  AddressMap reshape(const Shape& to) const;
  AddressMap permute(const std::vector<int64_t>& axes) const;
  AddressMap reverse(size_t axis) const;
  AddressMap broadcast(const Shape& to) const;
  void extend(size_t axis, const AddressMap& more);

  Shape shape;
  std::vector<Box> boxes;
};

AddressMap strided_address_map(Variable* variable, const Shape& shape, const Shape& strides,
                               int64_t offset);

// Evenly spaced elements of a variable, which follow each other in a view.
struct StridedRun {
  Variable* variable;
  int64_t offset;
  int64_t stride;
  int64_t count;
};

// Finds elements by row-major index, quickly if it is asked in order.
class Cursor {
 public:
  explicit Cursor(const AddressMap& address_map)
      : address_map_(address_map), index_(address_map.shape.size()) {}
  // The run that starts at `position`.
  StridedRun run_at(int64_t position);

 private:
  const AddressMap& address_map_;
  Shape index_;
  size_t box_ = 0;
  std::unique_ptr<Cursor> nested_;
};

// Calls visit(position, run) for runs that cover the address map, in row-major order.
template <class Visit>
void for_each_run(const AddressMap& address_map, Visit visit) {
  Cursor cursor(address_map);
  for (int64_t position = 0, end = address_map.elements(); position < end;) {
    const StridedRun run = cursor.run_at(position);
    visit(position, run);
    position += run.count;
  }
}

}  // namespace tilecheck::engine
