#include "properties/laws/finding.h"

#include <fmt/format.h>

namespace tilecheck::properties {

std::string finding_text(const Finding& finding) {
  std::string text = "  ";
  for (const char c : finding.message) text += c == '\n' ? std::string("\n  ") : std::string(1, c);
  text += '\n';
  if (!finding.mismatch) return text;

  const Mismatch& m = *finding.mismatch;
  const auto row = [&](std::string_view label, std::string_view bits, std::string_view value) {
    const size_t width =
        m.actual.bits.size() > 10 || (!m.inputs.empty() && m.inputs[0].bits.size() > 10) ? 18 : 10;
    text += fmt::format("  {:<9} {:<{}}  {}\n", label, bits, width, value);
  };
  const std::string coordinates =
      m.shape.size() > 1
          ? " = " + reference::shape_text(reference::coordinates_of(m.index, m.shape))
          : "";
  text += fmt::format("  {:<9} {}{} of {} {}; {} wrong\n", "index", m.index, coordinates, m.tensor,
                      reference::shape_text(m.shape), m.wrong);
  for (const Shown& input : m.inputs) row(input.name, input.bits, input.value);
  if (!m.exact.empty()) row("exact", "", m.exact);
  row("expected", m.expected.bits, m.expected.value);
  row("actual", m.actual.bits, m.actual.value);
  return text;
}

}  // namespace tilecheck::properties
