#pragma once

#include <cstdint>
#include <cstring>
#include <string>
#include <vector>

#include "reference/formats/encoding.h"
#include "reference/limits.h"

namespace tilecheck::reference {

using Shape = std::vector<int64_t>;

/// Throws InputError for a negative extent, or past the limits on rank and elements.
int64_t element_count(const Shape& shape, int64_t limit = limits::kElements);

/// In elements.
std::vector<int64_t> row_major_strides(const Shape& shape);

/// The coordinates of a row-major index.
std::vector<int64_t> coordinates_of(int64_t index, const Shape& shape);

/// Whether NumPy's `broadcast_to` takes one to the other.
bool broadcasts_to(const Shape& from, const Shape& to);

std::string shape_text(const Shape& shape);

/// Dense, row-major, little-endian elements.
struct Array {
  Encoding encoding;
  Shape shape;
  std::vector<uint8_t> bytes;

  /// Every code is zero.
  static Array zeros(Encoding encoding, Shape shape);
  static Array vector_of(Encoding encoding, const std::vector<Bits>& codes);

  Type type() const { return encoding.type; }
  int width() const { return encoding.format().bytes(); }
  int64_t size() const { return static_cast<int64_t>(bytes.size()) / width(); }
  Real value(int64_t i) const { return decode(get(i), encoding); }

  /// Whether there are several elements, all with one code.
  bool is_uniform() const;

  [[gnu::always_inline]] Bits get(int64_t i) const {
    switch (width()) {
      case 1:
        return load<uint8_t>(i);
      case 2:
        return load<uint16_t>(i);
      case 4:
        return load<uint32_t>(i);
      default:
        return load<uint64_t>(i);
    }
  }

  [[gnu::always_inline]] void set(int64_t i, Bits bits) {
    switch (width()) {
      case 1:
        return store<uint8_t>(i, bits);
      case 2:
        return store<uint16_t>(i, bits);
      case 4:
        return store<uint32_t>(i, bits);
      default:
        return store<uint64_t>(i, bits);
    }
  }

  void fill(Bits bits);

  bool operator==(const Array&) const = default;

 private:
  template <typename Word>
  Bits load(int64_t i) const {
    Word word;
    std::memcpy(&word, bytes.data() + i * sizeof word, sizeof word);
    return word;
  }

  template <typename Word>
  void store(int64_t i, Bits bits) {
    const auto word = static_cast<Word>(bits);
    std::memcpy(bytes.data() + i * sizeof word, &word, sizeof word);
  }
};

}  // namespace tilecheck::reference
