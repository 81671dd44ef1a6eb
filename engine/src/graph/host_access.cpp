// Reading and writing tensors from the host.

#include <fmt/format.h>

#include "graph/view.h"
#include "kernels/kernels.h"
#include "ops/op.h"

namespace tilecheck::engine {
namespace {

void transfer(const Tensor& tensor, std::span<std::byte> host, bool to_host) {
  const int size = size_of(tensor.type());
  if (std::ssize(host) != tensor.elements() * size) {
    refuse("host.size", to_host ? "read" : "write", "buffer",
           fmt::format("{} bytes", tensor.elements() * size), describe(host.size()));
  }
  const auto copy_grid = kernels_for({}).copy_grid[size];
  for_each_run(address_map_of(tensor), [&](int64_t position, const StridedRun& run) {
    const StridedGrid ours = {run.variable->address(run.offset), 0, run.stride * size};
    const StridedGrid theirs = {host.data() + position * size, 0, size};
    copy_grid(to_host ? theirs : ours, to_host ? ours : theirs, 1, run.count);
  });
}

}  // namespace

void Tensor::write_bytes(std::span<const std::byte> bytes) const {
  require_writable("write", "tensor", *this);
  transfer(*this, {const_cast<std::byte*>(bytes.data()), bytes.size()}, false);
}

void Tensor::read_bytes(std::span<std::byte> bytes) const { transfer(*this, bytes, true); }

}  // namespace tilecheck::engine
