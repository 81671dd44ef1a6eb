#include "reference/files/json.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <nlohmann/json.hpp>

#include "reference/files/files.h"
#include "reference/files/json_dialect.h"
#include "reference/formats/encoding.h"
#include "reference/limits.h"
#include "reference/numbers/number_text.h"

namespace tilecheck::reference {
namespace {

/// Builds the tree, with each number that is not a plain integer held as its text in a binary
/// node: the library's own tree would round it to f64 and drop the sign of -0.
class TreeBuilder final : public Json::json_sax_t {
 public:
  explicit TreeBuilder(Json& root) : root_(root) {}

  bool null() override { return add(nullptr); }
  bool boolean(bool value) override { return add(value); }
  // Only a number with a minus sign comes here.
  bool number_integer(int64_t value) override { return value == 0 ? add_text("-0") : add(value); }
  bool number_unsigned(uint64_t value) override { return add(value); }
  bool number_float(double /*value*/, const std::string& text) override { return add_text(text); }
  bool string(std::string& value) override {
    return is_bare_number(value) ? add_text(value.substr(1)) : add(std::move(value));
  }
  bool binary(Json::binary_t& /*value*/) override { return false; }
  bool start_object(size_t /*size*/) override { return open(Json::object()); }
  bool start_array(size_t /*size*/) override { return open(Json::array()); }
  bool end_object() override { return end_array(); }

  bool end_array() override {
    open_.pop_back();
    return true;
  }

  bool key(std::string& name) override {
    if (open_.back()->contains(name)) throw InputError("repeated key " + quoted_excerpt(name));
    if (std::ssize(*open_.back()) >= limits::kTensors) {
      throw InputError(fmt::format("required at most {} keys in an object", limits::kTensors));
    }
    key_ = std::move(name);
    return true;
  }

  bool parse_error(size_t /*position*/, const std::string& /*token*/,
                   const Json::exception& error) override {
    const std::string_view message = error.what();
    throw InputError(std::string(message.substr(message.find(']') + 2, 300)));
  }

 private:
  Json& slot() {
    if (open_.empty()) return root_;
    return open_.back()->is_array() ? open_.back()->emplace_back() : (*open_.back())[key_];
  }

  bool add(Json value) {
    slot() = std::move(value);
    return true;
  }

  bool add_text(const std::string& text) { return add(Json::binary({text.begin(), text.end()})); }

  bool open(Json container) {
    if (std::ssize(open_) >= limits::kNesting) {
      throw InputError(fmt::format("required at most {} levels of nesting", limits::kNesting));
    }
    open_.push_back(&(slot() = std::move(container)));
    return true;
  }

  Json& root_;
  std::vector<Json*> open_;
  std::string key_;
};

std::optional<std::string> path_to(const Json& node, const Json* target) {
  if (&node == target) return "";
  if (!node.is_structured()) return std::nullopt;
  for (const auto& item : node.items()) {
    if (const auto rest = path_to(item.value(), target)) {
      return (node.is_array() ? "[" + item.key() + "]" : "." + item.key()) + *rest;
    }
  }
  return std::nullopt;
}

}  // namespace

std::string dump(const Json& json, bool indented) {
  return json.dump(indented ? 2 : -1, ' ', false, Json::error_handler_t::replace);
}

bool is_json_number(std::string_view text) { return Json::parse(text, nullptr, false).is_number(); }

struct Field::Document {
  std::string source;
  Json root;
};

Field Field::parse(std::string_view text, std::string source) {
  auto document = std::make_shared<Document>(Document{std::move(source), nullptr});
  const auto build = [&](const auto& input) {
    TreeBuilder builder(document->root);
    Json::sax_parse(in_standard_json(input), &builder, Json::input_format_t::json, true,
                    /*ignore_comments=*/true);
  };
  try {
    if (text.starts_with("\xff\xfe")) {  // UTF-16, as Windows PowerShell's `>` writes.
      std::u16string units(text.size() / 2, u'\0');
      std::memcpy(units.data(), text.data(), 2 * units.size());
      build(std::u16string_view(units));
    } else {
      build(text);
    }
  } catch (const InputError& error) {
    throw InputError(document->source + ": " + error.what());
  }
  const Json* root = &document->root;
  return {std::move(document), root};
}

Field Field::load(const std::filesystem::path& path) {
  return parse(read_file(path), path.string());
}

bool Field::is_object() const { return node_->is_object(); }
bool Field::is_array() const { return node_->is_array(); }
bool Field::is_string() const { return node_->is_string(); }
bool Field::is_number() const { return node_->is_number() || node_->is_binary(); }
bool Field::is_boolean() const { return node_->is_boolean(); }
bool Field::is_null() const { return node_->is_null(); }

const std::string& Field::string() const {
  if (!is_string()) fail("a string");
  return node_->get_ref<const std::string&>();
}

bool Field::boolean() const {
  if (!is_boolean()) fail("true or false");
  return node_->get<bool>();
}

int64_t Field::integer(int64_t min, int64_t max) const {
  if (is_number()) {
    if (const auto bits = exact_integer(parse_number(number_text()), Type::i64)) {
      const auto value = static_cast<int64_t>(*bits);
      if (value >= min && value <= max) return value;
    }
  }
  fail(min == INT64_MIN ? "a whole number that fits i64"
                        : fmt::format("a whole number from {} to {}", min, max));
}

uint64_t Field::unsigned_integer() const {
  const auto value =
      is_number() ? exact_integer(parse_number(number_text()), Type::u64) : std::nullopt;
  if (!value) fail("a whole number that fits u64");
  return *value;
}

double Field::real() const {
  if (!is_number()) fail("a number");
  return to_double(parse_number(number_text()));
}

std::string Field::number_text() const {
  if (node_->is_binary()) return {node_->get_binary().begin(), node_->get_binary().end()};
  if (node_->is_number_unsigned()) return std::to_string(node_->get<uint64_t>());
  if (node_->is_number()) return std::to_string(node_->get<int64_t>());
  if (!is_string()) fail("a number");
  return string();
}

size_t Field::one_of(std::string_view what, std::span<const std::string_view> names) const {
  const std::string& name = string();
  return located([&] { return find_name(what, name, names); });
}

std::vector<Field> Field::items() const {
  if (!is_array()) fail("an array");
  std::vector<Field> fields;
  fields.reserve(node_->size());
  for (const Json& item : *node_) fields.push_back({document_, &item});
  return fields;
}

std::vector<Field> Field::one_or_many() const { return is_array() ? items() : std::vector{*this}; }

std::vector<int64_t> Field::integers() const {
  std::vector<int64_t> values;
  for (const Field& item : items()) values.push_back(item.integer());
  return values;
}

std::vector<std::pair<std::string, Field>> Field::members() const {
  if (!is_object()) fail("an object");
  std::vector<std::pair<std::string, Field>> fields;
  for (const auto& item : node_->items())
    fields.emplace_back(item.key(), Field(document_, &item.value()));
  return fields;
}

std::optional<Field> Field::find(std::string_view key) const {
  if (!is_object()) fail("an object");
  const auto found = node_->find(std::string(key));
  if (found == node_->end()) return std::nullopt;
  return Field(document_, &*found);
}

Field Field::at(std::string_view key) const {
  if (auto field = find(key)) return *std::move(field);
  fail_with(fmt::format("required the key \"{}\", which is missing", key));
}

void Field::allow_keys(const std::vector<std::string_view>& keys) const {
  for (const auto& member : members())
    located([&] { return find_name("key", member.first, keys); });
}

void Field::require_format(int64_t newest) const {
  const auto format = find("format");
  if (format && format->integer(1) > newest) {
    format->fail(fmt::format("format {} or older; a later tilecheck wrote this", newest));
  }
}

void Field::fail(std::string_view required) const {
  std::string found = is_array() ? fmt::format("an array of {}", node_->size()) : "an object";
  if (is_number()) found = number_text().substr(0, 60);
  if (is_string()) found = quoted_excerpt(string());
  if (is_boolean() || node_->is_null()) found = node_->dump();
  fail_with(fmt::format("required {}, found {}", required, found));
}

void Field::fail_with(std::string_view message) const {
  const std::string path = path_to(document_->root, node_).value_or("");
  const std::string place = path.empty() ? "" : path.substr(path[0] == '.' ? 1 : 0) + ": ";
  throw InputError(fmt::format("{}: {}{}", document_->source, place, message));
}

}  // namespace tilecheck::reference
