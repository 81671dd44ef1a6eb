// Whether views share memory. Addresses decide, since bound arrays can alias each other.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <unordered_map>
#include <vector>

#include "graph/address_map.h"
#include "tilecheck/engine/regions.h"

namespace tilecheck::engine {

// Calls visit(i, j) for each a[i] that shares an index with b[j], without trying every pair.
void for_each_meeting(const Regions& a, const Regions& b,
                      const std::function<void(size_t, size_t)>& visit);

// Quick, and errs towards true.
bool may_overlap(const AddressMap& a, const AddressMap& b);
// Whether each index names the same bytes in both. Errs towards false.
bool same_elements(const AddressMap& a, const AddressMap& b);

// Exact.
bool names_an_element_twice(const AddressMap& address_map);
// A constant variable that the address map names an element of, or null.
const Variable* constant_named(const AddressMap& address_map);

// An exact set of bytes, for when the quick tests cannot tell.
class ByteSet {
 public:
  // Returns whether any of the address map's bytes was already in, or came twice.
  bool insert(const AddressMap& address_map) { return visit(address_map, true); }
  bool meets(const AddressMap& address_map) { return visit(address_map, false); }

 private:
  static constexpr int64_t kPageBytes = 4096;
  using Page = std::array<uint64_t, kPageBytes / 64>;

  bool visit(const AddressMap& address_map, bool insert);
  bool visit(Interval bytes, bool insert);

  std::unordered_map<int64_t, Page> pages_;
};

}  // namespace tilecheck::engine
