#include "reference/files/json_writer.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "reference/files/json.h"

namespace tilecheck::reference {

JsonValue::JsonValue(double value) : text_(std::isnan(value) ? "nan" : fmt::format("{}", value)) {
  if (!std::isfinite(value)) text_ = '"' + text_ + '"';
}

JsonValue::JsonValue(std::string_view text) {
  // The library is slow to start on each string, and a tensor has millions that need no escapes.
  const auto is_plain = [](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; };
  text_ = std::ranges::all_of(text, is_plain) ? fmt::format("\"{}\"", text) : dump(Json(text));
}

JsonValue JsonValue::verbatim(std::string text) {
  JsonValue result;
  result.text_ = std::move(text);
  return result;
}

JsonValue JsonValue::object(Members members) {
  JsonValue result = verbatim("{}");
  for (const auto& [key, value] : members) result.add(key, value);
  return result;
}

JsonValue JsonValue::list(std::initializer_list<JsonValue> items) {
  JsonValue result = verbatim("[]");
  result.items_ = items;
  return result;
}

JsonValue JsonValue::lazy_list(int64_t size, std::function<JsonValue(int64_t)> item_at) {
  JsonValue result = list();
  result.lazy_size_ = size;
  result.item_at_ = std::move(item_at);
  return result;
}

void JsonValue::add(std::string_view key, JsonValue value) {
  keys_.push_back(JsonValue(key).text_ + ": ");
  push(std::move(value));
}

void JsonValue::add_unless_empty(Members members) {
  for (const auto& [key, value] : members) {
    if (value.is_container() ? value.size() > 0 : value.text_ != "0" && value.text_ != "\"\"")
      add(key, value);
  }
}

JsonValue JsonValue::on_lines() && {
  on_lines_ = true;
  return std::move(*this);
}

void JsonValue::write(const Sink& sink, const std::string& margin) const {
  if (size() == 0) return sink(text_);
  const std::string inner = on_lines_ ? margin + "  " : margin;
  const std::string separator = on_lines_ ? "," + inner : ", ";
  sink(text_.front() + (on_lines_ ? inner : ""));
  for (int64_t i = 0; i < size(); ++i) {
    if (i > 0) sink(separator);
    if (!keys_.empty()) sink(keys_[i]);
    if (item_at_) {
      item_at_(i).write(sink, inner);
    } else {
      items_[i].write(sink, inner);
    }
  }
  sink((on_lines_ ? margin : "") + text_.back());
}

std::string JsonValue::text() const {
  std::string result;
  write([&](std::string_view part) { result += part; });
  return result;
}

}  // namespace tilecheck::reference
