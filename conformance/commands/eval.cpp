#include <fmt/format.h>

#include <cstdio>

#include "conformance/commands/commands.h"
#include "conformance/diagnosis/explain.h"
#include "conformance/runs/testbed.h"
#include "conformance/system/console.h"
#include "conformance/system/output.h"
#include "reference/files/case_file.h"
#include "reference/files/json_writer.h"
#include "reference/numbers/number_text.h"
#include "reference/oracle/evaluator.h"
#include "reference/programs/stretch.h"

namespace tilecheck::conformance::commands {

using namespace reference;
using namespace properties;

namespace {

/// The list is made as it is printed, since its text is several times the size of the tensor.
JsonValue elements_json(const Array& array, bool quoted,
                        std::string (*text_at)(const Array&, int64_t)) {
  return JsonValue::lazy_list(array.size(), [=, &array](int64_t i) {
    return quoted ? JsonValue(text_at(array, i)) : JsonValue::verbatim(text_at(array, i));
  });
}

std::string bits_at(const Array& array, int64_t i) { return bits_text(array.get(i), array.type()); }
std::string value_at(const Array& array, int64_t i) { return number_text(array.value(i)); }

JsonValue tensor_json(const Array& array) {
  auto json = JsonValue::object(
      {{"type", name_of(array.type())}, {"shape", JsonValue::list_of(array.shape)}});
  if (is_scalable(array.type())) json.add("scale", array.encoding.scale);
  json.add("bits", elements_json(array, true, bits_at));
  json.add("values", elements_json(array, true, value_at));
  return json;
}

void print_tensor(const std::string& name, const Array& array) {
  const int scale = array.encoding.scale;
  print(fmt::format("{}: {} {}{}\n  bits   ", printable(name), name_of(array.type()),
                    shape_text(array.shape), scale != 0 ? fmt::format(", scale {}", scale) : ""));
  elements_json(array, false, bits_at).write(print);
  print("\n  values ");
  elements_json(array, false, value_at).write(print);
  print("\n");
}

}  // namespace

int eval(const Options& options) {
  const std::string& file = options.inputs.front();
  const Contract contract = load_contract(options.contract);
  const Case program = unfolded(load_case(file));
  Execution execution = execute(program, [&](const Call& call) {
    return Evaluator(call, contract.terms_for(call).models.front()).all();
  });
  if (execution.refusal) throw InputError(file + ": " + execution.refusal->what());

  std::optional<Explanation> explanation;
  if (options.explain) {
    if (!execution.last_call) throw InputError("--explain", "a program that runs an op", "none");
    explanation = explain(*execution.last_call, options.index, contract);
  }
  if (options.backend.name != "reference") {
    Options own = options;
    own.jobs = 1;
    const Testbed testbed(own);
    Outcome outcome = run_program(testbed.restricted(program), *testbed.backends().front());
    if (outcome.is_void()) throw StartError(options.backend.name + " does not support this case");
    if (outcome.status != Outcome::Status::ran) {
      std::fputs(printable(fmt::format("tilecheck: {} {}\n", options.backend.name, outcome.message))
                     .c_str(),
                 stderr);
      return 1;
    }
    execution.tensors = std::move(outcome.tensors);
  }

  if (options.json) {
    auto tensors = JsonValue::object();
    for (size_t t = 0; t < program.tensors.size(); ++t)
      tensors.add(program.tensors[t].name, tensor_json(execution.tensors[t]));
    auto json = JsonValue::object({{"tensors", tensors}});
    if (explanation) json.add("explanation", explanation->json());
    json.write(print);
    print("\n");
  } else if (explanation) {
    print(explanation->text());
  } else {
    for (size_t t = 0; t < program.tensors.size(); ++t)
      print_tensor(program.tensors[t].name, execution.tensors[t]);
  }
  return 0;
}

}  // namespace tilecheck::conformance::commands
