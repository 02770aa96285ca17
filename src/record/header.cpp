#include "record/header.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <charconv>

#include "record/field_changes.hpp"
#include "record/note_names.hpp"
#include "record/policy.hpp"
#include "record/yaml.hpp"
#include "support/text.hpp"

namespace memoor {
namespace {

using List = std::vector<std::string>;

constexpr size_t kMaxMembers = 1'000;

/// Matches the `#` of `#tag`. People write tags that way in a header too, but YAML would read a comment.
const RE2& tag_prefix() {
  static const RE2 pattern(R"re((^|[\s\[,"'，、])#([^\s#]))re");
  return pattern;
}

/// Whether unreadable text mentions a field that controls access to the record.
bool mentions_access_field(std::string_view text) {
  static const RE2 pattern(R"re((?i)\b(?:privacy|scope|user[-_ ]id)["']?\s*[:：=]|\bprivacy\b)re");
  return RE2::PartialMatch(text, pattern);
}

/// Whether a key that names no field was meant to be `privacy`.
bool is_misspelt_privacy(std::string_view key, const Json& value) {
  constexpr std::array<std::string_view, 1> kName = {"privacy"};
  return value.is_string() && parse_privacy(value.get_ref<const std::string&>()) > Privacy::internal &&
         closest_name(kName, key);
}

/// The text of a string, or of a list of one string, which some editors write in its place. Otherwise empty.
std::string single_text(const Json& value) {
  const Json& single = value.is_array() && value.size() == 1 ? value[0] : value;
  return single.is_string() ? single.get<std::string>() : "";
}

/// Whether a `status` belongs to another program, as `draft` does, and is not a typo for one of Memoor's.
bool is_foreign_status(const Json& value) {
  const std::string text = single_text(value);
  return !text.empty() && !closest_name(kStatusNames, text);
}

/// Whether the value is an unfilled placeholder from an Obsidian or Templater template.
bool is_placeholder(std::string_view typed) {
  return (typed.starts_with("{{") && typed.contains("}}")) || (typed.starts_with("<%") && typed.contains("%>"));
}

/// The items of a list that was typed as one string. Tags may also be separated by spaces alone.
List split_list(const std::string& text, const RecordField& field) {
  static const RE2 wide_comma("[，、]");
  std::string plain = text;
  RE2::GlobalReplace(&plain, wide_comma, ",");
  List items;
  for (const auto piece : split(plain, field.name == "tags" && !plain.contains(',') ? ' ' : ',')) {
    if (!is_blank(piece)) items.emplace_back(trim(piece));
  }
  return items;
}

// Each `assign` sets a field from its text. On failure it returns the end of the sentence "The value must be …".

Message assign(std::string& target, const std::string& text, const RecordField& field) {
  if (field.name == "id" && !check_line("id", text, kMaxLineBytes))
    return msg("expected.one_line", "one line of at most 1,000 bytes");
  if (field.name != "scope" && field.name != "domain") {
    target = text;
    return {};
  }
  const bool is_scope = field.name == "scope";
  // Folding is slow on a long run of accents, and no valid name is this long.
  const std::string_view start = truncate(text, kMaxLineBytes);
  auto name = is_scope ? parse_scope(start) : parse_domain(start);
  if (!name)
    return is_scope ? msg("expected.scope_form", "`global`, `user` or `project:<name>`")
                    : msg("expected.domain_form", "a name of letters, digits, `-` and `_`");
  target = *std::move(name);
  return {};
}

Message assign(List& target, const std::string& text, const RecordField& field) {
  target = split_list(text, field);
  return {};
}

Message assign(std::optional<Timestamp>& target, const std::string& text, const RecordField&) {
  target = parse_timestamp(truncate(text, kMaxLineBytes));
  return target ? Message() : msg("expected.date", "a date such as 2026-09-11, with or without a time");
}

Message assign(double& target, const std::string& text, const RecordField&) {
  double number = -1;
  const char* const end = text.data() + text.size();
  const bool fits = std::from_chars(text.data(), end, number).ptr == end && number >= 0 && number <= 1;
  if (!fits) return msg("expected.share", "a number from 0 to 1");
  target = number;
  return {};
}

Message assign(bool& target, const std::string& text, const RecordField&) {
  const auto flag = parse_flag(text);
  target = flag.value_or(false);
  return flag ? Message() : msg("expected.yaml_flag", "`true` or `false`");
}

template <Named E>
Message assign(E& target, const std::string& text, const RecordField&) {
  auto value = parse_name<E>(text);
  if constexpr (std::same_as<E, Privacy>) value = parse_privacy(text);
  if (!value) return msg("expected.one_of", "one of {}", join(names_of(target), ", "));
  target = *value;
  return {};
}

/// Returns false if an item is not text. An unquoted wiki link, which YAML reads as a nested list, counts as text.
bool add_items(List& list, const Json& items) {
  const auto is_single = [](const Json& value) { return value.is_array() && value.size() == 1; };
  for (const Json& item : items) {
    if (item.is_string()) {
      list.push_back(item.get<std::string>());
    } else if (is_single(item) && is_single(item[0]) && item[0][0].is_string()) {
      list.push_back(fmt("[[{}]]", item[0][0].get_ref<const std::string&>()));
    } else if (!item.is_null()) {
      return false;
    }
  }
  return true;
}

Message set_field(Record& record, const RecordField& field, const Json& value) {
  const auto* const list = std::get_if<ListMember>(&field.member);
  if (list != nullptr && value.is_structured()) {
    return value.is_array() && add_items(record.**list, value) ? Message() : msg("expected.names", "a list of names");
  }
  // Editors that show the header as a form save some single values as lists.
  const Json& single = value.is_array() && value.size() == 1 ? value[0] : value;
  if (single.empty()) return {};
  if (!single.is_string()) return msg("expected.single_value", "a single value");
  const auto& text = single.get_ref<const std::string&>();
  if (text.empty()) return {};
  return std::visit([&](auto member) { return assign(record.*member, text, field); }, field.member);
}

/// The fallback for a value that is not valid YAML: its first line, or for a list field, its items.
Json lenient_value(std::string_view typed, const RecordField* field) {
  static const RE2 punctuation(R"re([\[\]"']|(?m:^\s*- ))re");
  std::string text = with_line_ends(truncate(trim(typed), kMaxLineBytes), "\n");
  if (field != nullptr && std::holds_alternative<ListMember>(field->member)) {
    RE2::GlobalReplace(&text, punctuation, ",");
    return text;
  }
  return trim(std::string_view(text).substr(0, text.find('\n')));
}

class HeaderReader {
 public:
  HeaderReader(std::string_view path, const Header& header) : path_(path), has_id_(header.has_id) {}

  void read(const YamlMember& member) {
    const size_t at = member.lines.first;
    if (member.key.empty()) {
      return fault(at, msg("header.not_key_value", "This line of the header is not of the form `key: value`."),
                   mentions_access_field(member.typed));
    }
    const RecordField* const field = find_record_field(member.key);
    // An unknown key may be private text, so the message does not quote it.
    const auto report_value = [&](const Message& flaw) {
      const bool affects_access =
          (field != nullptr && field->has(field_flag::kControlsAccess)) || mentions_access_field(member.typed);
      has_status_fault_ = has_status_fault_ || (field != nullptr && field->name == "status");
      fault(at,
            field != nullptr ? msg("header.bad_value", "The value of `{}` {}.", field->name, flaw)
                             : msg("header.bad_unknown_value", "The value of this key {}.", flaw),
            affects_access);
    };
    const bool is_repeat =
        field != nullptr ? std::exchange(given_[field - kRecordFields.data()], true) : others_.contains(member.key);
    if (is_repeat) return report_value(msg("header.given_twice", "is given twice"));
    if (member.loose) report_value(msg("header.loose_colon", "must follow an ASCII colon and a space"));

    if (const auto typed = trim(member.typed); is_placeholder(typed) && !mentions_access_field(typed)) {
      if (field != nullptr)
        return report_value(msg("header.placeholder", "is a template's placeholder, which was not filled in"));
      others_[member.key] = typed;
      return;
    }

    auto value = field != nullptr && field->name == "tags" ? read_tags(member.typed) : read_yaml(member.typed);
    if (!value) {
      report_value(value.error());
      value = lenient_value(member.typed, field);
    }
    if (field == nullptr) {
      const Privacy asked = privacy_of_property(member.key, single_text(*value));
      minimum_privacy_ = std::max(minimum_privacy_, asked);
      if (asked == Privacy::open && is_misspelt_privacy(member.key, *value))
        fault(at, msg("header.misspelt_privacy", "This key seems to be a misspelt `privacy`."), true);
      others_[member.key] = *std::move(value);
    } else if (!has_id_ && field->name == "status" && is_foreign_status(*value)) {
      others_["note_status"] = *std::move(value);
    } else if (const auto expected = set_field(result_.record, *field, *value); !expected.empty()) {
      report_value(msg("header.must_be", "must be {}", expected));
      // In someone's own note, `kind: recipe` is still a property to find it by.
      if (!has_id_ && !field->has(field_flag::kControlsAccess) && field->name != "id")
        others_[fmt("{}{}", kOwnKeyPrefix, field->name)] = *std::move(value);
    } else if (field->name == "title" && result_.record.title.empty()) {
      result_.record.title = title_of_path(path_);
    }
  }

  /// Reports at most one fault for each line. A fault that `affects_access` makes the record `no-upload`.
  void fault(size_t at, Message message, bool affects_access) {
    has_access_fault_ = has_access_fault_ || affects_access;
    const int line = static_cast<int>(at + 1);
    if (!result_.faults.empty() && result_.faults.back().line == line) return;
    if (affects_access)
      message = concatenate(
          message, msg("header.counts_as_no_upload", "Until that is mended, the record counts as `no-upload`."));
    result_.faults.push_back({std::string(path_), line, std::move(message)});
  }

  ParsedHeader finish() && {
    Record& record = result_.record;
    if (!others_.empty()) record.other_fields = dump(others_);
    record.privacy = has_access_fault_ ? Privacy::no_upload : std::max(record.privacy, minimum_privacy_);
    // An unreadable `status` may be a misspelt `archived`, so the record must not count as current.
    if (has_status_fault_ && !record.id.empty() && !is_retired(record.status)) record.status = Status::unverified;
    return std::move(result_);
  }

 private:
  static std::expected<Json, Message> read_tags(std::string_view typed) {
    std::string text(typed);
    if (text.contains('#')) RE2::GlobalReplace(&text, tag_prefix(), R"(\1\2)");
    return read_yaml(text);
  }

  std::string_view path_;
  bool has_id_;
  ParsedHeader result_;
  Json others_;
  std::array<bool, kRecordFields.size()> given_{};
  Privacy minimum_privacy_ = Privacy::open;
  bool has_access_fault_ = false;
  bool has_status_fault_ = false;
};

/// Escapes each `#` that is part of a tag, because `read_tags` would remove it as the prefix of `#tag`.
std::string escape_tag_hashes(std::string yaml, const RecordField& field) {
  // Matches can overlap by one character, so one pass is not enough.
  for (bool more = field.name == "tags" && yaml.contains('#'); more;) {
    more = RE2::GlobalReplace(&yaml, tag_prefix(), R"(\1\\x23\2)") > 0;
  }
  return yaml;
}

std::string yaml_of(const std::string& text) { return text.empty() ? "" : yaml_text(text); }
std::string yaml_of(const List& list) { return list.empty() ? "" : yaml_value(list); }
std::string yaml_of(const std::optional<Timestamp>& time) { return time ? format_timestamp(*time) : ""; }
std::string yaml_of(Named auto value) { return std::string(name_of(value)); }
std::string yaml_of(double number) { return fmt("{}", number); }
std::string yaml_of(bool flag) { return flag ? "true" : "false"; }

}  // namespace

ParsedHeader read_header(std::string_view path, Lines lines, const Header& header, Lines body) {
  HeaderReader reader(path, header);
  if (!header.closed) {
    reader.fault(header.opener, msg("header.not_closed", "The header is not closed by a line of three dashes."),
                 mentions_access_field(text_of(body)));
  }
  const auto members = split_members(lines, header.yaml);
  for (const YamlMember& member : std::span(members).first(std::min(members.size(), kMaxMembers))) reader.read(member);
  if (members.size() > kMaxMembers) {
    reader.fault(members[kMaxMembers].lines.first, msg("header.too_many_keys", "The header has more than 1,000 keys."),
                 true);
  }
  return std::move(reader).finish();
}

std::string field_yaml(const Record& record, const RecordField& field) {
  return escape_tag_hashes(std::visit([&](auto member) { return yaml_of(record.*member); }, field.member), field);
}

std::string list_item_yaml(const RecordField& field, std::string_view item) {
  return escape_tag_hashes(yaml_text(item), field);
}

}  // namespace memoor
