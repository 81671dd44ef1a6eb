#include "runtime/piece.h"

#include <algorithm>
#include <cstdlib>

#include "formats.h"
#include "graph/overlap.h"
#include "graph/variable.h"

namespace tilecheck::engine {
namespace {

// A rectangle of indices, and the box that holds it in each stream so far.
struct Cell {
  Regions sides;
  std::array<const Box*, kMaxStreams> boxes;
};

Interval interval_of(const Side& side) { return {side.origin, side.origin + side.extent}; }

// The axis along which the boxes overlap least.
size_t best_sweep_axis(const Layout& layout) {
  const auto cover = [&](size_t axis) {
    double sum = 0;
    for (const Box& box : layout.boxes) sum += static_cast<double>(box.sides[axis].extent);
    return sum / static_cast<double>(layout.shape[axis]);
  };
  size_t best = 0;
  for (size_t axis = 1; axis < layout.shape.size(); ++axis) {
    if (cover(axis) < cover(best)) best = axis;
  }
  return best;
}

void refine(std::vector<Cell>& cells, const Layout& layout, size_t stream) {
  if (layout.boxes.size() == 1) {
    for (Cell& cell : cells) cell.boxes[stream] = layout.boxes.data();
    return;
  }
  const size_t sweep = best_sweep_axis(layout);
  Regions of_cells;
  Regions of_boxes;
  for (const Cell& cell : cells) of_cells.push_back(cell.sides[sweep]);
  for (const Box& box : layout.boxes) of_boxes.push_back(interval_of(box.sides[sweep]));

  std::vector<Cell> refined;
  for_each_meeting(of_cells, of_boxes, [&](size_t i, size_t j) {
    Cell cell = cells[i];
    cell.boxes[stream] = &layout.boxes[j];
    for (size_t axis = 0; axis < cell.sides.size(); ++axis) {
      const Interval other = interval_of(layout.boxes[j].sides[axis]);
      Interval& side = cell.sides[axis];
      side = {std::max(side.begin, other.begin), std::min(side.end, other.end)};
      if (side.begin >= side.end) return;
    }
    refined.push_back(std::move(cell));
  });
  cells = std::move(refined);
}

// Adds an axis in its place in the lead's memory order, running forwards. Where the lead is
// broadcast, the axis goes outermost.
void add_axis(Piece& piece, Axis axis, int lead) {
  if (axis.strides[lead] < 0) {
    advance(piece.start, axis, axis.extent - 1);
    for (int64_t& stride : axis.strides) stride = -stride;
  }
  const auto rank = [&](const Axis& of) { return static_cast<uint64_t>(of.strides[lead]) - 1; };
  const auto inner = [&](const Axis& other) { return rank(other) < rank(axis); };
  piece.axes.insert(std::ranges::find_if(piece.axes, inner), axis);
}

void coalesce(std::vector<Axis>& axes) {
  for (size_t i = axes.size(); i-- > 1;) {
    const Axis& inner = axes[i];
    const auto follows = [&](int64_t outer, int64_t step) { return outer == step * inner.extent; };
    if (!std::ranges::equal(axes[i - 1].strides, inner.strides, follows)) continue;
    axes[i - 1] = {axes[i - 1].extent * inner.extent, inner.strides};
    axes.erase(axes.begin() + static_cast<ptrdiff_t>(i));
  }
}

Piece piece_of(const Cell& cell, size_t streams, int lead) {
  Piece piece;
  Offsets sizes = {};
  for (size_t s = 0; s < streams; ++s) {
    piece.variables[s] = cell.boxes[s]->variable;
    sizes[s] = piece.variables[s] != nullptr ? piece.variables[s]->element_size : 1;
    piece.start[s] = cell.boxes[s]->offset * sizes[s];
  }
  for (size_t i = 0; i < cell.sides.size(); ++i) {
    Axis axis = {cell.sides[i].end - cell.sides[i].begin, {}};
    for (size_t s = 0; s < streams; ++s) {
      const Side& side = cell.boxes[s]->sides[i];
      axis.strides[s] = side.stride * sizes[s];
      piece.start[s] += (cell.sides[i].begin - side.origin) * axis.strides[s];
    }
    if (axis.extent > 1) add_axis(piece, axis, lead);
  }
  coalesce(piece.axes);
  if (piece.axes.empty()) piece.axes.push_back({1, sizes});
  return piece;
}

// The outermost axis that is long enough to share evenly, or else the longest.
size_t axis_to_cut(const Piece& piece, int shares) {
  auto axis =
      std::ranges::find_if(piece.axes, [&](const Axis& of) { return of.extent >= 8 * shares; });
  if (axis == piece.axes.end()) axis = std::ranges::max_element(piece.axes, {}, &Axis::extent);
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
  for (const Axis& axis : axes) count *= axis.extent;
  return count;
}

std::vector<Piece> make_pieces(std::span<const Layout* const> streams, int lead) {
  if (streams[0]->boxes.empty()) return {};
  std::vector<Cell> cells(1);
  for (const int64_t extent : streams[0]->shape) cells[0].sides.push_back({0, extent});
  for (size_t s = 0; s < streams.size(); ++s) refine(cells, *streams[s], s);

  std::vector<Piece> pieces;
  pieces.reserve(cells.size());
  for (const Cell& cell : cells) pieces.push_back(piece_of(cell, streams.size(), lead));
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
