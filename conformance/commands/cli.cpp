#include <fmt/format.h>
#include <malloc.h>

#include <CLI/CLI.hpp>
#include <charconv>
#include <cstdio>

#include "conformance/commands/commands.h"
#include "conformance/system/output.h"
#include "reference/errors.h"
#include "reference/limits.h"

namespace tilecheck::conformance {
namespace {

constexpr int kBadInput = 2;
constexpr int kNotStarted = 3;

class CommandLine {
 public:
  CommandLine() {
    app_.set_version_flag("--version", "tilecheck " TILECHECK_VERSION);
    app_.require_subcommand(0, 1);
    app_.footer(
        "Examples:\n"
        "  tilecheck report                              test the engine; write an HTML report\n"
        "  tilecheck fuzz --backend my_kernel.py         test your own kernel\n"
        "  tilecheck replay tilecheck-failures --backend my_kernel.py\n"
        "  tilecheck fuzz --help                         the flags of one command\n\n"
        "Exit status: 0 conforms, 1 does not, 2 bad usage or input, 3 the backend did not start\n"
        "or the check was not completed.");
    add_checking_commands();
    add_offline_commands();
    add_tools();
    add_report_tools();
  }

  int run(int argc, char** argv) {
    options_.program = argv[0];
    try {
      if (argc > 1 && argv[1][0] != '-') reference::find_name("command", argv[1], names_);
      app_.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
      return app_.exit(error) == 0 ? 0 : kBadInput;
    }
    if (chosen_ != nullptr) return chosen_(options_);
    std::fputs(app_.help().c_str(), stderr);
    return kBadInput;
  }

 private:
  using Command = int (*)(const Options&);

  void add_checking_commands() {
    CLI::App& fuzz =
        command("fuzz", commands::fuzz, "Run the properties; shrink, explain and save each failure",
                "tilecheck fuzz --backend numpy --ops cast,scaled_add --time 10");
    checking_flags(fuzz, "Folder for failing cases [tilecheck-failures]");
    generating_flags(fuzz, "Stop after this long [30, unless --cases is given]");
    large_flag(fuzz);
    shard_flag(fuzz);

    CLI::App& report = command(
        "report", commands::report, "Run the corpus and the properties; write HTML, JSON and JUnit",
        "tilecheck report --backend torch --contract f32-arithmetic --out torch-report");
    checking_flags(report, "Folder for the report [tilecheck-report]", false);
    generating_flags(report, "Stop after this long [40, unless --cases or --shard is given]");
    large_flag(report);
    shard_flag(report);

    CLI::App& replay = command("replay", commands::replay, "Run failing seeds or saved cases again",
                               "tilecheck replay tilecheck-failures --backend my_kernel.py");
    replay
        .add_option("SEED|FILE|DIR", options_.inputs,
                    "A failure's seed, a case file, or a folder of them")
        ->required();
    checking_flags(replay, "Folder in which to save failing cases");
    limits_flag(replay);

    CLI::App& sweep =
        command("sweep", commands::sweep,
                "Check a cast on every input, or an op on every pair of 16-bit operands",
                "tilecheck sweep --from f32 --to e4m3fn --overflow saturate\n"
                "  tilecheck sweep --op scaled_add --type f16 --b 0.7");
    sweep_flags(sweep);
    checking_flags(sweep, "Folder for failing cases [tilecheck-failures]");
    shard_flag(sweep);

    CLI::App& probe =
        command("probe", commands::probe, "Write the tightest contract that a backend meets",
                "tilecheck probe --backend jax --out jax.json");
    probe.add_option("--out", options_.out, "The contract file to write")->required();
    backend_flags(probe);
    jobs_flag(probe);
    generating_flags(probe, "The length of each fuzzing pass [15, unless --cases is given]");
  }

  void add_offline_commands() {
    CLI::App& out = command("export", commands::export_inputs,
                            "Write inputs as .npy files, for a device that only takes files",
                            "tilecheck export --ops cast --types f32,f16 --out inputs");
    CLI::Option* files =
        out.add_option("FILE|DIR", options_.inputs, "Case files [generated cases]");
    out.add_option("--out", options_.out, "A new or empty folder")->required();
    files->excludes(
        out.add_option("--seed", options_.seed, "Fixes the cases [1]")->transform(decimal()),
        out.add_option("--cases", options_.cases, "How many [500]")
            ->transform(decimal())
            ->check(CLI::Range(1, 999'999)),
        out.add_option("--ops", options_.ops, "Only these ops, with commas between")
            ->delimiter(','),
        out.add_option("--types", options_.types, "Only these types")->delimiter(','),
        limits_flag(out),
        out.add_flag("--large", options_.large,
                     "Include cases of up to 2^24 elements and a few more"),
        out.add_option("--features", options_.features,
                       "Optional features to use, such as a,subtract,overflow_saturate [none]")
            ->delimiter(','));

    CLI::App& verify =
        command("verify", commands::verify, "Judge the results of an export, or TestFloat lines",
                "tilecheck verify inputs --report report\n"
                "  tilecheck verify --testfloat f16_mulAdd results.txt");
    verify.add_option("DIR|FILE", options_.inputs, "An export, or a TestFloat file (- for stdin)")
        ->required()
        ->expected(1);
    verify.add_option("--testfloat", options_.testfloat, "The file's function, such as f32_to_f16");
    contract_flag(verify);
    verdict_flags(verify, "Folder for failing cases [tilecheck-failures]");
  }

  void add_tools() {
    CLI::App& eval = command("eval", commands::eval, "Run one case and print its tensors",
                             "tilecheck eval case.json --explain --index 3");
    eval.add_option("FILE", options_.inputs, "A case file")->required()->expected(1);
    eval.add_flag("--explain", options_.explain,
                  "Show each rounding step of one element of the last op");
    eval.add_option("--index", options_.index, "That element, row-major [0]")->needs("--explain");
    backend_flags(eval, "reference");

    CLI::App& mutants =
        command("mutants", commands::mutants, "Measure how soon fuzz catches each planted fault",
                "tilecheck mutants --seeds 10");
    mutants.add_option("FAULT", options_.inputs,
                       "Only these; `--backend mutant:FAULT` gives one to any command");
    mutants.add_option("--seeds", options_.seeds, "How many seeds to try [3]")
        ->check(CLI::Range(1, 1000));
    mutants.add_option("--seed", options_.seed, "The first of them [1]")->transform(decimal());
    mutants.add_option("--time", options_.time, "The limit for each [30]")
        ->type_name("SECONDS")
        ->check(CLI::Range(0.0, 1e9));
    mutants.add_option("--ops", options_.ops, "Only these ops, with commas between")
        ->delimiter(',');
    mutants.add_option("--backend", options_.backend.name,
                       "The healthy backend to plant them in [engine]");
    jobs_flag(mutants);
  }

  void add_report_tools() {
    command("diff", commands::diff, "List what changed between two reports",
            "tilecheck diff last-release/report.json tilecheck-report")
        .add_option("REPORT", options_.inputs, "The old and the new report folder or report.json")
        ->required()
        ->expected(2);

    CLI::App& merge = command("merge", commands::merge, "Join the reports of a run's shards",
                              "tilecheck merge shard-0 shard-1 --out tilecheck-report");
    merge.add_option("PART", options_.inputs, "Each shard's report folder or report.json")
        ->required();
    merge.add_option("--out", options_.report, "Folder for the report")->required();
    known_flags(merge);

    CLI::App& compare = command("compare", commands::compare, "Show reports side by side",
                                "tilecheck compare numpy-report torch-report --out both.html");
    compare.add_option("REPORT", options_.inputs, "A report folder or report.json")->required();
    compare.add_option("--out", options_.out, "The HTML file to write")->required();
  }

  CLI::App& command(const char* name, Command function, const char* summary, const char* example) {
    names_.emplace_back(name);
    CLI::App& sub = *app_.add_subcommand(name, summary);
    sub.footer(fmt::format("Example:\n  {}", example));
    sub.add_flag("--json", options_.json, "Print one JSON document, and nothing else, on stdout");
    sub.callback([this, function] { chosen_ = function; });
    return sub;
  }

  void backend_flags(CLI::App& sub, const char* fallback = "engine") {
    sub.preparse_callback(
        [this, fallback](size_t /*arguments*/) { options_.backend.name = fallback; });
    sub.add_option("--backend", options_.backend.name,
                   fmt::format("engine, reference, numpy, torch, jax, onnxruntime, a .py or .so "
                               "file, or cmd:COMMAND [{}]",
                               fallback));
    contract_flag(sub);
    sub.add_option("--timeout", options_.backend.timeout,
                   "Seconds for one call; one that may be compiling gets 12 times as long [5]")
        ->check(CLI::Range(0.001, 1e6));
    sub.add_option("--instruction-set", options_.instruction_set,
                   "Use only this one of the backend's");
  }

  void contract_flag(CLI::App& sub) {
    sub.add_option("--contract", options_.contract,
                   "exact, f32-arithmetic, onnx, ipu, or a file [exact]");
  }

  void jobs_flag(CLI::App& sub) {
    sub.add_option("--jobs", options_.jobs, "Cases to run at once [one per processor]")
        ->check(CLI::Range(1, static_cast<int>(reference::limits::kThreads)));
  }

  void verdict_flags(CLI::App& sub, const char* out_help, bool with_report = true) {
    sub.add_option("--out", options_.out, out_help);
    if (with_report)
      sub.add_option("--report", options_.report,
                     "Also write the HTML, JSON and JUnit report in this folder");
    known_flags(sub);
  }

  void known_flags(CLI::App& sub) {
    sub.add_option("--known", options_.known, "A file of failures that do not fail the run");
    sub.add_option("--write-known", options_.write_known,
                   "Write this run's failures as such a file");
  }

  void checking_flags(CLI::App& sub, const char* out_help, bool with_report = true) {
    backend_flags(sub);
    jobs_flag(sub);
    verdict_flags(sub, out_help, with_report);
  }

  /// CLI11 alone would wrap a negative number round, and read 010 as octal.
  static CLI::Validator decimal() {
    const auto check = [](std::string& text) -> std::string {
      uint64_t value = 0;
      const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
      if (error != std::errc() || end != text.data() + text.size())
        return "required a whole number from 0 to 2^64 - 1, found " + text;
      text = std::to_string(value);
      return "";
    };
    return {check, ""};
  }

  void generating_flags(CLI::App& sub, const char* time_help) {
    sub.add_option("--seed", options_.seed, "Fixes the cases [random for fuzz, else 1]")
        ->transform(decimal());
    sub.add_option("--cases", options_.cases, "Stop after this many cases, over all shards")
        ->transform(decimal())
        ->check(CLI::Range(int64_t{0}, int64_t{1} << 47));
    sub.add_option("--time", options_.time, time_help)
        ->type_name("SECONDS")
        ->check(CLI::Range(0.0, 1e9));
    sub.add_option("--ops", options_.ops, "Only these ops, with commas between")->delimiter(',');
    sub.add_option("--types", options_.types, "Only combinations of these types")->delimiter(',');
    limits_flag(sub);
  }

  CLI::Option* limits_flag(CLI::App& sub) {
    return sub
        .add_option("--limits", options_.limits,
                    "Only cases such as 'rank=2 n=128x alignment=16 finite'")
        ->allow_extra_args(false);
  }

  void large_flag(CLI::App& sub) {
    sub.add_flag("--large", options_.large,
                 "Add cases past 2^31 and 2^32 elements, as far as memory allows");
  }

  void shard_flag(CLI::App& sub) {
    sub.add_option("--shard", options_.shard,
                   "I/N, with I from 0; auto, to ask MPI or Slurm; or auto/TASKS in a Slurm array");
  }

  void sweep_flags(CLI::App& sub) {
    SweepOptions& sweep = options_.sweep;
    const CLI::Range scales(reference::kMinScale, reference::kMaxScale);
    sub.add_option("--from", sweep.from, "The cast's source type");
    sub.add_option("--to", sweep.to, "The cast's output type");
    sub.add_option("--from-scale", sweep.from_scale, "The scale of an 8-bit source [0]")
        ->check(scales);
    sub.add_option("--to-scale", sweep.to_scale, "The scale of an 8-bit output [0]")->check(scales);
    sub.add_option("--overflow", sweep.overflow, "ieee, nan, saturate or saturate_all [ieee]");
    sub.add_option("--op", sweep.op,
                   "The conversion, or an arithmetic op of two tensors [" + sweep.op + "]");
    sub.add_option("--type", sweep.type, "The operands' type, for an op other than cast");
    sub.add_option("--a", sweep.a, "scaled_add's a");
    sub.add_option("--b", sweep.b, "scaled_add's b");
    sub.add_option("--form", sweep.form, "scaled_add's form [add]");
    sub.add_option("--tolerance", sweep.tolerance, "scaled_add's tolerance [0]");
  }

  CLI::App app_{
      "tilecheck holds low-precision kernels to an exact reference, and names the cause of what "
      "differs.",
      "tilecheck"};
  Options options_;
  std::vector<std::string_view> names_;
  Command chosen_ = nullptr;
};

int fail(int status, std::string_view message) {
  std::fputs(fmt::format("tilecheck: {}\n", printable(message)).c_str(), stderr);
  return status;
}

}  // namespace
}  // namespace tilecheck::conformance

int main(int argc, char** argv) try {
  using namespace tilecheck::conformance;
  // Cases come and go a thousand times a second; fresh pages for each would cost more than checking
  // them.
  mallopt(M_MMAP_THRESHOLD, 16 << 20);
  mallopt(M_TRIM_THRESHOLD, 64 << 20);
  const int status = CommandLine().run(argc, argv);
  return std::fflush(stdout) == 0 && std::ferror(stdout) == 0
             ? status
             : fail(kBadInput, "cannot write to standard output");
} catch (const tilecheck::properties::StartError& error) {
  return tilecheck::conformance::fail(tilecheck::conformance::kNotStarted, error.what());
} catch (const std::bad_alloc&) {
  return tilecheck::conformance::fail(tilecheck::conformance::kBadInput,
                                      "the input needs more memory than is available");
} catch (const std::exception& error) {
  return tilecheck::conformance::fail(tilecheck::conformance::kBadInput, error.what());
}
