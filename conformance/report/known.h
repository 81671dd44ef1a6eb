#pragma once

#include <set>
#include <string>
#include <utility>

#include "conformance/record.h"
#include "reference/json.h"

namespace tilecheck::conformance {

/// Failures that are expected: each a cell and a cause, which must match to the letter.
using KnownFailures = std::set<std::pair<Cell, std::string>>;

/// Throws InputError.
KnownFailures read_known_failures(const reference::Field& file);

/// Sets `known` on each failure, and lists in `fixed` the entries whose cells were run and passed.
/// A cell that fails for another cause says nothing about the listed one, which that may hide.
void apply_known_failures(const KnownFailures& known, Record& record);

/// A known-failures file that lists every failure of the record.
std::string known_failures_text(const Record& record);

/// Whether this line of `Record::fixed` is about the cell.
bool is_fixed_entry_of(const Cell& cell, std::string_view line);

}  // namespace tilecheck::conformance
