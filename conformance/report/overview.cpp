#include "conformance/report/overview.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "conformance/report/gaps.h"
#include "conformance/report/text.h"
#include "reference/signatures/op.h"

namespace tilecheck::conformance {

using namespace reference;
using namespace properties;

namespace {

std::string types_pattern(const std::vector<Type>& types) {
  const std::string names = joined(texts_of(types, [](Type type) { return name_of(type); }), ",");
  return types.size() == 1 ? " " + names : " {" + names + "}";
}

}  // namespace

Conclusion conclusion_of(const Record& record) {
  if (record.exit_status() == 1) return Conclusion::fails;
  if (record.total().cases == 0) return Conclusion::nothing_checked;
  if (!record.is_whole()) return Conclusion::incomplete;
  return record.failures.empty() ? Conclusion::conforms : Conclusion::known_failures;
}

std::string verdict_text(const Record& record, std::string_view backend) {
  constexpr auto kSentences = std::to_array<std::string_view>(
      {"{} conforms to {}", "{} conforms to {} apart from known failures",
       "{} showed no new failure under {}, but the run is incomplete",
       "Nothing was checked on {} under {}", "{} does not conform to {}"});
  const Conclusion conclusion = conclusion_of(record);
  const bool passes =
      conclusion == Conclusion::conforms || conclusion == Conclusion::known_failures;
  return fmt::format(fmt::runtime(kSentences[static_cast<size_t>(conclusion)]), backend,
                     record.contract) +
         (passes ? reservations_text(record) : "");
}

std::string failures_text(const Record& record) {
  int64_t known = 0;
  int64_t unexplained = 0;
  int64_t causes = 0;
  for (const CauseGroup& group : groups_of(record)) {
    if (group.example().known) {
      known += std::ssize(group.failures);
    } else if (group.example().cause == kUnexplained) {
      unexplained += std::ssize(group.failures);
    } else {
      ++causes;
    }
  }
  std::set<Cell> failing;
  for (const FailureRecord& failure : record.failures) {
    if (!failure.known) failing.insert(failure.finding.cell);
  }
  if (failing.empty()) return known == 0 ? "" : counted(known, "known failure");
  std::vector<std::string> parts;
  if (causes > 0) parts.push_back(counted(causes, "cause"));
  if (unexplained > 0) parts.push_back(grouped(unexplained) + " unexplained");
  return fmt::format("{} ({}){}", counted(std::ssize(failing), "failing combination"),
                     joined(parts, ", "), known == 0 ? "" : " and " + grouped(known) + " known");
}

std::vector<std::string> caveats_of(const Record& record) {
  std::vector<std::string> caveats;
  for (const Op op : record.unchecked_ops()) {
    const bool declined = std::ranges::none_of(
        record.support, [op](const auto& entry) { return entry.first.op == op; });
    const auto reasons = record.declined_cells.find(op);
    caveats.push_back(fmt::format("{} was never checked: {}.", name_of(op),
                                  !declined ? "the run judged none of its cases"
                                  : reasons == record.declined_cells.end()
                                      ? "the backend has no such kernel within the limits given"
                                      : "the kernel declined every case that it was offered" +
                                            quoted_reasons(reasons->second) +
                                            "; say what it takes with --limits"));
  }
  for (const std::string& hole : record.holes) caveats.push_back(hole);
  if (!record.complete && caveats.empty()) {
    caveats.emplace_back("Incomplete: the run was interrupted or gave up on some cases.");
  }
  if (record.shard.count > 1) {
    caveats.push_back(fmt::format("This is only shard {}; merge the shards for the whole run.",
                                  shard_text(record.shard)));
  }
  return caveats;
}

CellResults results_of(const Record& record) {
  CellResults results;
  const auto given = record.settings.find("limits");
  const Limits limits = parse_limits(given == record.settings.end() ? "" : given->second);
  for (const Op op : record.ops) {
    for (const Cell& cell : cells_of(op)) {
      if (!limits.allows(cell.types)) continue;
      const bool asked = !record.support.empty() || !record.required.empty();
      const bool declined = asked && !record.support.contains(cell);
      results[cell].status = declined ? CellStatus::unsupported : CellStatus::not_tested;
    }
  }
  std::map<Op, std::vector<Cell>> regular;
  for (const auto& [cell, tally] : record.cells) {
    if (!regular.contains(cell.op)) regular[cell.op] = cells_of(cell.op);
    const bool is_regular = std::ranges::count(regular[cell.op], cell) > 0;
    if (!results.contains(cell) && tally.cases == 0) continue;
    CellResult& result = results[cell];
    result.is_regular = is_regular;
    result.tally = &tally;
    if (tally.unsupported > 0 && tally.skipped.empty()) result.status = CellStatus::unsupported;
    if (record.has_checked(cell) || (!is_regular && tally.cases > 0))
      result.status = CellStatus::pass;
    if (tally.failed > 0) result.status = CellStatus::fail;
  }
  for (const FailureRecord& failure : record.failures) {
    CellResult& result = results[failure.finding.cell];
    result.failures.push_back(&failure);
    if (result.failure != nullptr) continue;
    result.failure = &failure;
    result.status = failure.known ? CellStatus::known : CellStatus::fail;
  }
  return results;
}

int64_t count_of(const CellResults& results, CellStatus status) {
  return std::count_if(results.begin(), results.end(),
                       [&](const auto& entry) { return entry.second.status == status; });
}

std::string statuses_text(const CellResults& results) {
  std::vector<std::string> counts;
  for (const CellStatus status : kCellStatuses) {
    const int64_t count = count_of(results, status);
    if (count > 0) counts.push_back(fmt::format("{} {}", count, status_text(status)));
  }
  return joined(counts, ", ");
}

int64_t count_reached(const Coverage& coverage) {
  int64_t reached = 0;
  for (const auto& [key, classes] : coverage) reached += std::popcount(classes);
  return reached;
}

const FailureRecord& CauseGroup::example() const {
  const auto merit = [](const FailureRecord* failure) {
    return std::pair(!failure->case_text.empty(), interest_of(failure->finding.cell));
  };
  return **std::max_element(failures.begin(), failures.end(),
                            [&](const auto* x, const auto* y) { return merit(x) < merit(y); });
}

std::vector<Cell> CauseGroup::cells() const {
  std::vector<Cell> cells;
  cells.reserve(failures.size());
  for (const FailureRecord* failure : failures) cells.push_back(failure->finding.cell);
  return cells;
}

std::vector<CauseGroup> groups_of(const Record& record) {
  std::map<std::tuple<bool, std::string_view, Op>, CauseGroup> by_cause;
  for (const FailureRecord& failure : record.failures) {
    const Op op = failure.cause == kUnexplained ? failure.finding.cell.op : Op{};
    by_cause[{failure.known, failure.cause, op}].failures.push_back(&failure);
  }
  std::multimap<std::tuple<bool, int, bool, int64_t, Cell>, CauseGroup> ranked;
  for (const auto& [key, group] : by_cause) {
    const FailureRecord& example = group.example();
    ranked.emplace(std::tuple(example.known, -static_cast<int>(example.finding.law),
                              example.cause == kUnexplained, -std::ssize(group.failures),
                              example.finding.cell),
                   group);
  }
  std::vector<CauseGroup> groups;
  groups.reserve(ranked.size());
  for (const auto& [rank, group] : ranked) groups.push_back(group);
  return groups;
}

std::vector<std::string> cell_patterns(const std::vector<Cell>& cells) {
  // Gather last types behind equal beginnings, then first types in front of equal endings.
  std::map<Cell, std::vector<Type>> last_types;
  for (Cell cell : cells) {
    if (cell.types.empty()) {
      last_types[cell];
      continue;
    }
    const Type last = cell.types.back();
    cell.types.pop_back();
    last_types[cell].push_back(last);
  }
  struct Pattern {
    Op op;
    std::vector<Type> firsts;
    std::string ending;
  };
  std::vector<Pattern> patterns;
  for (const auto& [beginning, lasts] : last_types) {
    Pattern next{beginning.op};
    for (const Type type : beginning.types) {
      if (next.firsts.empty()) {
        next.firsts = {type};
      } else {
        next.ending += types_pattern({type});
      }
    }
    if (!lasts.empty()) next.ending += types_pattern(lasts);
    const auto same = std::find_if(patterns.begin(), patterns.end(), [&](const Pattern& pattern) {
      return pattern.op == next.op && pattern.ending == next.ending && !pattern.firsts.empty();
    });
    if (same == patterns.end()) {
      patterns.push_back(next);
    } else {
      same->firsts.push_back(next.firsts.front());
    }
  }
  return texts_of(patterns, [](const Pattern& pattern) {
    return fmt::format("{}{}{}", name_of(pattern.op),
                       pattern.firsts.empty() ? "" : types_pattern(pattern.firsts), pattern.ending);
  });
}

std::string labelled(std::string_view label, const std::vector<std::string>& lines) {
  std::string text;
  for (const std::string& line : lines) {
    if (!line.empty()) text += fmt::format("  {:<10}{}\n", text.empty() ? label : "", line);
  }
  return text;
}

std::string shard_text(const Shard& shard) {
  return fmt::format("{}/{}", shard.index, shard.count);
}

std::vector<std::string> names_of(const Features& features) {
  return {features.begin(), features.end()};
}

std::string place_text(const Finding& finding) {
  const std::string cell = finding.cell.text();
  return finding.instruction_set.empty() ? cell : cell + " on " + finding.instruction_set;
}

std::string failure_text(const FailureRecord& failure) {
  std::string text = finding_text(failure.finding);
  if (!text.ends_with('\n')) text += '\n';
  return text + labelled("evidence", {failure.evidence}) +
         labelled("in full", {failure.full_cause}) +
         labelled("also", {failure.also.begin(), failure.also.end()}) +
         labelled("from", {failure.source}) + labelled("saved as", {failure.file}) +
         labelled("replay", {failure.replay});
}

std::string grouped(int64_t number) {
  std::string text = std::to_string(number);
  for (auto at = std::ssize(text) - 3; at > (number < 0 ? 1 : 0); at -= 3) text.insert(at, ",");
  return text;
}

std::string counted(int64_t number, std::string_view noun) {
  return fmt::format("{} {}{}", grouped(number), noun, number == 1 ? "" : "s");
}

}  // namespace tilecheck::conformance
