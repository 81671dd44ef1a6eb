#include "graph/overlap.h"

#include <algorithm>
#include <bit>
#include <cstdlib>

#include "graph/variable.h"

namespace tilecheck::engine {
namespace {

int64_t address_of(const Variable* variable, int64_t offset) {
  return std::bit_cast<intptr_t>(variable->address(offset));
}

// Adds, for each box, an interval of addresses that holds it.
void add_hulls(const AddressMap& address_map, Regions& hulls) {
  for (const Box& box : address_map.boxes) {
    if (box.nested) {
      add_hulls(*box.nested, hulls);
      continue;
    }
    int64_t lowest = box.offset;
    int64_t highest = box.offset;
    for (const Side& side : box.sides) {
      (side.stride < 0 ? lowest : highest) += side.stride * (side.extent - 1);
    }
    hulls.push_back({address_of(box.variable, lowest), address_of(box.variable, highest + 1)});
  }
}

Regions hulls_of(const AddressMap& address_map) {
  Regions hulls;
  add_hulls(address_map, hulls);
  return hulls;
}

// Whether each stride steps over all that the smaller ones reach, so that no element repeats.
bool strides_nest(const Box& box) {
  return std::ranges::all_of(box.sides, [&](const Side& side) {
    int64_t reach = 0;
    for (const Side& other : box.sides) {
      if (&other != &side && std::abs(other.stride) <= std::abs(side.stride)) {
        reach += std::abs(other.stride) * (other.extent - 1);
      }
    }
    return side.extent == 1 || reach < std::abs(side.stride);
  });
}

bool surely_distinct(const AddressMap& address_map) {
  const bool boxes_are = std::ranges::all_of(address_map.boxes, [](const Box& box) {
    return strides_nest(box) && (!box.nested || surely_distinct(*box.nested));
  });
  if (!boxes_are || address_map.boxes.size() == 1) return boxes_are;
  Regions hulls = hulls_of(address_map);
  std::ranges::sort(hulls, {}, &Interval::begin);
  return std::ranges::adjacent_find(
             hulls, [](Interval a, Interval b) { return b.begin < a.end; }) == hulls.end();
}

}  // namespace

void for_each_meeting(const Regions& a, const Regions& b,
                      const std::function<void(size_t, size_t)>& visit) {
  struct Entry {
    int64_t begin;
    int64_t reach;  // The greatest end of this entry and those before it.
    size_t index;
  };
  std::vector<Entry> sorted(b.size());
  for (size_t j = 0; j < b.size(); ++j) sorted[j] = {b[j].begin, b[j].end, j};
  std::ranges::sort(sorted, {}, &Entry::begin);
  for (size_t j = 1; j < b.size(); ++j) {
    sorted[j].reach = std::max(sorted[j].reach, sorted[j - 1].reach);
  }
  for (size_t i = 0; i < a.size(); ++i) {
    auto entry = std::ranges::upper_bound(sorted, a[i].begin, {}, &Entry::reach);
    for (; entry != sorted.end() && entry->begin < a[i].end; ++entry) {
      if (b[entry->index].end > a[i].begin) visit(i, entry->index);
    }
  }
}

bool may_overlap(const AddressMap& a, const AddressMap& b) {
  bool met = false;
  for_each_meeting(hulls_of(a), hulls_of(b), [&](size_t, size_t) { met = true; });
  return met;
}

bool same_elements(const AddressMap& a, const AddressMap& b) {
  const auto same_box = [](const Box& x, const Box& y) {
    if (x.sides != y.sides || !x.nested != !y.nested) return false;
    if (x.nested) return x.offset == y.offset && same_elements(*x.nested, *y.nested);
    return x.variable->address(x.offset) == y.variable->address(y.offset) &&
           x.variable->element_size == y.variable->element_size;
  };
  return !a.boxes.empty() && a.shape == b.shape && std::ranges::equal(a.boxes, b.boxes, same_box);
}

bool names_an_element_twice(const AddressMap& address_map) {
  for (const Box& box : address_map.boxes) {
    for (const Side& side : box.sides) {
      if (side.stride == 0 && side.extent > 1) return true;
    }
  }
  return !surely_distinct(address_map) && ByteSet().insert(address_map);
}

const Variable* constant_named(const AddressMap& address_map) {
  const Variable* found = nullptr;
  const auto note = [&](const Variable* variable) {
    if (variable->lifetime == Lifetime::constant) found = variable;
  };
  for (const Box& box : address_map.boxes) {
    if (!box.nested) {
      note(box.variable);
    } else if (constant_named(*box.nested) != nullptr) {
      // The box may leave out the constant part of its source.
      for_each_run(address_map, [&](int64_t, const StridedRun& run) { note(run.variable); });
      break;
    }
  }
  return found;
}

bool ByteSet::visit(const AddressMap& address_map, bool insert) {
  bool met = false;
  for_each_run(address_map, [&](int64_t, const StridedRun& run) {
    const int64_t together = run.stride == 1 ? run.count : 1;
    for (int64_t i = 0; i < run.count; i += together) {
      const int64_t offset = run.offset + i * run.stride;
      met |= visit({address_of(run.variable, offset), address_of(run.variable, offset + together)},
                   insert);
    }
  });
  return met;
}

bool ByteSet::visit(Interval bytes, bool insert) {
  bool met = false;
  for (int64_t at = bytes.begin; at < bytes.end;) {
    Page& page = pages_[at / kPageBytes];
    do {
      const int64_t count = std::min(64 - at % 64, bytes.end - at);
      const uint64_t mask = ~uint64_t{0} >> (64 - count) << (at % 64);
      uint64_t& word = page[at % kPageBytes / 64];
      met |= (word & mask) != 0;
      if (insert) word |= mask;
      at += count;
    } while (at < bytes.end && at % kPageBytes != 0);
  }
  return met;
}

}  // namespace tilecheck::engine
