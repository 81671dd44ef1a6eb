#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>
#include <set>

#include "conformance/report/page_parts.h"

namespace tilecheck::conformance {

using namespace reference;
using namespace properties;

namespace {

// In pixels. Values with no place on a scale go in gutters: errors that are not finite above it,
// and inputs that are zero or not finite to its left and right.
constexpr int kWidth = 300;
constexpr int kHeight = 190;
constexpr int kLeft = 50;
constexpr int kRight = 292;
constexpr int kGutterRow = 10;
constexpr int kTop = 30;
constexpr int kBottom = 142;
constexpr int kBaseline = 150;
constexpr int kGutter = 36;

struct Tick {
  int at = 0;
  std::string text;
  std::string power{};  // A superscript after the text.
};

void to_json(Json& json, const Tick& tick) {
  json = {{"at", tick.at}, {"text", tick.text}, {"power", tick.power}};
}

/// Where points fall along one direction.
struct Axis {
  std::function<int(const ErrorPoint&)> place;
  std::vector<Tick> ticks;
};

int between(int from, int to, double share) {
  return from + static_cast<int>(std::lround((to - from) * share));
}

Tick power_tick(int at, int exponent, const std::string& sign = "") {
  if (exponent >= 0 && exponent <= 10) return {at, sign + std::to_string(1 << exponent)};
  return {at, sign + "2", fmt::format("{}{}", exponent < 0 ? "−" : "", std::abs(exponent))};
}

/// Linear near zero and logarithmic beyond, so that half a ULP and a lost exponent both show.
class ErrorScale {
 public:
  explicit ErrorScale(const std::vector<ErrorPoint>& points) {
    for (const ErrorPoint& point : points) {
      if (!std::isfinite(point.ulps) || std::abs(point.ulps) <= 1) continue;
      top_ = std::max(top_, static_cast<int>(std::ceil(std::log2(std::abs(point.ulps)))));
    }
    top_ = std::min(top_, 1023);
  }

  int place(double ulps) const {
    if (!std::isfinite(ulps)) return kGutterRow;
    const double share = std::min(1.0, stretch(ulps) / stretch(std::ldexp(1.0, top_)));
    return between((kTop + kBottom) / 2, ulps < 0 ? kBottom : kTop, share);
  }

  std::vector<Tick> ticks() const {
    std::vector<Tick> ticks{{kGutterRow, "∞, NaN"}, {place(0), "0"}};
    for (const int exponent : {top_, -1, top_ / 2}) {
      const double ulps = std::ldexp(1.0, exponent);
      const auto crowds = [&](const Tick& tick) { return std::abs(tick.at - place(ulps)) < 13; };
      if (std::any_of(ticks.begin(), ticks.end(), crowds)) continue;
      for (const auto& [at, sign] :
           {std::pair<int, std::string>{place(ulps), "+"}, {place(-ulps), "−"}})
        ticks.push_back(exponent == -1 ? Tick{at, sign + "½"} : power_tick(at, exponent, sign));
    }
    return ticks;
  }

 private:
  static double stretch(double ulps) { return 1 + std::log2(0.5 + std::abs(ulps)); }

  int top_ = 0;  // The scale ends at 2 to this power.
};

Axis magnitude_axis(const std::vector<ErrorPoint>& points) {
  std::set<int> exponents;
  bool has_zero = false;
  bool has_special = false;
  for (const ErrorPoint& point : points) {
    if (point.input == 0) {
      has_zero = true;
    } else if (std::isfinite(point.input)) {
      exponents.insert(std::ilogb(point.input));
    } else {
      has_special = true;
    }
  }
  const int left = kLeft + 8 + (has_zero ? kGutter : 0);
  const int right = kRight - 14 - (has_special ? kGutter : 0);
  if (exponents.empty()) exponents.insert(0);
  const int low = *exponents.begin();
  const int span = *exponents.rbegin() + 1 - low;
  const auto place = [=](double exponent) { return between(left, right, (exponent - low) / span); };

  Axis axis{[=](const ErrorPoint& point) {
    if (point.input == 0) return kLeft + 8;
    if (!std::isfinite(point.input)) return kRight - 12;
    return place(std::log2(std::abs(point.input)));
  }};
  if (has_zero) axis.ticks.push_back({kLeft + 8, "0"});
  if (has_special) axis.ticks.push_back({kRight - 12, "∞, NaN"});
  const auto step = static_cast<int>(std::bit_ceil((span + 4U) / 5));
  for (int exponent = (low + step - 1) & -step; exponent <= low + span; exponent += step) {
    axis.ticks.push_back(power_tick(place(exponent), exponent));
  }
  return axis;
}

/// Outputs differ in length, so each is stretched over the whole axis.
Axis position_axis() {
  constexpr int kFirst = kLeft + 8;
  constexpr int kLast = kRight - 8;
  return {[](const ErrorPoint& point) {
            const double share = point.length > 1 ? 1.0 * point.index / (point.length - 1) : 1;
            return between(kFirst, kLast, std::min(share, 1.0));
          },
          {{kFirst, "first"}, {(kFirst + kLast) / 2, "middle"}, {kLast, "last"}}};
}

Json plot_data(const std::vector<ErrorPoint>& points, const ErrorScale& errors, const Axis& across,
               std::string_view title) {
  std::set<std::pair<int, int>> pixels;
  for (const ErrorPoint& point : points)
    pixels.emplace(across.place(point), errors.place(point.ulps));
  Json data{{"across", title}, {"x_ticks", across.ticks}};
  for (const auto& [x, y] : pixels) data["dots"].push_back({{"x", x}, {"y", y}});
  return data;
}

}  // namespace

Json plots_data(const std::vector<ErrorPoint>& points) {
  if (points.empty()) return {};
  const ErrorScale errors(points);
  const int top = errors.place(0.5);
  return {{"count", counted(std::ssize(points), "wrong result")},
          {"width", kWidth},
          {"height", kHeight},
          {"left", kLeft},
          {"middle", (kLeft + kRight) / 2},
          {"right", kRight},
          {"baseline", kBaseline},
          {"band", {{"top", top}, {"width", kRight - kLeft}, {"height", errors.place(-0.5) - top}}},
          {"y_ticks", errors.ticks()},
          {"plots",
           {plot_data(points, errors, magnitude_axis(points), "input magnitude"),
            plot_data(points, errors, position_axis(), "position in the output")}}};
}

}  // namespace tilecheck::conformance
