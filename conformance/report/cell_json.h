// The keys with which reports, differences and known failures all describe a cell.
#pragma once

#include "conformance/report/record.h"
#include "reference/files/json.h"
#include "reference/files/json_writer.h"

namespace tilecheck::conformance {

/// The keys `op` and `types`, and then the others.
reference::JsonValue cell_json(const reference::Cell& cell,
                               reference::JsonValue::Members others = {});

reference::Op read_op(const reference::Field& field);

/// Reads the keys `op` and `types`.
reference::Cell read_cell(const reference::Field& entry);

/// Adds the keys `symptoms`, `sizes` and `most_wrong`, as far as they say anything.
void add_footprint(const std::optional<Footprint>& footprint, reference::JsonValue& entry);
std::optional<Footprint> read_footprint(const reference::Field& entry);

/// The `departures` of an entry, or else those that its `cause` names.
Departures departures_of_entry(const reference::Field& entry);

}  // namespace tilecheck::conformance
