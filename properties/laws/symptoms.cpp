#include "properties/laws/symptoms.h"

#include <fmt/format.h>

#include "reference/formats/encoding.h"

namespace tilecheck::properties {

using namespace reference;

namespace {

using reference::Bits;
using reference::Format;

enum Magnitude : uint8_t { kZero, kSubnormal, kNormal, kLargest, kInfinity, kNan, kMagnitudes };
constexpr auto kMagnitudeNames =
    std::to_array<std::string_view>({"zero", "subnormal", "normal", "largest", "infinity", "nan"});
constexpr size_t kWrongSign = size_t{kMagnitudes} * kMagnitudes;  // One for each magnitude follows.
constexpr size_t kFewUlps = kWrongSign + kMagnitudes;
constexpr uint64_t kMostUlpsThatAreFew = 4;

Magnitude magnitude_of(Bits code, const Format& format) {
  const Bits magnitude = code & format.magnitude_mask();
  if (format.family != reference::Family::floating) {
    if (code == 0) return kZero;
    return code == format.magnitude_mask() || code == format.sign_bit() ? kLargest : kNormal;
  }
  if (format.is_nan(code)) return kNan;
  if (magnitude >= format.largest_code())
    return magnitude > format.largest_code() ? kInfinity : kLargest;
  if (!format.has_zero || magnitude >> format.fraction_bits != 0) return kNormal;
  return magnitude == 0 ? kZero : kSubnormal;
}

}  // namespace

void Symptoms::add(Bits expected, Bits actual, reference::Type type) {
  const Format& format = format_of(type);
  const Magnitude from = magnitude_of(expected, format);
  const Magnitude to = magnitude_of(actual, format);
  const auto apart = static_cast<uint64_t>(reference::ordinal(expected, type)) -
                     static_cast<uint64_t>(reference::ordinal(actual, type));
  if (is_float(type) && (expected ^ actual) == format.sign_bit() && from == to) {
    seen_.set(kWrongSign + from);
  } else if (from < kInfinity && to < kInfinity &&
             std::min(apart, 0 - apart) <= kMostUlpsThatAreFew) {
    seen_.set(kFewUlps);
  } else {
    seen_.set(size_t{from} * kMagnitudes + to);
  }
}

std::set<std::string> Symptoms::names() const {
  std::set<std::string> names;
  for (size_t i = 0; i < kWrongSign; ++i) {
    if (!seen_[i]) continue;
    names.insert(fmt::format("{} becomes {}{}", kMagnitudeNames[i / kMagnitudes],
                             i / kMagnitudes == i % kMagnitudes ? "another " : "",
                             kMagnitudeNames[i % kMagnitudes]));
  }
  for (size_t i = 0; i < kMagnitudes; ++i) {
    if (seen_[kWrongSign + i])
      names.insert(fmt::format("{} has the wrong sign", kMagnitudeNames[i]));
  }
  if (seen_[kFewUlps]) names.insert("off by a few ULPs");
  return names;
}

}  // namespace tilecheck::properties
