#pragma once

#include <string>

#include "conformance/report/record.h"
#include "reference/files/json.h"

namespace tilecheck::conformance {

/// A failure that is expected.
struct KnownFailure {
  reference::Cell cell;
  std::string cause;
  std::optional<Footprint> footprint;  // An unexplained failure excuses nothing without one.
  Departures departures;               // If there are any, they are matched and `cause` is not.
};
using KnownFailures = std::vector<KnownFailure>;

/// The first entry that excuses this failure, if any. A footprint limits what its entry excuses.
const KnownFailure* entry_for(const KnownFailures& known, const KnownFailure& found);

/// A finding that is not about values, with the size of its case.
KnownFailure as_found(const properties::Finding& finding, const reference::Case& program);

/// Throws InputError.
KnownFailures read_known_failures(const reference::Field& file);

/// Marks the failures that are listed, and lists in `fixed` the entries whose cells were run and
/// passed. A cell that fails for another cause says nothing about the listed one, which that may
/// hide.
void apply_known_failures(const KnownFailures& known, Record& record);

/// A known-failures file that lists every failure of the record.
std::string known_failures_text(const Record& record);

/// Whether this line of `Record::fixed` is about the cell.
bool is_fixed_entry_of(const reference::Cell& cell, std::string_view line);

}  // namespace tilecheck::conformance
