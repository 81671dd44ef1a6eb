#include "properties/laws/body.h"

#include <algorithm>

#include "properties/laws/compare.h"

namespace tilecheck::properties {

using namespace reference;

namespace {

// No library is known to give a thread fewer elements than this, or to use more threads.
constexpr int64_t kShortestShare = 8192;
constexpr int64_t kMostShares = 256;

}  // namespace

std::optional<Body> Body::of(const Terms& terms, const Shape& shape) {
  if (!terms.tail) return std::nullopt;
  const auto tail_of = [tail = *terms.tail](int64_t length) {
    return tail.width != 0 ? length % tail.width : tail.last;
  };
  if (shape.size() > 1 && tail_of(shape.back()) != 0) return std::nullopt;
  const int64_t size = element_count(shape, limits::kStretchedElements);
  Body body{size - tail_of(size),
            std::min(size / kShortestShare, kMostShares) * (terms.tail->width + terms.tail->last),
            terms};
  body.terms.excused = terms.excused_in_body;
  return body;
}

std::vector<int64_t> rejected_in_place(const Observation& seen, const Terms& terms,
                                       std::vector<int64_t> suspects) {
  const std::optional<Body> body = Body::of(terms, seen.actual.shape);
  if (!body) return rejected(seen, terms, std::move(suspects));
  std::vector<int64_t> misplaced = rejected(seen, body->terms, std::move(suspects));
  std::vector<int64_t> wrong = rejected(seen, terms, misplaced);
  std::erase_if(misplaced, [&](int64_t i) {
    return i >= body->length && !std::ranges::binary_search(wrong, i);
  });
  return std::ssize(misplaced) - std::ssize(wrong) > body->leeway ? misplaced : wrong;
}

}  // namespace tilecheck::properties
