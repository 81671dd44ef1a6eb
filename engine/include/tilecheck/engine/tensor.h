// Tensors: views of a graph's variables.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <variant>
#include <vector>

#include "tilecheck/engine/array.h"
#include "tilecheck/engine/types.h"

namespace tilecheck::engine {

struct View;

// A cheap handle that keeps its variables alive. Views move no data, take time and memory that do
// not depend on the element count, and throw BuildError for the view rules.
class Tensor {
 public:
  // The type and scale that the variables were declared with.
  Format declared_format() const;
  Type type() const { return declared_format().type; }
  // The type and scale that they have now, which set_metadata changes.
  Format format() const;
  const Shape& shape() const;
  int rank() const { return static_cast<int>(shape().size()); }
  int64_t elements() const;

  Tensor slice(int64_t axis, int64_t begin, int64_t end, int64_t step = 1) const;
  Tensor index(int64_t axis, int64_t at) const;
  Tensor reshape(const Shape& shape) const;
  Tensor flatten() const { return reshape({elements()}); }
  Tensor permute(const std::vector<int64_t>& axes) const;
  Tensor reverse(int64_t axis) const;
  Tensor broadcast(const Shape& shape) const;

  // Host access, between runs: the elements' bits, in row-major order. The sizes must be equal.
  void write_bytes(std::span<const std::byte> bytes) const;
  void read_bytes(std::span<std::byte> bytes) const;

  template <Contiguous R>
  void write(const R& codes) const {
    write_bytes(std::as_bytes(std::span(codes)));
  }
  template <class T>
  std::vector<T> read() const {
    std::vector<T> codes(elements());
    read_bytes(std::as_writable_bytes(std::span(codes)));
    return codes;
  }

  // For the engine's own use.
  explicit Tensor(std::shared_ptr<const View> view) : view_(std::move(view)) {}
  const View& view() const { return *view_; }

 private:
  std::shared_ptr<const View> view_;
};

Tensor concatenate(int64_t axis, const std::vector<Tensor>& parts);

// A constant, or a one-element tensor that is read when its step runs.
using Scalar = std::variant<Constant, Tensor>;

}  // namespace tilecheck::engine
