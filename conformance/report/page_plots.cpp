#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>
#include <set>

#include "conformance/report/page_parts.h"

namespace tilecheck::conformance {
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
  std::string label;
};

/// Where points fall along one direction.
struct Axis {
  std::function<int(const ErrorPoint&)> place;
  std::vector<Tick> ticks;
};

int between(int from, int to, double share) {
  return from + static_cast<int>(std::lround((to - from) * share));
}

std::string power_label(int exponent) {
  if (exponent >= 0 && exponent <= 10) return std::to_string(1 << exponent);
  return fmt::format(R"(2<tspan dy="-4" font-size="8">{}{}</tspan>)", exponent < 0 ? "−" : "",
                     std::abs(exponent));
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
      const std::string label = exponent == -1 ? "½" : power_label(exponent);
      ticks.push_back({place(ulps), "+" + label});
      ticks.push_back({place(-ulps), "−" + label});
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
    axis.ticks.push_back({place(exponent), power_label(exponent)});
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

std::string plot_svg(const std::vector<ErrorPoint>& points, const Axis& across,
                     std::string_view title) {
  const ErrorScale errors(points);
  std::string svg =
      fmt::format(R"(<svg viewBox="0 0 {} {}" role="img" aria-label="Error in ULPs against {}">)"
                  R"(<rect class="rounded" x="{}" y="{}" width="{}" height="{}"/>)",
                  kWidth, kHeight, title, kLeft, errors.place(0.5), kRight - kLeft,
                  errors.place(-0.5) - errors.place(0.5));
  for (const Tick& tick : errors.ticks()) {
    svg += fmt::format(R"(<path d="M{} {}H{}"/><text class="y" x="{}" y="{}">{}</text>)", kLeft,
                       tick.at, kRight, kLeft - 5, tick.at + 3, tick.label);
  }
  for (const Tick& tick : across.ticks) {
    svg += fmt::format(R"(<path d="M{0} {1}v4"/><text x="{0}" y="{2}">{3}</text>)", tick.at,
                       kBaseline, kBaseline + 17, tick.label);
  }
  std::set<std::pair<int, int>> pixels;
  for (const ErrorPoint& point : points)
    pixels.emplace(across.place(point), errors.place(point.ulps));
  std::string dots;
  for (const auto& [x, y] : pixels) dots += fmt::format("M{} {}h0", x, y);
  return svg + fmt::format(R"(<path d="M{} {}H{}"/><text x="{}" y="{}">{}</text>)"
                           "<path class=\"dots\" d=\"{}\"/></svg>\n",
                           kLeft, kBaseline, kRight, (kLeft + kRight) / 2, kHeight - 6, title,
                           dots);
}

}  // namespace

std::string plots_html(const std::vector<ErrorPoint>& points) {
  if (points.empty()) return "";
  return fmt::format(
      "<figure class=\"plots\"><figcaption>Error in ULPs of {}. The band is within half a ULP of "
      "the exact value.</figcaption>\n{}{}</figure>\n",
      counted(std::ssize(points), "wrong result"),
      plot_svg(points, magnitude_axis(points), "input magnitude"),
      plot_svg(points, position_axis(), "position in the output"));
}

}  // namespace tilecheck::conformance
