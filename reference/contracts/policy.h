#pragma once

#include <span>
#include <stdexcept>
#include <string>
#include <string_view>

#include "reference/contracts/precision.h"
#include "reference/signatures/cell.h"

namespace tilecheck::reference {

class Model;
struct Policy;

struct PolicyValue {
  std::string_view name;
  std::string_view phrase;  // What a kernel with this value does, as a cause says it.
  bool is_open = false;     // Whether it leaves some results open.
};

/// One policy set to one of its values, by position. Value 0 is the exact semantics.
struct Departure {
  const Policy* policy;
  size_t value;

  Precision precision() const { return static_cast<Precision>(value); }
  auto operator<=>(const Departure&) const = default;
};

/// What a phrase about a departure may depend on: the whole model, and the one it departs from.
struct Wording {
  Departure departure;
  const Cell& cell;
  const Model& model;
  const Model& base;

  Route route() const;
  /// As in "f32, then to f16".
  std::string route_text() const;
};

// clang-format off
inline constexpr auto kPrecisions = std::to_array<PolicyValue>({
    {"specified"}, {"exact"}, {"f64"}, {"f32"}, {"f16"}, {"bf16"}, {"f64>f32"}, {"f32>f16"},
    {"f32>bf16"}, {"output"}, {"operand"}, {"f32>operand"}});
// clang-format on

/// One way in which a kernel may depart from an op's semantics; see docs/contracts.md. A site is a
/// place where it may round, and its values are the precisions. Any other policy is a knob.
struct Policy {
  std::string_view name;
  std::string_view subject;  // What is rounded at a site, as a cause names it.
  std::span<const PolicyValue> values = kPrecisions;
  std::string_view label;  // A site's name in `eval --explain`, if that is not its subject.
  /// Whether a value could change a result in the cell. Without it, a site may round to any type
  /// that kernels compute in, and a knob matters wherever there are floats.
  bool (*matters)(Departure, const Cell&) = nullptr;
  /// For a phrase that depends on more than the value.
  std::string (*phrase)(const Wording&) = nullptr;
  std::string_view needs;             // An optional parameter without which it does nothing.
  const Policy* qualifies = nullptr;  // A policy without which it does nothing.
  bool is_step = false;               // Whether this knob chooses the steps of the formula.

  constexpr bool is_site() const { return values[1].name == "exact"; }

  /// A value by name, checked as the code is compiled.
  consteval Departure operator[](std::string_view value) const {
    for (size_t i = 0; i < values.size(); ++i) {
      if (values[i].name == value) return {this, i};
    }
    throw std::invalid_argument("no such value");
  }
};

bool can_matter(Departure departure, const Cell& cell);
bool is_among(Departure departure, std::initializer_list<Precision> precisions);

/// For a site's `matters`: rounding in f64, f32, f16 or bf16, directly or through a wider type.
bool is_usual_rounding(Departure departure);
/// For a site's `matters`: rounding straight to a 16-bit output type.
bool rounds_to_narrow_output(Departure departure, const Cell& cell);

/// What a departure does, as a clause of a cause. It is empty if another clause says it.
std::string phrase_of(const Wording& wording);

/// For a site's `phrase`: "SUBJECT is rounded to f16", or else "SUBJECT is UNROUNDED".
std::string site_phrase(const Wording& wording, std::string_view subject,
                        std::string_view unrounded = "not rounded");

}  // namespace tilecheck::reference
