// A graph owns variables and says which tile holds each of their elements.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "tilecheck/engine/array.h"
#include "tilecheck/engine/regions.h"
#include "tilecheck/engine/tensor.h"

namespace tilecheck::engine {

// The tile machine that a graph is laid out for. Any target runs on the host's threads.
struct Target {
  // A tile for each hardware thread, and no memory limit.
  static Target host();
  static Target mk1() { return {1216, 6, 262144, 8}; }
  static Target mk2() { return {1472, 6, 638976, 8}; }

  int tiles = 1;
  int workers = 6;
  std::optional<int64_t> bytes_per_tile;
  // Work is dealt to tiles and workers in whole vectors of this size.
  int vector_bytes = 64;
};

struct VariableOptions {
  // Shown in errors.
  std::string name;
  // Of the first element, in bytes: a power of two, up to 4096.
  int alignment = 64;
};

struct LinearMapping {
  // In elements. They default to one vector, and to 128 bytes.
  std::optional<int64_t> grain;
  std::optional<int64_t> min_elements_per_tile;
  // The tile of the first elements. Later ones wrap round past the last tile.
  int first_tile = 0;
};

// For each tile, the row-major indices of a tensor that it holds.
using TileMapping = std::vector<Regions>;

struct Variable;

// Variables start as zero bits, mapped linearly. They keep their values between runs, and all
// executables of a graph share them.
class Graph {
 public:
  explicit Graph(const Target& target = Target::host());
  Graph(Graph&&) = default;
  Graph& operator=(Graph&&) = default;

  const Target& target() const { return target_; }

  Tensor add_variable(Format format, const Shape& shape, const VariableOptions& options = {});
  // A variable whose values matter only within a run, so that a fused pass need not store them.
  Tensor add_temporary(Format format, const Shape& shape, const VariableOptions& options = {});
  // A read-only copy of `values`.
  Tensor add_constant(const Array& values, const VariableOptions& options = {});
  // A read-only tensor of rank 0 that holds `value`, as `fill` would store it.
  Tensor add_constant(Format format, Constant value, const VariableOptions& options = {});
  // A bias for x, each element on the tile that holds the start of its channel.
  Tensor add_bias_for(const Tensor& x, const VariableOptions& options = {});
  // A tensor that is the caller's memory, which must outlive its use. Arrays may overlap.
  Tensor bind(const Array& array, const std::string& name = {});

  // Mappings take any view. Elements that it does not name stay where they were.
  void map_linearly(const Tensor& tensor, const LinearMapping& mapping = {});
  void map_round_robin(const Tensor& tensor, int64_t grain = 1);
  void map_to_tile(const Tensor& tensor, int tile);
  void set_tile_mapping(const Tensor& tensor, const TileMapping& mapping);
  TileMapping tile_mapping(const Tensor& tensor) const;

  // For the engine's own use.
  const std::vector<std::shared_ptr<Variable>>& variables() const { return variables_; }
  void require_own(const Tensor& tensor, std::string_view op, std::string_view operand) const;

 private:
  Tensor adopt(Tensor tensor);

  Target target_;
  std::vector<std::shared_ptr<Variable>> variables_;
};

}  // namespace tilecheck::engine
