#include "conformance/run.h"

#include <fmt/chrono.h>
#include <fmt/format.h>

#include <boost/crc.hpp>
#include <fstream>

#include "conformance/diagnosis/causes.h"
#include "conformance/output.h"
#include "conformance/report/report.h"
#include "conformance/shard.h"
#include "reference/case_file.h"

namespace tilecheck::conformance {
namespace {

namespace fs = std::filesystem;

constexpr size_t kLongestShownCase = 8192;

std::string cpu_name() {
  std::ifstream info("/proc/cpuinfo");
  for (std::string line; std::getline(info, line);) {
    if (line.starts_with("model name")) return line.substr(line.find(':') + 2);
  }
  return "unknown";
}

std::string digest_of(const std::string& text) {
  boost::crc_32_type crc;
  crc.process_bytes(text.data(), text.size());
  return fmt::format("{:08x}", crc.checksum());
}

Record blank_record(const Options& options, std::string command, const Contract& contract) {
  return {.command = std::move(command),
          .tilecheck_version = TILECHECK_VERSION,
          .generator_version = kGeneratorVersion,
          .contract = contract.name,
          .cpu = cpu_name(),
          .started = fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr))),
          .settings = {{"contract_digest", digest_of(contract_text(contract))}},
          .ops = chosen_ops(options),
          .shard = parse_shard(options.shard)};
}

}  // namespace

Options Run::prepared(Options options) {
  const Shard shard = parse_shard(options.shard);
  // Launchers give every rank the same command line, so each needs a folder of its own.
  if (options.shard == "auto" && !options.report.empty()) {
    const bool nested = options.out == (fs::path(options.report) / "failures").string();
    options.report = fs::path(options.report) / fmt::format("shard-{}", shard.index);
    if (nested) options.out = fs::path(options.report) / "failures";
  }
  for (const std::string& folder : {options.report, options.out}) {
    if (folder.empty()) continue;
    const bool existed = fs::exists(folder);
    prepare_folder(folder);
    std::error_code ignored;
    if (!existed && shard.count == 1)
      fs::remove(folder, ignored);  // It is made again if it is needed.
  }
  if (!options.write_known.empty()) prepare_folder(fs::path(options.write_known).parent_path());
  return options;
}

Run::Run(Options options, std::string command, const BackendFactory& factory)
    : options_(prepared(std::move(options))),
      contract_(load_contract(options_.contract)),
      known_(options_.known.empty()
                 ? std::nullopt
                 : std::optional(read_known_failures(Field::load(options_.known)))),
      record_(blank_record(options_, std::move(command), contract_)),
      testbed_(options_, factory),
      campaign_(testbed_.backends(), contract_, is_interrupted) {
  const Description& backend = testbed_.description();
  record_.backend = backend.name;
  record_.backend_versions = backend.versions;
  record_.instruction_sets = options_.instruction_set.empty()
                                 ? backend.instruction_sets
                                 : std::vector{options_.instruction_set};
}

void Run::check(const TrialSource& source, std::optional<int64_t> count,
                std::optional<double> seconds) {
  const Stopwatch elapsed;
  const Progress progress([&] {
    return fmt::format("{:.0f} s, {} cases, {:.1f} M results, failures in {} cells",
                       elapsed.seconds(), campaign_.cases(),
                       static_cast<double>(campaign_.elements()) / 1e6, campaign_.failing_cells());
  });
  Portion portion{.first = record_.shard.index, .stride = record_.shard.count};
  if (count) portion.count = *count;
  if (seconds) portion.out_of_time = [&] { return elapsed.seconds() >= *seconds; };
  campaign_.run(source, portion);
}

void Run::fuzz(uint64_t seed, std::optional<int64_t> count, std::optional<double> seconds) {
  record_.seed = seed;
  if (count) record_.settings["cases"] = std::to_string(*count);
  if (seconds) record_.settings["time"] = fmt::format("{}", *seconds);
  record_.support = testbed_.support();
  // Whole programs are for contracts with one answer.
  if (const TrialSource source = testbed_.generated(seed, contract_.is_exact()))
    check(source, count, seconds);
}

std::string Run::replay_command(const std::string& target) const {
  std::vector<std::string> words{options_.program, "replay",
                                 target.starts_with('-') ? "./" + target : target};
  if (record_.command == "verify") {  // That backend can only be asked through files.
    return shell_command(
        std::array<std::string, 5>{words[0], "export", words[2], "--out", "again"});
  }
  const auto add_if = [&](bool needed, const char* flag, const std::string& value) {
    if (needed) words.insert(words.end(), {flag, value});
  };
  const Options defaults;
  add_if(options_.backend.name != defaults.backend.name, "--backend", options_.backend.name);
  add_if(options_.contract != defaults.contract, "--contract", options_.contract);
  add_if(!options_.instruction_set.empty(), "--instruction-set", options_.instruction_set);
  add_if(options_.backend.timeout != defaults.backend.timeout, "--timeout",
         fmt::format("{}", options_.backend.timeout));
  return shell_command(words);
}

void Run::save(FailureRecord& failure, Case program) const {
  if (failure.source.empty()) program.note = fmt::format("{}: {}", record_.backend, failure.cause);
  const std::string text = case_text(program);
  if (text.size() <= kLongestShownCase) failure.case_text = text;
  if (!options_.out.empty()) {
    prepare_folder(options_.out);
    failure.file = write_new_file(options_.out, failure.finding.cell.text('-'), text);
  }
  const std::string& original = failure.seed.empty() ? failure.source : failure.seed;
  failure.replay = replay_command(failure.file.empty() ? original : failure.file);
}

const Record& Run::conclude() {
  for (auto& [failure, program] : find_causes(campaign_, testbed_, contract_)) {
    save(failure, std::move(program));
    record_.failures.push_back(std::move(failure));
  }
  for (const auto& [cell, result] : campaign_.results()) record_.cells[cell] += result.tally;
  record_.complete = record_.complete && campaign_.is_complete() && !is_interrupted();
  record_.seconds = stopwatch_.seconds();
  if (known_) apply_known_failures(*known_, record_);
  return record_;
}

int Run::finish() { return publish(conclude(), options_); }

int publish(const Record& record, const Options& options) {
  print(options.json ? record_json(record) : summary_text(record));
  if (!options.write_known.empty()) write_file(options.write_known, known_failures_text(record));
  if (!options.report.empty()) {
    write_report(record, options.report);
    if (!options.json)
      print(fmt::format("Report: {}\n",
                        printable((fs::path(options.report) / "report.html").string())));
  }
  return record.exit_status();
}

}  // namespace tilecheck::conformance
