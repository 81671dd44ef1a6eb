#pragma once

#include <initializer_list>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "conformance/report/record.h"
#include "reference/files/json.h"

namespace tilecheck::conformance {

// JSON with one list entry to a line, which keeps large reports small and lets `git diff` follow
// them. Values are JSON text already.

using Members = std::vector<std::pair<std::string, std::string>>;

std::string joined(const std::vector<std::string>& parts, std::string_view separator);

/// The text as it reads back from JSON: bytes that are not UTF-8 become U+FFFD.
std::string valid_utf8(std::string_view text);

std::string json_object(const Members& members);
std::string json_list(const std::vector<std::string>& items);

/// A whole document, with a line for each member.
std::string json_document(const Members& members);

/// A list that is a member of a document, with a line for each item.
std::string json_lines(const std::vector<std::string>& items);

/// What `text_of` gives for each item.
template <typename Range, typename TextOf>
std::vector<std::string> texts_of(const Range& items, const TextOf& text_of) {
  std::vector<std::string> texts;
  texts.reserve(std::size(items));
  for (const auto& item : items) texts.emplace_back(text_of(item));
  return texts;
}

/// The keys `op` and `types`, and then the others.
std::string cell_json(const properties::Cell& cell, const Members& others = {});

reference::Op read_op(const reference::Field& field);

/// Reads the keys `op` and `types`.
properties::Cell read_cell(const reference::Field& entry);

/// The keys `symptoms`, `sizes` and `most_wrong`, as far as they say anything.
Members footprint_members(const std::optional<Footprint>& footprint);
std::optional<Footprint> read_footprint(const reference::Field& entry);

}  // namespace tilecheck::conformance
