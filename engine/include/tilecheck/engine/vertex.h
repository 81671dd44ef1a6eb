// Vertices of the user's own.
#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "tilecheck/engine/program.h"
#include "tilecheck/engine/tensor.h"

namespace tilecheck::engine {

// A vertex must write every element of a write field, and none of a read field.
enum class Access : uint8_t { read, write, update };

struct Field {
  std::string name;
  Tensor tensor;
  Access access = Access::read;
};

// A field as its vertex sees it: dense and row-major, whatever the view.
struct FieldData {
  template <class T>
  std::span<T> as() const {
    return {reinterpret_cast<T*>(bytes.data()), bytes.size() / sizeof(T)};
  }

  std::span<std::byte> bytes;
};

struct Vertex {
  std::string name;
  int tile = 0;
  std::vector<Field> fields;
  // Gets the fields in order, in the default floating-point mode. Vertices of one compute set may
  // be called at once from several threads. What it throws comes out of Executable::run.
  std::function<void(std::span<const FieldData>)> compute;
};

void add_vertex(Steps& steps, const Vertex& vertex);

}  // namespace tilecheck::engine
