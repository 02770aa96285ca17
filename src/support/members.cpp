#include "support/members.hpp"

#include "support/text.hpp"

namespace memoor {
namespace {

std::string display_text(const Json& value) {
  if (value.is_null()) return "";
  if (value.is_string()) return value.get<std::string>();
  if (!value.is_array()) return dump(value);
  std::vector<std::string> items;
  for (const Json& item : value) items.push_back(display_text(item));
  return join(items, ", ");
}

}  // namespace

const Json& member(const Json& object, std::string_view name) {
  static const Json none;
  const auto found = object.find(name);
  return found == object.end() ? none : *found;
}

std::string text_of(const Json& object, std::string_view name) { return display_text(member(object, name)); }

size_t count_of(const Json& object, std::string_view name) {
  const Json& value = member(object, name);
  return value.is_number_unsigned() ? value.get<size_t>() : 0;
}

}  // namespace memoor
