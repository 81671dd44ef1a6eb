#include "conformance/report/report.h"

#include <gmock/gmock.h>
#include <unistd.h>

#include <cmath>
#include <cstdlib>
#include <nlohmann/json.hpp>

#include "conformance/report/diff.h"
#include "conformance/report/known.h"
#include "conformance/report/merge.h"
#include "conformance/report/overview.h"
#include "conformance/system/output.h"
#include "reference/files/files.h"
#include "reference/files/json.h"

namespace tilecheck::conformance {

using namespace reference;
using namespace properties;

namespace {

KnownFailures known_in(const std::filesystem::path& path) {
  return read_known_failures(Field::load(path));
}

namespace fs = std::filesystem;
using Strings = std::vector<std::string>;
using enum Type;

constexpr std::string_view kData = TILECHECK_SOURCE_DIR "/conformance/tests/data";

/// A report as release 0.1.0 wrote it. It must never be edited to suit a later reader.
fs::path sample_path() { return fs::path(kData) / "report-format-1.json"; }

Cell cast(Type from, Type to) { return {parse_op("cast"), {from, to}}; }

void expect_parts(const std::string& text, const Strings& parts) {
  for (const std::string& part : parts) EXPECT_THAT(text, testing::HasSubstr(part));
}

std::string error_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const InputError& error) {
    return error.what();
  }
  return "no error";
}

std::string replaced(std::string text, std::string_view from, std::string_view to) {
  return text.replace(text.find(from), from.size(), to);
}

Strings cells_in(const std::vector<Change>& changes) {
  Strings cells;
  for (const Change& change : changes) cells.push_back(change.cell.text());
  return cells;
}

Strings strings_in(const Field& list) {
  Strings strings;
  for (const Field& item : list.items()) strings.push_back(item.string());
  return strings;
}

class Report : public testing::Test {
 protected:
  Report() { prepare_folder(folder_); }
  ~Report() override { fs::remove_all(folder_); }

  fs::path saved(std::string_view text) {
    write_file(folder_ / "input.json", text);
    return folder_ / "input.json";
  }

  /// Runs a command in the folder, and expects its exit status.
  std::string output_of(const Strings& words, int status) {
    const std::string line = shell_command(Strings{"cd", folder_}) + " && " + shell_command(words);
    const int result = std::system((line + " > stdout 2> stderr").c_str());
    EXPECT_TRUE(WIFEXITED(result) && WEXITSTATUS(result) == status)
        << line << " gave " << result << "\n"
        << read_file(folder_ / "stderr");
    return read_file(folder_ / "stdout");
  }

  void pass(const Cell& cell) {
    std::erase_if(record_.failures, [&](const auto& f) { return f.finding.cell == cell; });
    record_.cells[cell] = {.cases = 1};
  }

  std::vector<Part> shards(int64_t count) {
    std::vector<Part> parts;
    for (int64_t index = 0; index < count; ++index) {
      parts.push_back({"part" + std::to_string(index), record_});
      parts.back().record.shard = {index, count};
    }
    return parts;
  }

  const fs::path folder_ =
      fs::temp_directory_path() / ("tilecheck-report-" + std::to_string(getpid()));
  Record record_ = load_record(sample_path());
};

TEST_F(Report, ReadsFormatOneWhole) {
  EXPECT_EQ(record_.seed, UINT64_MAX);
  const FailureRecord& failure = record_.failures.at(0);
  EXPECT_EQ(failure.finding.mismatch.value_or(Mismatch{}).expected.bits, "0x3c01");
  EXPECT_TRUE(std::isnan(failure.errors.at(2).ulps));
  EXPECT_EQ(failure.errors.at(3).ulps, -INFINITY);
  const Coverage coverage{{{"plain", Layout::contiguous}, 1 << 2 | 1 << 7},
                          {{"plain", Layout::strided}, 1 << 4},
                          {{"plain", Layout::empty}, 0}};
  EXPECT_TRUE(record_.cells.at(cast(f32, f16)).coverage == coverage);
  EXPECT_TRUE(
      record_.support.at({parse_op("scaled_add"), {f16, f16}}).features.contains("subtract"));
  // Written again, it may gain keys, but loses and changes none.
  for (const Json& change :
       Json::diff(Json::parse(read_file(sample_path())), Json::parse(record_json(record_))))
    EXPECT_EQ(change["op"], "add") << change;
}

TEST_F(Report, ReadsCoverageByTheReportsOwnNames) {
  std::string text =
      replaced(read_file(sample_path()), R"("contiguous","padded")", R"("padded","contiguous")");
  text = replaced(text, R"("zero","subnormal","normal")", R"("normal","subnormal","zero")");
  const Coverage coverage{{{"plain", Layout::padded}, 1}};
  EXPECT_TRUE(load_record(saved(text)).cells.at(cast(f64, f16)).coverage == coverage);
}

TEST_F(Report, RefusesADamagedReportByPlace) {
  for (const auto& [from, to, message] : std::vector<std::array<std::string, 3>>{
           {R"("format": 1)", R"("format": 2)", "a later tilecheck wrote this"},
           {R"("verdict")", R"("tensors")", "required a report"},
           {R"("cases": 30)", R"("cases": -30)", "cells[0].cases: required a whole number"},
           {R"("f64","bf16"], "cause")", R"("f64","f16"], "cause")", "f64 f16 is listed twice"},
           {R"("index": 0)", R"("index": 1)", "shard.index"},
           {"[4,null,", "[4,", "cells[0].coverage.plain"}}) {
    const fs::path path = saved(replaced(read_file(sample_path()), from, to));
    expect_parts(error_of([&] { load_record(path); }), {"input.json", message});
  }
}

TEST_F(Report, ConcludesNoMoreThanWasShown) {
  const auto verdict = [&] {
    return Field::parse(record_json(record_), "").at("verdict").string();
  };
  pass(cast(f64, f16));
  pass(cast(f64, bf16));
  EXPECT_EQ(verdict(), "known_failures");
  pass({parse_op("scaled_add"), {f16, f16}});
  EXPECT_EQ(verdict(), "conforms");
  record_.complete = false;
  EXPECT_EQ(verdict(), "incomplete");
  expect_parts(junit_xml(record_), {R"(errors="1")", "the run is incomplete"});
  record_.cells = {{cast(f32, f16), {.unsupported = 9}}};
  EXPECT_EQ(verdict(), "nothing_checked");
  expect_parts(junit_xml(record_), {R"(errors="1")", "nothing was checked"});
}

TEST_F(Report, SummaryShowsOneCaseForEachCause) {
  const std::string text = summary_text(record_);
  expect_parts(
      text, {"FAIL kernels.py: rounds to f32 first", "cast f64 {f16,bf16}", "cast f64 f16 on AVX2",
             "0x3ff0020000000001", "0x3c01", "0x3c00", "tilecheck replay out/cast-f64-f16.json",
             "KNOWN kernels.py: crashes", "cast f32 f16: truncates",
             "1,070 cases and 1,234,567 elements", "1 pass, 2 fail, 1 known", "1 not tested"});
  EXPECT_EQ(text.find("replay 1-0-9"), std::string::npos);
  EXPECT_TRUE(
      text.ends_with("does not conform to exact: 2 failing combinations (1 cause) and 1 known.\n"));

  record_.failures[0].cause = "clears\x1b[2J the screen";
  expect_parts(summary_text(record_), {"clears\\x1b[2J the screen"});
}

TEST_F(Report, ARightRefusalIsNotShownAsSupportForItsTypes) {
  record_.cells[{parse_op("scaled_add"), {f64, f32}}] = {.cases = 1};
  EXPECT_EQ(report_html({&record_, 1}).find("scaled_add f64 f32"), std::string::npos);
}

TEST_F(Report, PatternsStandForExactlyTheirCells) {
  EXPECT_EQ(cell_patterns({cast(f64, f16),
                           cast(f64, bf16),
                           cast(f32, f16),
                           cast(i64, f16),
                           cast(i64, bf16),
                           {parse_op("clamp"), {f32}},
                           {parse_op("clamp"), {f16}},
                           {parse_op("repeat")}}),
            (Strings{"cast {f64,i64} {f16,bf16}", "cast f32 f16", "clamp {f32,f16}", "repeat"}));
}

TEST_F(Report, ItsOwnKnownFailuresTurnARunGreen) {
  record_.failures[0].cause = "raises \"\xff\"";
  apply_known_failures(known_in(saved(known_failures_text(record_))), record_);
  EXPECT_EQ(record_.exit_status(), 0);
  EXPECT_EQ(record_.fixed, Strings{});
}

TEST_F(Report, AKnownFailureIsFixedOnlyIfItsCellRanAndPassed) {
  apply_known_failures(known_in(saved(R"({"known": [
      {"op": "cast", "types": ["float64", "half"], "cause": "rounds to f32 first", "note": "sic"},
      {"op": "cast", "types": ["f64", "bf16"], "cause": "hidden by another cause"},
      {"op": "cast", "types": ["f32", "f16"], "cause": "passed"},
      {"op": "cast", "types": ["f32", "bf16"], "cause": "declined"},
      {"op": "cast", "types": ["f16", "f32"], "cause": "not reached"}]})")),
                       record_);
  EXPECT_TRUE(record_.failures[0].known);
  EXPECT_FALSE(record_.failures[1].known);
  EXPECT_FALSE(record_.failures[2].known);
  EXPECT_EQ(record_.fixed, Strings{"cast f32 f16: passed"});
}

TEST_F(Report, RefusesMisspeltKnownFailures) {
  for (const auto& [entry, parts] : std::vector<std::pair<std::string, Strings>>{
           {R"("op": "cast", "types": ["f32", "f16"], "caues": "")", {"known[0]", "\"cause\""}},
           {R"("op": "cats", "types": ["f32", "f16"], "cause": "")", {"known[0].op", "\"cast\""}},
           {R"("op": "cast", "types": ["f32", "bff16"], "cause": "")", {"types[1]", "\"bf16\""}},
           {R"("op": "cast", "types": ["f32"], "cause": "")", {"types", "x, out"}}}) {
    const fs::path path = saved(R"({"known": [{)" + entry + "}]}");
    expect_parts(error_of([&] { known_in(path); }), parts);
  }
}

TEST_F(Report, DiffSortsEachCell) {
  const Record before = record_;
  EXPECT_EQ(difference_of(before, record_).exit_status(), 0);
  EXPECT_EQ(difference_of(before, record_).unchanged, 3);
  EXPECT_EQ(difference_of(before, Record{}).exit_status(), 3);

  pass(cast(f64, bf16));
  record_.failures.pop_back();
  record_.cells.erase({parse_op("scaled_add"), {f16, f16}});
  EXPECT_EQ(difference_of(before, record_).exit_status(), 0);
  record_.failures[0].cause = "truncates";
  EXPECT_EQ(difference_of(before, record_).exit_status(), 1);
  record_.failures.push_back({.finding = {.cell = cast(f32, f16)}, .cause = "loses NaN"});

  const Difference difference = difference_of(before, record_);
  EXPECT_EQ(cells_in(difference.added), Strings{"cast f32 f16"});
  EXPECT_EQ(cells_in(difference.changed), Strings{"cast f64 f16"});
  EXPECT_EQ(cells_in(difference.fixed), Strings{"cast f64 bf16"});
  EXPECT_EQ(cells_in(difference.no_longer_tested), Strings{"scaled_add f16 f16"});
  expect_parts(difference_text(difference),
               {"NEW: loses NaN", "CHANGED: truncates", "FIXED: rounds to f32 first",
                "NO LONGER TESTED: crashes"});
  const Field changed = Field::parse(difference_json(difference), "").at("changed").items().at(0);
  EXPECT_EQ(changed.at("old_cause").string(), "rounds to f32 first");
}

TEST_F(Report, MergeAddsTalliesAndKeepsTheFailureThatOutranks) {
  std::vector<Part> parts = shards(3);
  parts[1].record.failures[0].order = 2;
  parts[2].record.failures[1].finding.law = Law::touches_only_output;
  parts[2].record.failures[1].order = 99;
  const Record whole = merge_parts(parts);
  EXPECT_EQ(whole.total().cases, 3 * 1070);
  EXPECT_EQ(whole.failures.size(), 3U);
  EXPECT_EQ(whole.failures[0].order, 2);
  EXPECT_EQ(whole.failures[1].order, 99);
  EXPECT_TRUE(whole.complete && whole.shard == Shard{});
  EXPECT_EQ(whole.fixed, record_.fixed);
  EXPECT_EQ(record_json(merge_parts({parts[2], parts[0], parts[1]})), record_json(whole));

  parts[1].record.complete = false;
  parts[1].record.failures.push_back({.finding = {.cell = cast(f32, f16)}});
  EXPECT_FALSE(merge_parts(parts).complete);
  EXPECT_EQ(merge_parts(parts).fixed, Strings{});
}

TEST_F(Report, MergeRefusesMissingRepeatedAndMismatchedShards) {
  const std::vector<Part> parts = shards(3);
  expect_parts(error_of([&] { merge_parts({parts[0], parts[2]}); }), {"missing 1/3"});
  expect_parts(error_of([&] { merge_parts({parts[0], parts[1], parts[1]}); }), {"each shard once"});
  for (const auto& [name, change] : std::vector<std::pair<std::string, void (*)(Record&)>>{
           {"seed", [](Record& r) { r.seed = 1; }},
           {"contract", [](Record& r) { r.contract = "onnx"; }},
           {"setting time", [](Record& r) { r.settings["time"] = "9"; }},
           {"version of numpy", [](Record& r) { r.backend_versions.clear(); }},
           {"support for cast f16 f32", [](Record& r) { r.support.erase(cast(f16, f32)); }},
           {"number of shards", [](Record& r) { r.shard.count = 4; }}}) {
    std::vector<Part> changed = parts;
    change(changed[2].record);
    expect_parts(error_of([&] { merge_parts(changed); }), {"part2", "the same " + name, "part0"});
  }
}

TEST_F(Report, MergedShardsEqualTheWholeRun) {
  // The reference is exact, so it fails a contract that requires the IPU's departures.
  const auto run = [&](const std::string& shard, const std::string& folder) {
    output_of({TILECHECK_PROGRAM, "report", "--backend", "reference", "--contract", "ipu", "--ops",
               "add,fill", "--cases", "200", "--shard", shard, "--out", folder},
              1);
  };
  run("0/1", "all");
  fs::rename(folder_ / "all", folder_ / "whole");
  run("0/2", "first part");
  run("1/2", "second");
  output_of({TILECHECK_PROGRAM, "merge", "second", "--out", "all"}, 2);
  EXPECT_FALSE(fs::exists(folder_ / "all"));
  output_of({TILECHECK_PROGRAM, "merge", "second", "first part/report.json", "--out", "all",
             "--write-known", "known.json"},
            1);
  Record merged = load_record(folder_ / "all");
  Record whole = load_record(folder_ / "whole");
  // These come from all the failing cases that a shard saw, not from the kept one alone.
  for (Record* record : {&merged, &whole}) {
    for (FailureRecord& failure : record->failures) {
      failure.errors.clear();
      failure.evidence.clear();
    }
  }
  merged.started = whole.started;
  merged.seconds = whole.seconds;
  EXPECT_EQ(record_json(merged), record_json(whole));
  output_of({"sh", "-c", merged.failures.at(0).replay}, 1);

  output_of({TILECHECK_PROGRAM, "merge", "whole", "--out", "green", "--known", "known.json"}, 0);
  output_of({TILECHECK_PROGRAM, "diff", "whole", "green"}, 0);
  const std::string json =
      output_of({TILECHECK_PROGRAM, "diff", sample_path(), "all", "--json"}, 1);
  EXPECT_EQ(Field::parse(json, "").at("new").items().size(), whole.failures.size());
  output_of({TILECHECK_PROGRAM, "compare", "all", sample_path(), "--out", "new/both.html"}, 0);
  expect_parts(read_file(folder_ / "new/both.html"), {"reference, kernels.py side by side"});
}

class ReportInChromium : public Report {
 protected:
  void SetUp() override {
    if (std::system("command -v chromium > /dev/null") != 0) {
      GTEST_SKIP() << "chromium is not on PATH, so the page was not opened";
    }
  }

  /// What data/page_probe.html finds in the files of the folder.
  Field probe() {
    fs::copy_file(fs::path(kData) / "page_probe.html", folder_ / "probe.html");
    Strings words{"chromium",
                  "--headless",
                  "--disable-gpu",
                  "--disable-quic",
                  "--no-first-run",
                  "--disable-background-networking",
                  "--disable-component-update",
                  "--disable-sync",
                  "--allow-file-access-from-files",
                  "--user-data-dir=" + (folder_ / "user").string(),
                  "--dump-dom",
                  (folder_ / "probe.html").string()};
    if (geteuid() == 0) words.emplace_back("--no-sandbox");
    const std::string dom = output_of(words, 0);
    const size_t start = dom.find("<output>") + std::string_view("<output>").size();
    Field facts = Field::parse(dom.substr(start, dom.find("</output>") - start), "probe");
    for (const char* fault :
         {"broken_links", "repeated_ids", "foreign", "fetched", "phone_overflow"}) {
      EXPECT_EQ(facts.at(fault).integer(), 0) << fault;
    }
    return facts;
  }
};

TEST_F(ReportInChromium, ShowsTheRunWithScriptsOff) {
  write_report(record_, folder_);
  const Field page = probe();
  EXPECT_EQ(strings_in(page.at("headings")).at(0), "kernels.py does not conform to exact");
  for (const auto& [cell, square] : std::map<std::string, std::string>{
           {"cast f32 f16", "pass"},
           {"cast f64 bf16", "fail: rounds to f32 first"},
           {"scaled_add f16 f16", "known: crashes with SIGSEGV known"},
           {"cast f32 bf16", "unsupported"},
           {"cast i8 u8", "unsupported"},
           {"cast f16 f32", "untested"}}) {
    EXPECT_EQ(strings_in(page.at("squares").at(cell)), Strings{square}) << cell;
  }
  EXPECT_EQ(
      strings_in(page.at("elements")),
      (Strings{"x", "0x3ff0020000000001", "1.0004882812500002", "exact", "", "1.0004882812500002",
               "expected", "0x3c01", "1.0009765625", "actual", "0x3c00", "1"}));
  EXPECT_EQ(strings_in(page.at("reach").at("cast")),
            (Strings{"Cases 1,060", "Forms 1", "Reached 4", "contiguous 66", "strided 33",
                     "empty 33", "normal 66", "nan 33", "tie 33"}));
  expect_parts(page.at("text").string(),
               {"numpy 2.5.0", "Example CPU", "18446744073709551615", "cast f32 f16: truncates",
                "overflow_saturate_all, tensor_scalar, tolerance", "1 combination not tested",
                "5 of 1,075 cases"});
  expect_parts(page.at("unchecked").string(),
               {"Not checked", "declined", "5 of 1,075 cases", "not reached"});
  EXPECT_THAT(strings_in(page.at("gaps")),
              testing::Contains(testing::ContainsRegex("^Cases declined .* 5 of 1,075 cases")));

  // By position: the first is half a ULP low, the middle one ULP high, and the last not finite.
  const Strings dots = strings_in(page.at("dots"));
  ASSERT_EQ(dots.size(), 2U);
  std::array<int, 3> x{};
  std::array<int, 3> y{};
  ASSERT_EQ(std::sscanf(dots[1].c_str(), "M%d %dh0M%d %dh0M%d %dh0", &x[0], &y[0], &x[1], &y[1],
                        &x[2], &y[2]),
            6);
  EXPECT_TRUE(x[1] - x[0] == x[2] - x[1] && y[0] > y[1] && y[1] > y[2]) << dots[1];

  const auto light = page.at("light").integers();
  const auto dark = page.at("dark").integers();
  EXPECT_TRUE(light[0] > 200 && light[1] < 60 && dark[0] < 60 && dark[1] > 200);

  const Field junit = page.at("junit");
  EXPECT_EQ(junit.at("failures").integers(), (std::vector<int64_t>{2, 2}));
  const auto tests = junit.at("tests").integers();
  EXPECT_EQ(tests[0], tests[1]);
  EXPECT_EQ(junit.at("skipped").integers(), (std::vector<int64_t>{tests[0] - 3, tests[0] - 3}));
}

TEST_F(ReportInChromium, KeepsTextAsTextSideBySide) {
  const std::string markup = "\"'></pre><img src=x onerror=x()>&amp;]]>{}";
  const std::string given = markup + "\x01\xff\xef\xbf\xbf\xc3\xa9";
  const std::string shown = markup + "\\x01\xef\xbf\xbd\xef\xbf\xbd\xc3\xa9";
  Record other = record_;
  FailureRecord& failure = other.failures[0];
  Mismatch& element = failure.finding.mismatch.emplace(Mismatch{.inputs = {Shown{}}});
  for (std::string* text : {&other.backend,
                            &other.contract,
                            &other.cpu,
                            &other.started,
                            &other.tilecheck_version,
                            &other.fixed[0],
                            &other.settings[given],
                            &other.backend_versions[given],
                            &other.instruction_sets[0],
                            &failure.cause,
                            &failure.evidence,
                            &failure.file,
                            &failure.replay,
                            &failure.case_text,
                            &failure.finding.instruction_set,
                            &other.failures[1].finding.message,
                            &element.tensor,
                            &element.exact,
                            &element.inputs[0].name,
                            &element.actual.bits,
                            &element.actual.value}) {
    *text = given;
  }
  other.cells[cast(f32, f16)].coverage[{given, Layout::padded}] = 1;
  other.cells[cast(f32, f16)].skipped[given] = 1;
  other.complete = false;
  write_report(other, folder_);
  pass(cast(f64, f16));
  write_file(folder_ / "report.html", report_html(std::vector{record_, other}));

  const Field page = probe();
  EXPECT_EQ(strings_in(page.at("headings")).at(2), shown + " does not conform to " + shown);
  EXPECT_EQ(strings_in(page.at("squares").at("cast f64 f16")), (Strings{"pass", "fail: " + shown}));
  expect_parts(page.at("text").string(), {"Incomplete"});
  EXPECT_EQ(strings_in(page.at("junit").at("messages")), (Strings{shown, "rounds to f32 first"}));
}

}  // namespace
}  // namespace tilecheck::conformance
