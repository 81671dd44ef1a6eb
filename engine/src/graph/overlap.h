// Whether views share memory. Addresses decide, since bound arrays can alias each other.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <unordered_map>
#include <vector>

#include "graph/layout.h"
#include "tilecheck/engine/regions.h"

namespace tilecheck::engine {

// Calls visit(i, j) for each a[i] that shares an index with b[j], without trying every pair.
void for_each_meeting(const Regions& a, const Regions& b,
                      const std::function<void(size_t, size_t)>& visit);

// Quick, and errs towards true.
bool may_overlap(const Layout& a, const Layout& b);
// Whether each index names the same bytes in both. Errs towards false.
bool same_elements(const Layout& a, const Layout& b);

// Exact.
bool names_an_element_twice(const Layout& layout);
// A constant variable that the layout names an element of, or null.
const Variable* constant_named(const Layout& layout);

// An exact set of bytes, for when the quick tests cannot tell.
class Footprint {
 public:
  // Returns whether any of the layout's bytes was already in, or came twice.
  bool insert(const Layout& layout) { return visit(layout, true); }
  bool meets(const Layout& layout) { return visit(layout, false); }

 private:
  static constexpr int64_t kPageBytes = 4096;
  using Page = std::array<uint64_t, kPageBytes / 64>;

  bool visit(const Layout& layout, bool insert);
  bool visit(Interval bytes, bool insert);

  std::unordered_map<int64_t, Page> pages_;
};

}  // namespace tilecheck::engine
