#include "conformance/runs/failure_files.h"

#include <fmt/format.h>

#include <utility>

#include "conformance/report/report.h"
#include "conformance/system/output.h"
#include "reference/files/case_file.h"

namespace tilecheck::conformance {

using namespace properties;

namespace {

constexpr size_t kLongestShownCase = 8192;
constexpr double kSecondsBetweenReports = 1;

}  // namespace

std::string FailureFiles::replay_command(const std::string& target) const {
  std::vector<std::string> words{settings_.program, "replay",
                                 target.starts_with('-') ? "./" + target : target};
  if (record_.command == "verify") {  // That backend can only be asked through files.
    return shell_command(
        std::array<std::string, 5>{words[0], "export", words[2], "--out", "again"});
  }
  const auto add_if = [&](bool needed, const char* flag, const std::string& value) {
    if (needed) words.insert(words.end(), {flag, value});
  };
  const Settings defaults;
  add_if(settings_.backend.name != defaults.backend.name, "--backend", settings_.backend.name);
  add_if(settings_.contract != defaults.contract, "--contract", settings_.contract);
  add_if(!settings_.instruction_set.empty(), "--instruction-set", settings_.instruction_set);
  add_if(settings_.backend.timeout != defaults.backend.timeout, "--timeout",
         fmt::format("{}", settings_.backend.timeout));
  const Limits limits = given_limits(settings_);
  add_if(limits != Limits{}, "--limits", limits.text());
  return shell_command(words);
}

FailureRecord FailureFiles::save(Diagnosed diagnosed, std::string_view suffix) const {
  auto& [failure, program] = diagnosed;
  if (failure.source.empty()) program.note = fmt::format("{}: {}", record_.backend, failure.cause);
  const std::string text = case_text(program);
  if (text.size() <= kLongestShownCase) failure.case_text = text;
  if (!settings_.out.empty()) {
    prepare_folder(settings_.out);
    failure.file =
        write_new_file(settings_.out, failure.finding.cell.text('-').append(suffix), text);
  }
  const std::string& original = failure.seed.empty() ? failure.source : failure.seed;
  failure.replay = replay_command(failure.file.empty() ? original : failure.file);
  return std::move(failure);
}

void FailureFiles::save_early(const Sort& sort, const KeptCase& kept) {
  if (settings_.out.empty() && settings_.report.empty()) return;
  FailureRecord saved = save(undiagnosed(kept), "-unfinished");
  saved.known = !sort.known.empty();
  const FailureRecord replaced = std::exchange(early_[{saved.finding.cell, sort}], saved);

  if (!settings_.report.empty() &&
      (!since_report_ || since_report_->seconds() > kSecondsBetweenReports || early_.size() == 1)) {
    Record so_far = record_;
    so_far.complete = false;
    for (const auto& entry : early_) so_far.failures.push_back(entry.second);
    write_report(so_far, settings_.report);
    since_report_.emplace();
  }
  const auto is_still_used = [&](const auto& entry) { return entry.second.file == replaced.file; };
  if (!replaced.file.empty() && std::ranges::none_of(early_, is_still_used))
    std::filesystem::remove(replaced.file);
}

std::vector<FailureRecord> FailureFiles::save_finally(std::vector<Diagnosed> failures) {
  std::vector<FailureRecord> saved;
  for (Diagnosed& diagnosed : failures) saved.push_back(save(std::move(diagnosed), ""));
  for (const auto& entry : std::exchange(early_, {})) {
    if (!entry.second.file.empty()) std::filesystem::remove(entry.second.file);
  }
  return saved;
}

}  // namespace tilecheck::conformance
