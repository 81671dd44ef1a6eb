// The keys with which reports, differences and known failures all describe a cell.
#pragma once

#include "conformance/report/record.h"
#include "reference/files/json.h"
#include "reference/files/json_writer.h"

namespace tilecheck::conformance {

/// The keys `op` and `types`, and then the others.
JsonValue cell_json(const Cell& cell, JsonValue::Members others = {});

Op read_op(const Field& field);

/// Reads the keys `op` and `types`.
Cell read_cell(const Field& entry);

/// Adds the keys `symptoms`, `sizes` and `most_wrong`, as far as they say anything.
void add_footprint(const std::optional<Footprint>& footprint, JsonValue& entry);
std::optional<Footprint> read_footprint(const Field& entry);

/// The `departures` of an entry, or else those that its `cause` names.
Departures departures_of_entry(const Field& entry);

}  // namespace tilecheck::conformance
