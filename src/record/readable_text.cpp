#include "record/readable_text.hpp"

#include <re2/re2.h>

#include <algorithm>

#include "record/layout.hpp"
#include "record/markdown.hpp"
#include "record/note_names.hpp"
#include "support/text.hpp"
#include "text/markup.hpp"

namespace memoor {
namespace {

/// Base64 from this length is not searched. A public key is still given to a model, as it is below the second.
constexpr size_t kUnsearchedBase64Bytes = 80, kUnreadBase64Bytes = 1'200;

bool is_written_note(const Record& record) {
  if (record.client.empty() || is_markdown(record.id)) return true;
  // Only a header that someone wrote has unknown keys, apart from the metadata of other programs' memories.
  if (!record.source.starts_with("import:")) return !record.other_fields.empty();
  return record.source == "import:markdown" || record.source == "import:basic-memory";
}

bool is_excalidraw_drawing(const Record& record) { return record.other_fields.contains(R"("excalidraw-plugin":)"); }

/// A value on one line. An unquoted wiki link, which YAML reads as a nested list, gives its name.
std::string property_value(const Json& value) {
  static const RE2 no_words(
      R"((?i)\{\{.*\}\}|\S*\.(?:png|jpe?g|gif|webp|svg|avif)(?:\?\S*)?|!?\[\[.*\.(?:png|jpe?g|gif|webp|svg|avif)\]\])");
  if (value.is_string()) {
    std::string text(trim(without_markup(value.get_ref<const std::string&>())));
    std::ranges::replace(text, '\n', ' ');
    return RE2::FullMatch(text, no_words) ? "" : text;
  }
  std::vector<std::string> parts;
  for (auto item = value.begin(); item != value.end(); ++item) {
    if (std::string part = property_value(*item); !part.empty())
      parts.push_back(value.is_object() ? fmt("{} {}", item.key(), part) : std::move(part));
  }
  return join(parts, ", ");
}

/// Besides editors' own properties: the note's times, which its label has, marks of privacy, and an import's keys.
bool is_bookkeeping(const std::string& name, const std::string& value) {
  static const RE2 own("(?i)source_(?:path|id)|unread_header|private|私密|私有|隐私|保密");
  static const RE2 time(R"((?i)(?:date[-_ ]?)?(?:created?|creation|(?:last[-_ ]?)?(?:modified|updated?)|modification))"
                        R"((?:[-_ ]?(?:at|on|date|time))?|[cm]time|lastmod|(?:创建|修改|更新)(?:时间|日期))");
  if (is_editor_property(name) || RE2::FullMatch(name, own) || (name == "type" && value == "note")) return true;
  if (RE2::FullMatch(name, time)) return std::ranges::any_of(value, is_digit);
  return ascii_lower(name) == "date" && parse_timestamp(truncate(value, 100));
}

/// The content of a note without its markup, or nothing if only headings and empty bullets would be left.
std::string prose_of_note(const Record& record) {
  static const RE2 drawing(R"((?s)==⚠[^\n]*|(?:^|\n)(?:%%\n)?#+ (?:Excalidraw Data|Text Elements|Drawing)\n.*)");
  static const RE2 known_properties(R"((?im)^(?:title::.*|private::? *\w+ *)(?:\n|$))");
  std::string text = record.content;
  if (is_excalidraw_drawing(record)) RE2::GlobalReplace(&text, drawing, "");
  text = without_markup(text);
  if (text.contains("::")) RE2::GlobalReplace(&text, known_properties, "");
  text = normalize_content(without_encoded_data(std::move(text), kUnreadBase64Bytes));

  const std::string searched = searchable_text(record, text);
  std::vector<std::string_view> lines = split_at_line_ends(searched);
  std::erase_if(lines, [](std::string_view line) { return !has_substance(line); });
  const auto is_prose = [](const std::string_view& line) { return has_prose({&line, 1}); };
  // A record that someone gave an id is meant to be one, even if it is only a heading.
  const bool may_be_heading = !is_markdown(record.id) && record.client.empty();
  return (may_be_heading ? !lines.empty() : std::ranges::any_of(lines, is_prose)) ? text : "";
}

std::string list_of_properties(const Record& record, bool with_labels) {
  std::vector<std::string> lines;
  const auto add = [&](std::string name, const Json& value) {
    // The header's reader puts this before a key that is also one of Memoor's.
    if (name.starts_with(kOwnKeyPrefix)) name.erase(0, kOwnKeyPrefix.size());
    const std::string text = property_value(value);
    if (!text.empty() && !is_bookkeeping(name, text)) lines.push_back(fmt("- {}: {}", name, text));
  };
  const Json others = other_fields_of(record);
  for (auto other = others.begin(); other != others.end(); ++other) add(other.key(), *other);
  // Until Memoor has changed a note, these fields hold the writer's own words, as in `client: Acme`.
  const bool is_untouched = is_markdown(record.id) && !record.updated_at && record.supersedes.empty();
  if (is_untouched) add("client", record.client);
  if (is_untouched || others.contains("source_path")) {
    add("model", record.model);
    if (!record.source.starts_with("import:") && !record.source.contains("://")) add("source", record.source);
  }
  if (with_labels && !is_excalidraw_drawing(record)) {
    add("tags", record.tags);
    add("aliases", record.aliases);
  }
  return without_encoded_data(join(lines, "\n"), kUnreadBase64Bytes);
}

}  // namespace

std::string properties_text(const Record& record) {
  return is_written_note(record) ? list_of_properties(record, false) : "";
}

ReadableText readable_text(const Record& record) {
  const bool is_note = is_written_note(record);
  ReadableText readable{is_note ? prose_of_note(record) : without_encoded_data(record.content, kUnreadBase64Bytes)};
  readable.is_partial = readable.text.size() != record.content.size();
  const std::string properties = is_note ? list_of_properties(record, readable.text.empty()) : "";
  if (!properties.empty()) readable.text.insert(0, readable.text.empty() ? properties : properties + "\n\n");
  return readable;
}

std::string searchable_text(const Record& record, std::string_view readable) {
  return without_encoded_data(is_written_note(record) ? without_link_targets(readable) : std::string(readable),
                              kUnsearchedBase64Bytes);
}

bool has_substance(std::string_view text) {
  static const RE2 substance(R"([^\s\pZ\pC>*+_|\[\]…\x{FFFD}-])");
  const auto is_letter = [](char byte) { return byte >= 'a' && byte <= 'z'; };
  return std::ranges::any_of(text, is_letter) || RE2::PartialMatch(text, substance);
}

}  // namespace memoor
