// The writer of every JSON file and of all that `--json` prints. It does not go through the
// library's tree, which would round a constant's digits and has one layout for a whole document.
#pragma once

#include <concepts>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace tilecheck::reference {

/// A value to be written. It takes one line, unless `on_lines` says otherwise.
class JsonValue {
 public:
  using Members = std::initializer_list<std::pair<std::string_view, JsonValue>>;
  using Sink = std::function<void(std::string_view)>;

  JsonValue() : text_("null") {}
  template <std::integral Integer>
  JsonValue(Integer value) : text_(std::to_string(value)) {}
  JsonValue(bool value) : text_(value ? "true" : "false") {}
  /// A value that is not finite becomes the string "nan", "inf" or "-inf".
  JsonValue(double value);
  /// Bytes that are not UTF-8 become U+FFFD.
  JsonValue(std::string_view text);
  JsonValue(const std::string& text) : JsonValue(std::string_view(text)) {}
  JsonValue(const char* text) : JsonValue(std::string_view(text)) {}

  /// Text that is JSON already, such as a number that must keep its digits.
  static JsonValue verbatim(std::string text);
  static JsonValue object(Members members = {});
  static JsonValue list(std::initializer_list<JsonValue> items = {});

  /// A list whose items are made as they are written, so that a long one takes no memory. What
  /// `item_at` refers to must last until then.
  static JsonValue lazy_list(int64_t size, std::function<JsonValue(int64_t)> item_at);

  /// A list of what `value_of` gives for each item.
  template <typename Range, typename ValueOf = std::identity>
  static JsonValue list_of(const Range& items, ValueOf value_of = {}) {
    JsonValue result = list();
    for (const auto& item : items) result.push(value_of(item));
    return result;
  }

  /// An object of what `value_of` gives for each value of a map.
  template <typename Map, typename ValueOf = std::identity>
  static JsonValue object_of(const Map& map, ValueOf value_of = {}) {
    JsonValue result = object();
    for (const auto& [key, value] : map) result.add(key, value_of(value));
    return result;
  }

  void push(JsonValue item) { items_.push_back(std::move(item)); }
  void add(std::string_view key, JsonValue value);
  /// Adds the members other than those that are 0, "", [] or {}.
  void add_unless_empty(Members members);

  /// Gives each item or member a line of its own, so that `git diff` can follow them.
  JsonValue on_lines() &&;

  void write(const Sink& sink, const std::string& margin = "\n") const;
  std::string text() const;
  /// The text of a whole file, with a line for each member.
  std::string document() && { return std::move(*this).on_lines().text() + "\n"; }

 private:
  int64_t size() const { return item_at_ ? lazy_size_ : std::ssize(items_); }
  bool is_container() const { return text_ == "[]" || text_ == "{}"; }

  std::string text_;  // A list or an object has only its brackets here.
  std::vector<std::string> keys_;
  std::vector<JsonValue> items_;
  std::function<JsonValue(int64_t)> item_at_;
  int64_t lazy_size_ = 0;
  bool on_lines_ = false;
};

}  // namespace tilecheck::reference
