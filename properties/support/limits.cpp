#include "properties/support/limits.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>
#include <regex>

#include "reference/errors.h"

namespace tilecheck::properties {

using namespace reference;

namespace {

using reference::InputError;
using reference::quoted_excerpt;

constexpr int64_t kLongestStep = 1 << 24;
constexpr auto kLimitWords =
    std::to_array<std::string_view>({"types", "rank", "m", "n", "levels", "elements", "alignment",
                                     "finite", "in_range", "contiguous", "scalar"});

std::vector<std::string> pieces_of(std::string_view text, std::string_view separators) {
  std::vector<std::string> pieces;
  for (size_t at = 0; (at = text.find_first_not_of(separators, at)) < text.size();) {
    pieces.emplace_back(text.substr(at, text.find_first_of(separators, at) - at));
    at += pieces.back().size();
  }
  return pieces;
}

Limits parse_limit(const std::string& key, const std::string& value) {
  const bool is_position =
      !key.empty() && key.size() <= 2 && key.find_first_not_of("0123456789") == std::string::npos;
  if (!is_position) reference::find_name("limit", key, kLimitWords);
  Limits limits{.finite = key == "finite" || key == "in_range",
                .in_range = key == "in_range",
                .contiguous = key == "contiguous"};
  if (limits != Limits{}) {
    if (!value.empty()) throw InputError(key, "no value", quoted_excerpt(value));
  } else if (key == "types") {
    limits.types.emplace();
    for (const std::string& name : pieces_of(value, ","))
      limits.types->push_back(reference::parse_type(name));
    if (limits.types->empty()) throw InputError(key, "some types", "none");
  } else if (key == "scalar") {
    for (const std::string& name : pieces_of(value, ",")) limits.scalars.insert(name);
    if (limits.scalars.empty()) throw InputError(key, "the names of some operands", "none");
  } else if (key == "alignment") {
    limits.alignment = Sizes::parse(value).fitted(0);
    if (!Sizes::powers_of_two().has(limits.alignment) || limits.alignment > kWidestAlignment)
      throw InputError(key, "a power of two up to 64, in bytes", quoted_excerpt(value));
  } else if (key == "elements") {
    limits.elements = Sizes::parse(value).fitted(Sizes::kUnbounded);
  } else if (key == "rank") {
    limits.ranks = Sizes::parse(value);
  } else {
    limits.axes[is_position ? std::to_string(std::stoi(key)) : key] = Sizes::parse(value);
  }
  return limits;
}

}  // namespace

Sizes Sizes::range(int64_t first, int64_t last, int64_t step) {
  Sizes sizes;
  last -= (last - first) % step;
  sizes.ranges_ = {{first, last, first == last ? 1 : step}};
  return sizes;
}

Sizes Sizes::of(const std::vector<int64_t>& members) {
  Sizes sizes;
  sizes.ranges_.clear();
  for (const int64_t member : members) sizes.ranges_.push_back({member, member, 1});
  return sizes;
}

Sizes Sizes::powers_of_two() {
  std::vector<int64_t> powers;
  for (int64_t power = 1; power <= kUnbounded; power *= 2) powers.push_back(power);
  return of(powers);
}

Sizes Sizes::parse(std::string_view text) {
  static const std::regex item(R"((\d{1,10})(?:(x)|(-)(\d{1,10})?(?::(\d{1,8}))?)?)");
  const auto refuse = [](std::string_view found) {
    return InputError("sizes", "a list such as 768,1-64,128-8192:128,16-,256x,pow2",
                      quoted_excerpt(found));
  };
  Sizes sizes = of({});
  for (const std::string& piece : pieces_of(text, ", ")) {
    Sizes more = powers_of_two();
    if (std::smatch match; piece.size() < 64 && std::regex_match(piece, match, item)) {
      const int64_t first = std::stoll(match[1]);
      const bool open = match[2].matched || (match[3].matched && !match[4].matched);
      const int64_t last = open ? kUnbounded : match[4].matched ? std::stoll(match[4]) : first;
      const int64_t step = match[2].matched ? first : match[5].matched ? std::stoll(match[5]) : 1;
      if (last < first || step == 0 || step > kLongestStep) throw refuse(piece);
      more = range(first, last, step);
    } else if (piece != "pow2") {
      throw refuse(piece);
    }
    sizes.ranges_.insert(sizes.ranges_.end(), more.ranges_.begin(), more.ranges_.end());
  }
  if (sizes.is_empty()) throw refuse(text);
  return sizes;
}

std::string Sizes::text() const {
  if (*this == powers_of_two()) return "pow2";
  std::vector<std::string> items;
  for (const auto& [first, last, step] : ranges_) {
    const bool open = last > kUnbounded - step;
    items.push_back(first == last ? std::to_string(first)
                    : open && first == step && step > 1
                        ? fmt::format("{}x", step)
                        : fmt::format("{}-{}{}", first, open ? "" : std::to_string(last),
                                      step > 1 ? fmt::format(":{}", step) : ""));
  }
  return fmt::format("{}", fmt::join(items, ","));
}

std::optional<int64_t> Sizes::at_least(int64_t size) const {
  std::optional<int64_t> best;
  for (const auto& [first, last, step] : ranges_) {
    if (size > last) continue;
    const int64_t member = last - (last - std::max(size, first)) / step * step;
    best = std::min(best.value_or(member), member);
  }
  return best;
}

std::optional<int64_t> Sizes::at_most(int64_t size) const {
  std::optional<int64_t> best;
  for (const auto& [first, last, step] : ranges_) {
    if (size >= first)
      best = std::max(best.value_or(0), first + (std::min(size, last) - first) / step * step);
  }
  return best;
}

Sizes Sizes::operator&(const Sizes& other) const {
  Sizes both = of({});
  for (const Range& x : ranges_) {
    for (const Range& y : other.ranges_) {
      const int64_t step = std::lcm(x.step, y.step);
      const int64_t last = std::min(x.last, y.last);
      const int64_t start = range(x.first, x.last, x.step).at_least(y.first).value_or(last + 1);
      for (int64_t first = start; first <= last && first < start + step; first += x.step) {
        if ((first - y.first) % y.step != 0) continue;
        both.ranges_.push_back(range(first, last, step).ranges_[0]);
        break;
      }
    }
  }
  return both;
}

Sizes Sizes::operator|(const Sizes& other) const {
  if (includes(other)) return *this;
  Sizes either = other;
  for (const Range& r : ranges_) {
    if (!other.includes(range(r.first, r.last, r.step))) either.ranges_.push_back(r);
  }
  return either;
}

bool Sizes::includes(const Sizes& other) const {
  return std::ranges::all_of(other.ranges_, [&](const Range& r) {
    return std::ranges::count((range(r.first, r.last, r.step) & *this).ranges_, r) > 0;
  });
}

bool Limits::allows(const std::vector<reference::Type>& combination) const {
  return !types || std::ranges::all_of(combination, [&](reference::Type type) {
    return std::ranges::count(*types, type) > 0;
  });
}

Sizes Limits::sizes_of(int64_t axis, int64_t rank) const {
  Sizes sizes;
  for (const auto& [name, allowed] : axes) {
    if (name == std::to_string(axis) || (name == "n" && axis == rank - 1) ||
        (name == "m" && axis == rank - 2))
      sizes = sizes & allowed;
  }
  return sizes;
}

std::string Limits::text() const {
  std::vector<std::string> words;
  if (types) {
    std::vector<std::string_view> names;
    for (const reference::Type type : *types) names.push_back(name_of(type));
    words.push_back(fmt::format("types={}", fmt::join(names, ",")));
  }
  if (ranks != Sizes()) words.push_back("rank=" + ranks.text());
  for (const auto& [axis, sizes] : axes) words.push_back(axis + "=" + sizes.text());
  if (elements != Sizes::kUnbounded) words.push_back(fmt::format("elements={}", elements));
  if (alignment > 1) words.push_back(fmt::format("alignment={}", alignment));
  if (finite) words.emplace_back(in_range ? "in_range" : "finite");
  if (contiguous) words.emplace_back("contiguous");
  if (!scalars.empty()) words.push_back(fmt::format("scalar={}", fmt::join(scalars, ",")));
  return fmt::format("{}", fmt::join(words, " "));
}

Limits Limits::operator&(const Limits& other) const {
  Limits both{types ? types : other.types,
              ranks & other.ranks,
              axes,
              std::min(elements, other.elements),
              std::max(alignment, other.alignment),
              finite || other.finite,
              in_range || other.in_range,
              contiguous || other.contiguous,
              scalars};
  both.scalars.insert(other.scalars.begin(), other.scalars.end());
  if (other.types) {
    std::erase_if(*both.types, [&](reference::Type type) {
      return std::ranges::count(*other.types, type) == 0;
    });
  }
  for (const auto& [axis, sizes] : other.axes) both.axes[axis] = both.axes[axis] & sizes;
  return both;
}

Limits parse_limits(std::string_view words) {
  Limits limits;
  for (const std::string& word : pieces_of(words, " \t\r\n")) {
    const size_t sign = std::min(word.find('='), word.size());
    limits =
        limits & parse_limit(word.substr(0, sign), word.substr(std::min(sign + 1, word.size())));
  }
  return limits;
}

}  // namespace tilecheck::properties
