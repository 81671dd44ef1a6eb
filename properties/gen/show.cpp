// How RapidCheck prints a counterexample.
#include "properties/gen/smaller_cases.h"
#include "reference/files/case_file.h"
#include "reference/numbers/number_text.h"

namespace tilecheck {
namespace {

void show_encoding(reference::Encoding encoding, std::ostream& out) {
  out << name_of(encoding.type);
  if (encoding.scale != 0) out << " at scale " << encoding.scale;
}

void show_code(const gen::Value& value, std::ostream& out) {
  out << number_text(value.real()) << " (" << bits_text(value.bits, value.encoding.type) << ")";
}

}  // namespace

void gen::showValue(const Value& value, std::ostream& out) {
  show_encoding(value.encoding, out);
  show_code(value, out << " ");
}

void gen::showValue(const ViewedTensors& viewed, std::ostream& out) {
  out << case_text(case_that_copies(viewed));
}

void reference::showValue(const Array& array, std::ostream& out) {
  show_encoding(array.encoding, out);
  out << " " << shape_text(array.shape) << " {";
  for (int64_t i = 0; i < array.size(); ++i)
    show_code({array.encoding, array.get(i)}, out << (i == 0 ? "" : ", "));
  out << "}";
}

void reference::showValue(const Mapping& mapping, std::ostream& out) {
  out << kMappingNames[static_cast<size_t>(mapping.kind)];
  if (mapping.kind == Mapping::Kind::one_tile) out << ", on tile " << mapping.tile;
  if (mapping.kind == Mapping::Kind::round_robin)
    out << ", " << mapping.grain << " at a time from tile " << mapping.tile;
  for (const Mapping::Run& run : mapping.runs) out << ", " << run.length << " on tile " << run.tile;
}

void reference::showValue(const Case& program, std::ostream& out) { out << case_text(program); }

}  // namespace tilecheck
