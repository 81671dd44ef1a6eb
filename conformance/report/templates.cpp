#include "conformance/report/templates.h"

#include <array>
#include <mustache.hpp>
#include <nlohmann/json.hpp>
#include <stdexcept>

#include "conformance/report/markup.h"

namespace tilecheck::conformance {
namespace {

namespace mustache = kainjow::mustache;

// Made from templates/ by the build, so that the program needs no files.
constexpr auto kTemplates = std::to_array<std::pair<std::string_view, std::string_view>>({
#include "templates.inc"
});

mustache::data template_data(const reference::Json& json) {
  if (json.is_object()) {
    mustache::data object;
    for (const auto& member : json.items()) object.set(member.key(), template_data(member.value()));
    return object;
  }
  if (json.is_array()) {
    mustache::list items;
    for (const auto& item : json) items.push_back(template_data(item));
    return items;
  }
  if (json.is_number()) return json.dump();
  if (const auto* text = json.get_ptr<const std::string*>(); text != nullptr && !text->empty())
    return *text;
  return json.is_boolean() && json.get<bool>();
}

/// Keeps the files apart from the data, so that a key is never taken for a template.
class TemplateContext final : public mustache::context<std::string> {
 public:
  using context::context;
  const mustache::data* get_partial(const std::string& stem) const override {
    return &files_.at(stem);
  }

 private:
  mustache::object files_ = [] {
    mustache::object files;
    for (const auto& [stem, text] : kTemplates) files.emplace(stem, std::string(text));
    return files;
  }();
};

}  // namespace

std::string render_template(std::string_view name, const reference::Json& data) {
  const mustache::data root = template_data(data);
  TemplateContext context(&root);
  mustache::mustache page("{{>" + std::string(name) + "}}");
  page.set_custom_escape(escaped);
  std::string html = page.render(context);
  if (!page.is_valid()) throw std::logic_error("a template is broken: " + page.error_message());
  return html;
}

}  // namespace tilecheck::conformance
