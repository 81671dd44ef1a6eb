// A description of memory that the caller owns.
#pragma once

#include <iterator>
#include <type_traits>
#include <utility>

#include "tilecheck/engine/types.h"

namespace tilecheck::engine {

// A span, vector, std::array or built-in array.
template <class R>
concept Contiguous = requires(R& range) {
  std::data(range);
  std::size(range);
};

// Names elements in the caller's memory, and never copies or owns them. Const elements are
// read-only to the engine. The address must be a multiple of the element size.
struct Array {
  // `first` is the element whose indices are all 0. Strides count elements, may be zero or
  // negative, and default to row-major.
  template <class T>
  Array(Format element_format, T* first, Shape extents, std::vector<int64_t> element_strides = {})
      : format(element_format),
        data(const_cast<std::remove_const_t<T>*>(first)),
        shape(std::move(extents)),
        strides(std::move(element_strides)),
        read_only(std::is_const_v<T>) {}

  // A vector of the codes in `range`, such as f16 held in uint16_t.
  template <Contiguous R>
  Array(Format element_format, R&& range)
      : Array(element_format, std::data(range),
              {static_cast<int64_t>(std::size(range) * sizeof(*std::data(range))) /
               size_of(element_format.type)}) {}

  // A vector of floats, doubles, integers or bools.
  template <Contiguous R>
  Array(R&& range)  // NOLINT(bugprone-forwarding-reference-overload): an Array is not Contiguous.
      : Array(type_of<std::remove_cvref_t<decltype(*std::data(range))>>(), range) {}

  Format format;
  void* data;
  Shape shape;
  std::vector<int64_t> strides;
  bool read_only;
};

}  // namespace tilecheck::engine
