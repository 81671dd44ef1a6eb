#include "conformance/runs/run.h"

#include <fmt/chrono.h>
#include <fmt/format.h>

#include <boost/crc.hpp>
#include <fstream>

#include "conformance/report/report.h"
#include "conformance/runs/shard.h"
#include "conformance/system/output.h"

namespace tilecheck::conformance {

using namespace reference;
using namespace properties;

namespace {

namespace fs = std::filesystem;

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

Record blank_record(const Settings& settings, std::string command, const Contract& contract) {
  Record record{.command = std::move(command),
                .tilecheck_version = TILECHECK_VERSION,
                .generator_version = kGeneratorVersion,
                .contract = contract.name,
                .cpu = cpu_name(),
                .started = fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr))),
                .settings = {{"contract_digest", digest_of(contract_text(contract))}},
                .ops = chosen_ops(settings),
                .shard = parse_shard(settings.shard)};
  if (const Limits limits = given_limits(settings); limits != Limits{})
    record.settings["limits"] = limits.text();
  if (settings.large) record.settings["large"] = "true";
  return record;
}

/// By now the input has been found good, and whatever happens next must leave no earlier verdict.
Settings without_old_report(Settings settings) {
  if (!settings.report.empty()) remove_report(settings.report);
  return settings;
}

/// Failed questions come after all cases, so that a failure with a seed is kept where there is one.
/// They are not counted, since every shard asks them.
void record_failed_questions(Testbed& testbed, Campaign& campaign) {
  constexpr int64_t kOrderOfQuestions = int64_t{1} << 52;
  std::map<Cell, int64_t> recorded;
  for (const FailedQuestion& failed : testbed.take_failed_questions()) {
    const Cell& cell = failed.verdict.finding().cell;
    const Tally tally = campaign.results()[cell].tally;
    campaign.record(failed.trial, failed.verdict, kOrderOfQuestions + recorded[cell]++,
                    *testbed.backends().front(), [trial = failed.trial] { return trial; });
    campaign.results()[cell].tally = tally;
  }
}

}  // namespace

Settings Run::prepared(Settings settings) {
  const Shard shard = parse_shard(settings.shard);
  // Launchers give every rank the same command line, so each needs a folder of its own.
  if (settings.shard.starts_with("auto") && !settings.report.empty()) {
    const bool nested = settings.out == (fs::path(settings.report) / "failures").string();
    settings.report = fs::path(settings.report) / fmt::format("shard-{}", shard.index);
    if (nested) settings.out = fs::path(settings.report) / "failures";
  }
  for (const std::string& folder : {settings.report, settings.out}) {
    if (folder.empty()) continue;
    const bool existed = fs::exists(folder);
    prepare_folder(folder);
    std::error_code ignored;
    if (!existed && shard.count == 1)
      fs::remove(folder, ignored);  // It is made again if it is needed.
  }
  if (!settings.write_known.empty()) prepare_folder(fs::path(settings.write_known).parent_path());
  return settings;
}

Run::Run(Settings settings, std::string command, const BackendFactory& factory)
    : settings_(prepared(std::move(settings))),
      contract_(load_contract(settings_.contract)),
      known_(settings_.known.empty() ? KnownFailures()
                                     : read_known_failures(Field::load(settings_.known))),
      record_(blank_record(settings_, std::move(command), contract_)),
      files_(settings_, record_),
      testbed_(without_old_report(settings_), factory),
      campaign_(
          testbed_.backends(), contract_,
          {is_interrupted,
           [this](const Finding& finding, const FailingCase& failing) {
             const bool listed = !finding.is_about_values() &&
                                 entry_for(known_, as_found(finding, failing.program)) != nullptr;
             return listed ? finding.headline() : "";
           },
           std::bind_front(&FailureFiles::save_early, &files_), !settings_.write_known.empty()}) {
  testbed_.judge_questions(contract_);
  const Description& backend = testbed_.description();
  record_.backend = backend.name;
  record_.backend_versions = backend.versions;
  record_.instruction_sets = settings_.instruction_set.empty()
                                 ? backend.instruction_sets
                                 : std::vector{settings_.instruction_set};
}

void Run::check(const TrialSource& source, std::optional<int64_t> count,
                std::optional<double> seconds, bool one_at_a_time) {
  const Stopwatch elapsed;
  const Progress progress([&] {
    return fmt::format("{:.0f} s, {} cases, {:.1f} M results, failures in {} combinations",
                       elapsed.seconds(), campaign_.cases(),
                       static_cast<double>(campaign_.elements()) / 1e6, campaign_.failing_cells());
  });
  Portion portion{.first = record_.shard.index, .stride = record_.shard.count};
  if (count) portion.count = *count;
  if (seconds)
    portion.out_of_time = [&] {
      return elapsed.seconds() + campaign_.seconds_to_repeat() >= *seconds;
    };
  if (one_at_a_time) portion.most_jobs = 1;
  campaign_.run(source, portion);
}

void Run::fuzz(uint64_t seed, std::optional<int64_t> count, std::optional<double> seconds) {
  record_.seed = seed;
  if (count) record_.settings["cases"] = std::to_string(*count);
  if (seconds) record_.settings["time"] = fmt::format("{}", *seconds);
  record_.support = testbed_.support();
  record_.required = testbed_.required_ops();
  for (const auto& [cell, reason] : testbed_.survey().declined)
    add_reasons(record_.declined_cells[cell.op], {{reason.substr(0, reason.find('\n')), 1}});
  for (const auto& [op, declaration] : testbed_.description().kernels) {
    if (!declaration.undeclared.empty() && std::ranges::count(record_.required, op) > 0)
      record_.undeclared[op] = declaration.undeclared;
  }
  // Whole programs are for contracts with one answer.
  const TrialSource source = testbed_.generated(seed, contract_.is_exact());
  if (!source) return;
  check(source, count, seconds);
  if (!settings_.large) return;
  const auto huge = std::make_shared<std::vector<Trial>>(testbed_.huge(seed));
  check([huge](int64_t i) { return (*huge)[i]; }, std::ssize(*huge), {}, true);
}

/// A kernel that has stopped taking what it took at first has left an unknown part unjudged.
void Run::look_for_relapses() {
  if (record_.support.empty() || is_interrupted()) return;
  for (const auto& [cell, sample] : testbed_.survey().taken) {
    const auto declines = [&sample = sample](Backend* backend) {
      return backend->run(sample).status == Outcome::Status::unsupported;
    };
    if (record_.cells.contains(cell) && !record_.cells[cell].declined.empty() &&
        std::ranges::any_of(testbed_.backends(), declines))
      record_.holes.push_back(cell.text() + " now declines a case that it took at the start.");
  }
}

const Record& Run::conclude() {
  record_failed_questions(testbed_, campaign_);
  const Scrutiny scrutiny{contract_, known_, !settings_.write_known.empty()};
  std::vector<Diagnosed> failures = find_causes(campaign_, testbed_, scrutiny);
  std::ranges::stable_sort(failures, outranks,
                           &Diagnosed::failure);  // The gravest gets the plain name.
  record_.failures = files_.save_finally(std::move(failures));
  for (const auto& [cell, result] : campaign_.results()) record_.cells[cell] += result.tally;
  look_for_relapses();
  record_.complete = record_.complete && campaign_.is_complete() && !is_interrupted();
  record_.seconds = stopwatch_.seconds();
  apply_known_failures(known_, record_);
  return record_;
}

int Run::finish() { return publish(conclude(), settings_); }

int publish(const Record& record, const Settings& settings) {
  // Files come first, since whatever reads the output may have gone.
  if (!settings.report.empty()) write_report(record, settings.report);
  const bool is_cut_short =
      is_interrupted() || record.total().cases == 0 ||
      std::ranges::count(record.failures, kNotDiagnosed, &FailureRecord::cause) > 0;
  if (!settings.write_known.empty() && !is_cut_short)
    write_file(settings.write_known, known_failures_text(record));
  if (!settings.write_known.empty() && is_cut_short) {
    std::fputs(
        printable(fmt::format("tilecheck: the run did not finish, so {} was left as it was\n",
                              settings.write_known))
            .c_str(),
        stderr);
  }
  print(settings.json ? record_json(record) : summary_text(record));
  if (!settings.report.empty() && !settings.json)
    print(fmt::format("Report: {}\n",
                      printable((fs::path(settings.report) / "report.html").string())));
  return record.exit_status();
}

}  // namespace tilecheck::conformance
