#include <fmt/format.h>

#include "conformance/report/markup.h"
#include "conformance/report/overview.h"
#include "conformance/report/report.h"
#include "reference/op.h"

namespace tilecheck::conformance {
namespace {

/// An element `testsuite` or `testsuites`, whose counts are those of what it holds.
struct Suite {
  std::string body;
  std::map<std::string_view, int64_t> counts;  // By the element that marks the outcome.

  /// An empty `outcome` is a pass.
  void add_test(std::string_view group, std::string_view name, std::string_view outcome,
                std::string_view message, std::string_view detail = "") {
    ++counts[outcome];
    body += fmt::format(R"(    <testcase classname="{}" name="{}")", escaped(group), escaped(name));
    body += outcome.empty() ? "/>\n"
                            : fmt::format("><{0} message=\"{1}\">{2}</{0}></testcase>\n", outcome,
                                          escaped(message), escaped(detail));
  }

  void add_suite(std::string_view name, Suite suite) {
    for (const auto& [outcome, count] : suite.counts) counts[outcome] += count;
    body += fmt::format("  <testsuite name=\"{}\" {}>\n{}  </testsuite>\n", escaped(name),
                        suite.attributes(), suite.body);
  }

  std::string attributes() {
    const int64_t failures = counts["failure"];
    const int64_t errors = counts["error"];
    const int64_t skipped = counts["skipped"];
    return fmt::format(R"(tests="{}" failures="{}" errors="{}" skipped="{}")",
                       counts[""] + failures + errors + skipped, failures, errors, skipped);
  }
};

void add_cell(const Record& record, const Cell& cell, const CellResult& result, Suite& suite) {
  std::string_view outcome = "skipped";
  if (result.status == CellStatus::pass) outcome = "";
  if (result.status == CellStatus::fail) outcome = "failure";
  std::string message(status_text(result.status));
  if (result.failure != nullptr) {
    message = (result.failure->known ? "known failure: " : "") + result.failure->cause;
  }
  suite.add_test(fmt::format("tilecheck.{}", name_of(cell.op)),
                 fmt::format("{} on {}", cell.text(), record.backend), outcome, message,
                 result.failure != nullptr ? failure_text(*result.failure) : "");
}

}  // namespace

std::string junit_xml(const Record& record) {
  std::map<Op, Suite> by_op;
  for (const auto& [cell, result] : results_of(record)) {
    add_cell(record, cell, result, by_op[cell.op]);
  }
  Suite all;
  for (const auto& [op, suite] : by_op) all.add_suite(name_of(op), suite);

  // Without this, a run that checked little or nothing would look green.
  std::string_view fault = record.complete ? "" : "the run is incomplete";
  if (conclusion_of(record) == Conclusion::nothing_checked) fault = "nothing was checked";
  if (!fault.empty()) {
    Suite run;
    run.add_test("tilecheck.run", "run on " + record.backend, "error", fault);
    all.add_suite("run", run);
  }
  return fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
      "<testsuites name=\"{}\" {} time=\"{:.3f}\">\n{}</testsuites>\n",
      escaped(fmt::format("tilecheck: {} under {}", record.backend, record.contract)),
      all.attributes(), record.seconds, all.body);
}

}  // namespace tilecheck::conformance
