#include "runtime/piece.h"

#include <algorithm>
#include <cstdlib>

#include "formats.h"
#include "graph/overlap.h"
#include "graph/variable.h"

namespace tilecheck::engine {
namespace {

// A rectangle of indices, and the box that holds it in each stream so far.
struct IndexRectangle {
  Regions sides;
  std::array<const Box*, kMaxStreams> boxes;
};

Interval interval_of(const Side& side) { return {side.origin, side.origin + side.extent}; }

// Matching boxes along this axis leaves the fewest pairs to test on the others.
size_t least_overlapping_axis(const AddressMap& address_map) {
  const auto cover = [&](size_t axis) {
    double sum = 0;
    for (const Box& box : address_map.boxes) sum += static_cast<double>(box.sides[axis].extent);
    return sum / static_cast<double>(address_map.shape[axis]);
  };
  size_t best = 0;
  for (size_t axis = 1; axis < address_map.shape.size(); ++axis) {
    if (cover(axis) < cover(best)) best = axis;
  }
  return best;
}

void refine(std::vector<IndexRectangle>& rectangles, const AddressMap& address_map, size_t stream) {
  if (address_map.boxes.size() == 1) {
    for (IndexRectangle& rectangle : rectangles) rectangle.boxes[stream] = address_map.boxes.data();
    return;
  }
  const size_t along = least_overlapping_axis(address_map);
  Regions of_rectangles;
  Regions of_boxes;
  for (const IndexRectangle& rectangle : rectangles)
    of_rectangles.push_back(rectangle.sides[along]);
  for (const Box& box : address_map.boxes) of_boxes.push_back(interval_of(box.sides[along]));

  std::vector<IndexRectangle> refined;
  for_each_meeting(of_rectangles, of_boxes, [&](size_t i, size_t j) {
    IndexRectangle rectangle = rectangles[i];
    rectangle.boxes[stream] = &address_map.boxes[j];
    for (size_t axis = 0; axis < rectangle.sides.size(); ++axis) {
      const Interval other = interval_of(address_map.boxes[j].sides[axis]);
      Interval& side = rectangle.sides[axis];
      side = {std::max(side.begin, other.begin), std::min(side.end, other.end)};
      if (side.begin >= side.end) return;
    }
    refined.push_back(std::move(rectangle));
  });
  rectangles = std::move(refined);
}

// Adds an axis in its place in the lead's memory order, running forwards. Where the lead is
// broadcast, the axis goes outermost.
void add_axis(Piece& piece, StreamAxis axis, int lead) {
  if (axis.strides[lead] < 0) {
    advance(piece.start, axis, axis.extent - 1);
    for (int64_t& stride : axis.strides) stride = -stride;
  }
  const auto rank = [&](const StreamAxis& of) {
    return static_cast<uint64_t>(of.strides[lead]) - 1;
  };
  const auto inner = [&](const StreamAxis& other) { return rank(other) < rank(axis); };
  piece.axes.insert(std::ranges::find_if(piece.axes, inner), axis);
}

void coalesce(std::vector<StreamAxis>& axes) {
  for (size_t i = axes.size(); i-- > 1;) {
    const StreamAxis& inner = axes[i];
    const auto follows = [&](int64_t outer, int64_t step) { return outer == step * inner.extent; };
    if (!std::ranges::equal(axes[i - 1].strides, inner.strides, follows)) continue;
    axes[i - 1] = {axes[i - 1].extent * inner.extent, inner.strides};
    axes.erase(axes.begin() + static_cast<ptrdiff_t>(i));
  }
}

Piece piece_of(const IndexRectangle& rectangle, size_t streams, int lead) {
  Piece piece;
  Offsets sizes = {};
  for (size_t s = 0; s < streams; ++s) {
    piece.variables[s] = rectangle.boxes[s]->variable;
    sizes[s] = piece.variables[s] != nullptr ? piece.variables[s]->element_size : 1;
    piece.start[s] = rectangle.boxes[s]->offset * sizes[s];
  }
  for (size_t i = 0; i < rectangle.sides.size(); ++i) {
    StreamAxis axis = {rectangle.sides[i].end - rectangle.sides[i].begin, {}};
    for (size_t s = 0; s < streams; ++s) {
      const Side& side = rectangle.boxes[s]->sides[i];
      axis.strides[s] = side.stride * sizes[s];
      piece.start[s] += (rectangle.sides[i].begin - side.origin) * axis.strides[s];
    }
    if (axis.extent > 1) add_axis(piece, axis, lead);
  }
  coalesce(piece.axes);
  if (piece.axes.empty()) piece.axes.push_back({1, sizes});
  return piece;
}

// The outermost axis that is long enough to share evenly, or else the longest.
size_t axis_to_cut(const Piece& piece, int shares) {
  auto axis = std::ranges::find_if(piece.axes,
                                   [&](const StreamAxis& of) { return of.extent >= 8 * shares; });
  if (axis == piece.axes.end())
    axis = std::ranges::max_element(piece.axes, {}, &StreamAxis::extent);
  return axis - piece.axes.begin();
}

// Moves a cut along the outermost axis back to the start of the vertex that it falls in.
int64_t between_vertices(const Piece& piece, int64_t cut, int lead, const Target& target) {
  const Variable* variable = piece.variables[lead];
  const int64_t row = piece.elements() / piece.axes[0].extent;
  if (variable == nullptr || cut == piece.axes[0].extent ||
      piece.axes[0].strides[lead] != row * variable->element_size) {
    return cut;
  }
  const int64_t first = piece.start[lead] / variable->element_size;
  const TileRun run = variable->tiles.run_at(first + cut * row);
  const EvenSplit vertices =
      split_among_workers(run.end - run.begin, variable->element_size, target);
  const int64_t start =
      run.begin + vertices[vertices.partition_of(first + cut * row - run.begin)].begin;
  return divide_up(std::max<int64_t>(start - first, 0), row);
}

}  // namespace

int64_t Piece::elements() const {
  int64_t count = 1;
  for (const StreamAxis& axis : axes) count *= axis.extent;
  return count;
}

std::vector<Piece> make_pieces(std::span<const AddressMap* const> streams, int lead) {
  if (streams[0]->boxes.empty()) return {};
  std::vector<IndexRectangle> rectangles(1);
  for (const int64_t extent : streams[0]->shape) rectangles[0].sides.push_back({0, extent});
  for (size_t s = 0; s < streams.size(); ++s) refine(rectangles, *streams[s], s);

  std::vector<Piece> pieces;
  pieces.reserve(rectangles.size());
  for (const IndexRectangle& rectangle : rectangles)
    pieces.push_back(piece_of(rectangle, streams.size(), lead));
  return pieces;
}

std::vector<std::vector<Piece>> deal(std::vector<Piece> pieces, int shares, int lead,
                                     const Target& target) {
  std::vector<std::vector<Piece>> dealt(shares);
  if (shares == 1) {
    dealt[0] = std::move(pieces);
    return dealt;
  }
  Int128 total = 0;
  for (const Piece& piece : pieces) total += piece.elements();
  int64_t before = 0;
  for (const Piece& piece : pieces) {
    const int64_t elements = piece.elements();
    const size_t axis = axis_to_cut(piece, shares);
    int64_t begin = 0;
    for (int share = 0; share < shares; ++share) {
      const Int128 taken = std::clamp<Int128>(total * (share + 1) / shares - before, 0, elements);
      auto end = static_cast<int64_t>(taken * piece.axes[axis].extent / elements);
      if (axis == 0) end = between_vertices(piece, end, lead, target);
      if (end <= begin) continue;
      Piece& part = dealt[share].emplace_back(piece);
      advance(part.start, part.axes[axis], begin);
      part.axes[axis].extent = end - begin;
      begin = end;
    }
    before += elements;
  }
  return dealt;
}

}  // namespace tilecheck::engine
