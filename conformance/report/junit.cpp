#include <fmt/format.h>

#include "conformance/report/markup.h"
#include "conformance/report/overview.h"
#include "conformance/report/report.h"
#include "reference/signatures/op.h"

namespace tilecheck::conformance {

using namespace reference;
using namespace properties;

namespace {

/// An element `failure`, `error` or `skipped`.
struct Mark {
  std::string_view kind;
  std::string message;
  std::string detail;

  /// Jenkins shows the message and GitLab only the body, so the body begins with it too.
  std::string xml() const {
    return fmt::format(R"(<{0} message="{1}">{1}{2}</{0}>)", kind, escaped(message),
                       detail.empty() ? "" : "\n" + escaped(detail));
  }
};

/// An element `testsuite` or `testsuites`, whose counts and time are those of what it holds.
struct Suite {
  std::string body;
  std::map<std::string_view, int64_t> counts;  // By the kind of mark.
  int64_t tests = 0;
  double seconds = 0;

  /// A test with no mark has passed.
  void add_test(std::string_view group, std::string_view name, double test_seconds,
                const std::optional<Mark>& mark) {
    ++tests;
    seconds += test_seconds;
    if (mark) ++counts[mark->kind];
    body += fmt::format("    <testcase classname=\"{}\" name=\"{}\" time=\"{:.3f}\"{}\n",
                        escaped(group), escaped(name), test_seconds,
                        mark ? fmt::format(">{}</testcase>", mark->xml()) : "/>");
  }

  void add_suite(std::string_view name, Suite suite) {
    tests += suite.tests;
    for (const auto& [kind, count] : suite.counts) counts[kind] += count;
    seconds += suite.seconds;
    const std::string attributes = suite.attributes(name);
    body += fmt::format("  <testsuite {} skipped=\"{}\">\n{}  </testsuite>\n", attributes,
                        suite.counts["skipped"], suite.body);
  }

  /// Those that both elements have. Jenkins' schema allows `skipped` on `testsuite` alone.
  std::string attributes(std::string_view name) {
    return fmt::format(R"(name="{}" tests="{}" failures="{}" errors="{}" time="{:.3f}")",
                       escaped(name), tests, counts["failure"], counts["error"], seconds);
  }
};

std::optional<Mark> mark_of(const CellResult& result) {
  if (result.status == CellStatus::pass) return std::nullopt;
  Mark mark{result.status == CellStatus::fail ? "failure" : "skipped",
            std::string(status_text(result.status))};
  if (result.failure != nullptr) {
    mark.message = (result.failure->known ? "known failure: " : "") + result.failure->cause;
    for (const FailureRecord* failure : result.failures)
      mark.detail +=
          (failure == result.failure ? "" : failure->cause + "\n") + failure_text(*failure);
  }
  return mark;
}

/// Cases run side by side and are not timed, so a cell's time is the run's, shared out by the
/// number of cases that it was given.
double seconds_of(const Record& record, const Cell& cell, const Tally& total) {
  const auto given = [](const Tally& tally) {
    return static_cast<double>(tally.cases + tally.unsupported);
  };
  const auto found = record.cells.find(cell);
  if (found == record.cells.end() || given(total) == 0) return 0;
  return record.seconds * given(found->second) / given(total);
}

}  // namespace

std::string junit_xml(const Record& record) {
  std::map<Op, Suite> by_op;
  const Tally total = record.total();
  for (const auto& [cell, result] : results_of(record)) {
    by_op[cell.op].add_test(fmt::format("tilecheck.{}", name_of(cell.op)),
                            fmt::format("{} on {}", cell.text(), record.backend),
                            seconds_of(record, cell, total), mark_of(result));
  }
  Suite all;
  for (const auto& [op, suite] : by_op) all.add_suite(name_of(op), suite);

  // Without this, a run that checked little or nothing would look green.
  std::string_view fault = record.is_whole() ? "" : "the run is incomplete";
  if (conclusion_of(record) == Conclusion::nothing_checked) fault = "nothing was checked";
  if (!fault.empty()) {
    Suite run;
    run.add_test("tilecheck.run", "run on " + record.backend, 0, Mark{"error", std::string(fault)});
    all.add_suite("run", run);
  }
  all.seconds = record.seconds;
  return fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {}>\n{}</testsuites>\n",
      all.attributes(fmt::format("tilecheck: {} under {}", record.backend, record.contract)),
      all.body);
}

}  // namespace tilecheck::conformance
