#include "conformance/report/gaps.h"

#include <fmt/format.h>

#include "conformance/report/overview.h"
#include "conformance/report/text.h"
#include "properties/generators/ladder.h"
#include "reference/signatures/op.h"

namespace tilecheck::conformance {

using namespace reference;
using namespace properties;

namespace {

constexpr size_t kShownReasons = 3;
constexpr size_t kShownPatterns = 4;
constexpr std::string_view kNoReason = "declines the case";

int64_t count_of(const Reasons& reasons) {
  int64_t count = 0;
  for (const auto& entry : reasons) count += entry.second;
  return count;
}

/// The tally of the cells that the backend takes, leaving out the corpus's cases in others.
Tally within_support(const Record& record) {
  Tally tally;
  for (const auto& [cell, own] : record.cells) {
    if (record.support.empty() || record.support.contains(cell)) tally += own;
  }
  return tally;
}

std::string share_text(int64_t part, int64_t whole) {
  const int64_t percent = 100 * part / whole;
  return percent == 0 ? "under 1%" : fmt::format("{}%", percent);
}

std::string cells_text(const std::vector<Cell>& cells) {
  std::vector<std::string> patterns = cell_patterns(cells);
  if (patterns.size() > kShownPatterns) {
    patterns.resize(kShownPatterns);
    patterns.back() = "...";
  }
  return joined(patterns, ", ");
}

std::string ops_text(const std::set<Op>& ops) {
  return joined(texts_of(ops, [](Op op) { return name_of(op); }), ", ");
}

/// The supported cells that the run did not get to.
std::vector<Cell> unreached_cells(const Record& record) {
  std::vector<Cell> cells;
  for (const auto& entry : record.support) {
    const auto tally = record.cells.find(entry.first);
    if (tally == record.cells.end() || (tally->second.cases == 0 && tally->second.declined.empty()))
      cells.push_back(entry.first);
  }
  return cells;
}

void add_case_gaps(const Record& record, std::vector<Gap>& gaps) {
  const Tally tally = within_support(record);
  const int64_t declined = count_of(tally.declined);
  if (declined > 0) {
    gaps.push_back({"declined", fmt::format("{} of {}, {}{}", grouped(declined),
                                            counted(tally.cases + declined, "case"),
                                            share_text(declined, tally.cases + declined),
                                            quoted_reasons(tally.declined))});
  }
  if (!tally.skipped.empty())
    gaps.push_back(
        {"skipped", counted(count_of(tally.skipped), "case") + quoted_reasons(tally.skipped)});
  if (const std::vector<Cell> cells = unreached_cells(record); !cells.empty())
    gaps.push_back(
        {"not reached", counted(std::ssize(cells), "combination") + ": " + cells_text(cells)});
}

void add_size_gaps(const Record& record, std::vector<Gap>& gaps) {
  const bool is_export =
      record.command == "verify" && !record.settings.contains(std::string(kSeparateElements));
  if (record.required.empty() && !is_export) return;  // Its cases were not generated.
  std::map<Op, Tally> by_op;
  int64_t checked = 0;
  int64_t small = 0;
  for (const auto& [cell, tally] : record.cells) {
    if (!record.has_checked(cell)) continue;
    by_op[cell.op] += tally;
    ++checked;
    if (tally.largest <= kLargeElements) ++small;
  }
  std::set<Op> short_ops;
  std::set<Op> flat_ops;
  for (const auto& [op, tally] : by_op) {
    if (tally.largest <= kLargeElements) short_ops.insert(op);
    if (tally.rows <= kLargeRows) flat_ops.insert(op);
  }
  if (!short_ops.empty())
    gaps.push_back({"sizes", "no case past 2^24 elements for " + ops_text(short_ops)});
  if (!flat_ops.empty())
    gaps.push_back({"sizes", "no case past 65,535 rows for " + ops_text(flat_ops)});
  if (small > 0 && short_ops.size() < by_op.size()) {
    gaps.push_back({"sizes", fmt::format("no case past 2^24 elements in {} of {}", grouped(small),
                                         counted(checked, "combination"))});
  }
}

void add_support_gaps(const Record& record, std::vector<Gap>& gaps) {
  std::map<std::string, std::vector<Cell>> limited;
  std::map<std::string, std::vector<Cell>> lacking;
  for (const auto& [cell, support] : record.support) {
    Limits limits = support.limits;
    limits.types.reset();
    std::vector<std::string> words{support.needed.begin(), support.needed.end()};
    if (limits != Limits{}) words.push_back(limits.text());
    if (!words.empty()) limited[joined(words, " ")].push_back(cell);

    const auto undeclared = record.undeclared.find(cell.op);
    Features declined;
    for (const Feature& feature : features_of(cell)) {
      const bool declared = undeclared == record.undeclared.end() ||
                            std::ranges::count(undeclared->second, feature.ability) == 0;
      if (declared && !support.features.contains(feature.name)) declined.insert(feature.name);
    }
    if (!declined.empty()) lacking[joined(names_of(declined), ", ")].push_back(cell);
  }
  if (const auto swept = record.settings.find(std::string(kSweepLimits));
      swept != record.settings.end()) {
    for (const auto& entry : record.cells) limited[swept->second].push_back(entry.first);
  }
  for (const auto& [words, cells] : limited)
    gaps.push_back({"takes only", words + " in " + cells_text(cells)});
  for (const auto& [words, cells] : lacking)
    gaps.push_back({"declines", words + " in " + cells_text(cells)});

  Reasons reasons;
  for (const auto& entry : record.declined_cells) add_reasons(reasons, entry.second);
  if (!reasons.empty()) {
    gaps.push_back({"declines", counted(count_of(reasons), "combination") + " of types" +
                                    quoted_reasons(reasons)});
  }
  std::map<std::string, std::set<Op>> undeclared;
  for (const auto& [op, abilities] : record.undeclared)
    undeclared[joined(abilities, ", ")].insert(op);
  for (const auto& [abilities, ops] : undeclared)
    gaps.push_back({"not declared", abilities + " for " + ops_text(ops)});
}

}  // namespace

std::string quoted_reasons(const Reasons& reasons) {
  std::multimap<int64_t, std::string, std::greater<>> ranked;
  for (const auto& [reason, count] : reasons) {
    if (!reason.empty() && reason != kNoReason) ranked.emplace(count, reason);
  }
  std::vector<std::string> shown;
  for (const auto& entry : ranked) {
    if (shown.size() <= kShownReasons)
      shown.push_back(shown.size() < kShownReasons ? entry.second : "...");
  }
  return shown.empty() ? "" : " (" + joined(shown, "; ") + ")";
}

std::vector<Gap> gaps_of(const Record& record) {
  std::vector<Gap> gaps;
  add_case_gaps(record, gaps);
  add_size_gaps(record, gaps);
  add_support_gaps(record, gaps);
  return gaps;
}

std::map<std::string, std::vector<std::string>> gaps_by_kind(const Record& record) {
  std::map<std::string, std::vector<std::string>> by_kind;
  for (const Gap& gap : gaps_of(record)) by_kind[gap.kind].push_back(gap.text);
  return by_kind;
}

std::string scope_text(const Record& record) {
  const Tally total = record.total();
  std::set<Op> ops;
  for (const auto& entry : record.cells) {
    if (record.has_checked(entry.first) && computes_elements(entry.first.op))
      ops.insert(entry.first.op);
  }
  std::string text = fmt::format("Checked {} and {}", counted(total.cases, "case"),
                                 counted(total.elements, "element"));
  const bool has_every_op = std::ranges::all_of(
      all_ops(), [&](Op op) { return !computes_elements(op) || ops.contains(op); });
  if (!ops.empty())
    text += " of " + (has_every_op ? fmt::format("all {} ops", ops.size()) : ops_text(ops));
  if (total.largest > 0)
    text += fmt::format(". The largest case had {}", counted(total.largest, "element"));
  if (total.rows > 1) text += fmt::format(", and the tallest {}", counted(total.rows, "row"));
  return text + ".";
}

std::string reservations_text(const Record& record) {
  std::string text;
  if (const auto unreached = std::ssize(unreached_cells(record)); unreached > 0) {
    text = fmt::format(" in the {} of its {} that the run reached",
                       grouped(std::ssize(record.support) - unreached),
                       counted(std::ssize(record.support), "combination"));
  }
  const Tally tally = within_support(record);
  if (const int64_t declined = count_of(tally.declined); declined > 0) {
    text +=
        fmt::format("{} on the cases that it took; it declined {}{}", text.empty() ? "" : ",",
                    share_text(declined, tally.cases + declined), quoted_reasons(tally.declined));
  }
  return text;
}

}  // namespace tilecheck::conformance
