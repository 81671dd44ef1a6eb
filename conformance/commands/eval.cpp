#include <fmt/format.h>

#include <cstdio>

#include "conformance/commands/commands.h"
#include "conformance/diagnosis/explain.h"
#include "conformance/runs/testbed.h"
#include "conformance/system/console.h"
#include "conformance/system/output.h"
#include "reference/files/case_file.h"
#include "reference/numbers/number_text.h"
#include "reference/oracle/evaluator.h"
#include "reference/programs/stretch.h"

namespace tilecheck::conformance::commands {
namespace {

/// Prints as it goes, since the text is several times the size of the tensor.
template <typename Text>
void print_list(const Array& array, std::string_view quote, const Text& text_at) {
  print("[");
  for (int64_t i = 0, size = array.size(); i < size; ++i)
    print(fmt::format("{0}{1}{2}{1}", i > 0 ? ", " : "", quote, text_at(i)));
  print("]");
}

void print_tensor(const std::string& name, const Array& array, bool json) {
  const auto bits = [&](int64_t i) { return bits_text(array.get(i), array.type()); };
  const auto value = [&](int64_t i) { return number_text(array.value(i)); };
  const std::string_view type = name_of(array.type());
  const int scale = array.encoding.scale;
  if (json) {
    print(fmt::format(R"({}: {{"type": "{}", "shape": {}, {}"bits": )", json_string(name), type,
                      shape_text(array.shape),
                      is_scalable(array.type()) ? fmt::format("\"scale\": {}, ", scale) : ""));
  } else {
    print(fmt::format("{}: {} {}{}\n  bits   ", printable(name), type, shape_text(array.shape),
                      scale != 0 ? fmt::format(", scale {}", scale) : ""));
  }
  print_list(array, json ? "\"" : "", bits);
  print(json ? ", \"values\": " : "\n  values ");
  print_list(array, json ? "\"" : "", value);
  print(json ? "}" : "\n");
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

  if (explanation && !options.json) {
    print(explanation->text());
    return 0;
  }
  if (options.json) print("{\"tensors\": {");
  for (size_t t = 0; t < program.tensors.size(); ++t) {
    if (options.json && t > 0) print(", ");
    print_tensor(program.tensors[t].name, execution.tensors[t], options.json);
  }
  if (options.json)
    print(explanation ? "}, \"explanation\": " + explanation->json() + "}\n" : "}}\n");
  return 0;
}

}  // namespace tilecheck::conformance::commands
