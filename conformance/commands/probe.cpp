#include "conformance/diagnosis/probe.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <filesystem>

#include "conformance/commands/commands.h"
#include "conformance/report/cell_json.h"
#include "conformance/system/console.h"
#include "conformance/system/output.h"
#include "reference/signatures/op.h"

namespace tilecheck::conformance::commands {

using namespace reference;
using namespace properties;

namespace {

constexpr double kPassSeconds = 15;

std::string probe_json(const Probed& probed, const std::string& file) {
  const auto cells_json = [](const std::map<Cell, std::string>& cells, std::string_view key) {
    auto json = JsonValue::list().on_lines();
    for (const auto& [cell, text] : cells) json.push(cell_json(cell, {{key, text}}));
    return json;
  };
  return JsonValue::object({{"contract", file},
                            {"cells", probed.cells},
                            {"cases", probed.cases},
                            {"explained", cells_json(probed.causes, "cause")},
                            {"unexplained", cells_json(probed.unexplained, "evidence")}})
      .document();
}

std::string probe_text(const Probed& probed, const std::string& file) {
  std::map<std::string, std::vector<std::string>> by_cause;
  for (const auto& [cell, cause] : probed.causes) by_cause[cause].push_back(cell.text());
  std::string text;
  for (auto& [cause, cells] : by_cause) {
    const size_t more = cells.size() > 4 ? cells.size() - 3 : 0;
    cells.resize(cells.size() - more);
    text += fmt::format("{}\n  {}{}\n", cause, fmt::join(cells, ", "),
                        more > 0 ? fmt::format(" and {} more", more) : "");
  }
  if (!probed.unexplained.empty()) text += "\nUnexplained:\n";
  for (const auto& [cell, known] : probed.unexplained)
    text += fmt::format("  {}: {}\n", cell.text(), known);
  const auto departing = std::ssize(probed.causes) + std::ssize(probed.unexplained);
  return text +
         fmt::format(
             "\nOf {} supported cells, {} are exact, {} explained and {} unexplained. Wrote {}.\n",
             probed.cells, probed.cells - departing, probed.causes.size(),
             probed.unexplained.size(), file);
}

}  // namespace

int probe(const Options& options) {
  if (options.contract != "exact")
    throw InputError("--contract", "exact, which probe starts from", options.contract);
  prepare_folder(std::filesystem::path(options.out).parent_path());
  Testbed testbed(options);
  if (testbed.support().empty()) throw StartError("the backend supports none of these ops");
  catch_interrupts();
  Probed probed = probe_backend(testbed, options.seed.value_or(1), options.cases,
                                options.cases || options.time ? options.time : kPassSeconds);
  if (is_interrupted()) throw StartError("interrupted; no contract was written");

  std::vector<std::string> versions;
  for (const auto& [library, version] : testbed.description().versions)
    versions.push_back(fmt::format(", {} {}", library, version));
  probed.contract.name = std::filesystem::path(options.out).stem();
  probed.contract.note =
      fmt::format("Probed from {}{}.", testbed.description().name, fmt::join(versions, ""));
  write_file(options.out, contract_text(probed.contract));

  print(options.json ? probe_json(probed, options.out)
                     : printable(probe_text(probed, options.out)));
  if (!probed.unexplained.empty()) return 1;
  for (const Op op : testbed.required_ops()) {
    if (std::ranges::none_of(testbed.support(),
                             [op](const auto& entry) { return entry.first.op == op; }))
      throw StartError(
          fmt::format("{} was never checked, since the backend took no case of it", name_of(op)));
  }
  return 0;
}

}  // namespace tilecheck::conformance::commands
