#include "conformance/fuzzers/parsers.h"

#include "conformance/backends/protocol.h"
#include "conformance/offline/manifest.h"
#include "conformance/offline/testfloat.h"
#include "conformance/report/known.h"
#include "conformance/report/report.h"
#include "properties/generators/generate.h"
#include "properties/generators/samples.h"
#include "reference/contracts/contract.h"
#include "reference/files/case_file.h"
#include "reference/files/npy.h"
#include "reference/limits.h"
#include "reference/programs/interpreter.h"

namespace tilecheck::conformance {

using namespace reference;
using namespace properties;

namespace {

// Inputs that are large but legal would take all of the fuzzer's time.
constexpr int64_t kWorthRunning = 1 << 14;

void require_same(bool same) {
  if (!same) throw std::logic_error("it does not read back as it was written");
}

Field document_of(std::string_view text) { return Field::parse(text, "input"); }

bool is_large_but_legal(const Field& document) {
  const auto tensors = document.find("tensors");
  if (!tensors) return false;
  return std::ranges::any_of(tensors->members(), [](const auto& tensor) {
    double elements = 1;
    if (const auto shape = tensor.second.find("shape")) {
      for (const int64_t extent : shape->integers()) elements *= static_cast<double>(extent);
    }
    return elements > kWorthRunning && elements <= limits::kElements;
  });
}

void try_case(std::string_view text) {
  const Field document = document_of(text);
  if (is_large_but_legal(document)) return;
  const Case program = read_case(document);
  const std::string written = case_text(program);
  require_same(case_text(read_case(document_of(written))) == written);
  int64_t work = 0;
  execute(program, [&](const Call& call) {
    Array result = exact_kernel(call);
    work += 64 + result.size();
    if (work > kWorthRunning) throw InputError("enough has run");
    return result;
  });
}

void try_contract(std::string_view text) {
  const Contract contract = read_contract(document_of(text));
  require_same(read_contract(document_of(contract_text(contract))).clauses == contract.clauses);
  for (const Op op : all_ops()) {
    if (!computes_elements(op)) continue;
    const Cell cell{op, definition_of(op).combinations.front()};
    contract.terms_for(first_call(sample_case(cell, {{2, 2}})));
  }
}

void try_npy(std::string_view bytes) {
  // A file of bf16 codes is read only when that type is asked for.
  const bool raw = bytes.find("V2") != std::string_view::npos;
  const Array array = parse_npy(bytes, raw ? std::optional(Type::bf16) : std::nullopt);
  require_same(parse_npy(npy_bytes(array), array.type()) == array);
}

void try_seed(std::string_view text) {
  const Recipe recipe = Recipe::parse(text);
  require_same(Recipe::parse(recipe.text()) == recipe);
  if (recipe.kind != Recipe::Kind::large) generate(recipe, {});
}

void try_protocol(std::string_view bytes) {
  MessageReader reader;
  for (size_t at = 0; at < bytes.size(); at += 61) {
    for (auto message = reader.feed(bytes.substr(at, 61), kWorthRunning); message;
         message = reader.feed({}, kWorthRunning)) {
      if (message->kind == "hello") parse_hello(message->text);
    }
    reader.take_stray();
  }
}

// The first line names the function.
void try_testfloat(std::string_view text) {
  const std::string_view function = text.substr(0, text.find('\n'));
  read_testfloat(function, text.substr(function.size()), "input", [](const Answer&) {});
}

void try_manifest(std::string_view text) {
  const std::vector<ManifestEntry> entries = read_manifest(document_of(text));
  require_same(read_manifest(document_of(manifest_text(entries))).size() == entries.size());
}

// Known failures are read with the same pieces as a report.
void try_report(std::string_view text) {
  const Field document = document_of(text);
  if (document.find("known")) {
    read_known_failures(document);
    return;
  }
  const Record record = read_record(document);
  const std::string written = record_json(record);
  require_same(record_json(read_record(document_of(written))) == written);
  report_html({&record, 1});
  junit_xml(record);
  summary_text(record);
}

}  // namespace

const std::map<std::string, std::function<void(std::string_view)>>& parsers() {
  static const std::map<std::string, std::function<void(std::string_view)>> kParsers{
      {"case", try_case},         {"contract", try_contract}, {"npy", try_npy},
      {"seed", try_seed},         {"protocol", try_protocol}, {"testfloat", try_testfloat},
      {"manifest", try_manifest}, {"report", try_report}};
  return kParsers;
}

}  // namespace tilecheck::conformance
