#include "conformance/report/merge.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "conformance/report/known.h"
#include "conformance/report/overview.h"
#include "conformance/report/text.h"
#include "conformance/system/output.h"
#include "reference/signatures/op.h"

namespace tilecheck::conformance {

using namespace reference;

namespace {

/// All that the shards of one run have in common, by name.
std::map<std::string, std::string> identity_of(const Record& record) {
  std::map<std::string, std::string> identity{
      {"command", record.command},
      {"tilecheck version", record.tilecheck_version},
      {"generator version", std::to_string(record.generator_version)},
      {"backend", record.backend},
      {"instruction sets", joined(record.instruction_sets, ",")},
      {"contract", record.contract},
      {"seed", std::to_string(record.seed)},
      {"ops", joined(texts_of(record.ops, [](Op op) { return name_of(op); }), ",")},
      {"number of shards", std::to_string(record.shard.count)}};
  for (const auto& [name, value] : record.backend_versions) identity["version of " + name] = value;
  for (const auto& [name, value] : record.settings) identity["setting " + name] = value;
  for (const auto& [cell, support] : record.support) {
    identity["support for " + cell.text()] =
        "yes, with [" + joined(names_of(support.features), ",") + "]" + support.limits.text();
  }
  return identity;
}

void require_same_run(const Part& first, const Part& other) {
  auto required = identity_of(first.record);
  auto found = identity_of(other.record);
  for (const auto& [name, value] : found) required.try_emplace(name, "none");
  for (const auto& [name, value] : required) {
    const std::string& actual = found.try_emplace(name, "none").first->second;
    if (actual == value) continue;
    throw InputError(other.source, fmt::format("the same {} as {} ({})", name, first.source, value),
                     actual);
  }
}

std::map<int64_t, const Part*> one_for_each_shard(const std::vector<Part>& parts) {
  if (parts.empty()) throw InputError("required at least one part");
  std::map<int64_t, const Part*> shards;
  for (const Part& part : parts) {
    require_same_run(parts.front(), part);
    const auto [earlier, is_new] = shards.emplace(part.record.shard.index, &part);
    if (is_new) continue;
    throw InputError(part.source, "each shard once",
                     fmt::format("shard {}, which {} is too", shard_text(part.record.shard),
                                 earlier->second->source));
  }
  const int64_t count = parts.front().record.shard.count;
  std::vector<std::string> missing;
  for (int64_t index = 0; index < count && missing.size() <= 8; ++index) {
    if (shards.contains(index)) continue;
    missing.push_back(missing.size() == 8 ? "..." : shard_text({index, count}));
  }
  if (missing.empty()) return shards;
  throw InputError(fmt::format("required all {} shards, found {}; missing {}", count, shards.size(),
                               joined(missing, ", ")));
}

/// One failure for two shards' with the same cause.
FailureRecord combined(FailureRecord one, FailureRecord other) {
  if (outranks(other, one)) std::swap(one, other);
  one.also.merge(other.also);
  if (!other.footprint) one.footprint.reset();
  if (one.footprint && other.footprint) {
    Footprint& both = *one.footprint;
    both.symptoms.merge(other.footprint->symptoms);
    both.sizes = both.sizes | other.footprint->sizes;
    both.most_wrong = std::max(both.most_wrong, other.footprint->most_wrong);
  }
  return one;
}

}  // namespace

Record merge_parts(const std::vector<Part>& parts) {
  const auto shards = one_for_each_shard(parts);
  Record whole = shards.begin()->second->record;
  whole.shard = {};
  whole.cells.clear();
  whole.failures.clear();
  whole.holes.clear();
  std::map<std::tuple<Cell, std::string, bool>, FailureRecord> kept;
  std::set<std::string> fixed;
  std::set<std::string> cpus;
  for (const auto& [index, part] : shards) {
    const Record& record = part->record;
    whole.complete = whole.complete && record.complete;
    whole.started = std::min(whole.started, record.started);
    whole.seconds = std::max(whole.seconds, record.seconds);
    cpus.insert(record.cpu);
    fixed.insert(record.fixed.begin(), record.fixed.end());
    for (const auto& [cell, tally] : record.cells) whole.cells[cell] += tally;
    for (const FailureRecord& failure : record.failures) {
      const auto [held, is_new] =
          kept.try_emplace({failure.finding.cell, failure.cause, failure.known}, failure);
      if (!is_new) held->second = combined(held->second, failure);
    }
    std::ranges::copy(record.holes, std::back_inserter(whole.holes));
  }
  for (const auto& entry : kept) {
    whole.failures.push_back(entry.second);
    // One shard's pass means nothing if another failed there.
    std::erase_if(fixed, [&](const auto& line) {
      return is_fixed_entry_of(entry.second.finding.cell, line);
    });
  }
  whole.sort_failures();
  whole.fixed.assign(fixed.begin(), fixed.end());
  whole.cpu = joined({cpus.begin(), cpus.end()}, "; ");
  return whole;
}

void save_cases_again(Record& record, const std::filesystem::path& folder) {
  const auto words_for = [](const std::string& file) {
    return " replay " + shell_command(std::array{file.starts_with('-') ? "./" + file : file});
  };
  for (FailureRecord& failure : record.failures) {
    const std::string old_words = words_for(failure.file);
    const size_t at = failure.replay.find(old_words);
    if (failure.case_text.empty() || at == std::string::npos) continue;
    prepare_folder(folder);
    failure.file = write_new_file(folder, failure.finding.cell.text('-'), failure.case_text);
    failure.replay.replace(at, old_words.size(), words_for(failure.file));
  }
}

}  // namespace tilecheck::conformance
