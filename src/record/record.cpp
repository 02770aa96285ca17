#include "record/record.hpp"

#include <re2/re2.h>

#include <algorithm>

#include "record/field_changes.hpp"
#include "record/layout.hpp"
#include "support/crypto.hpp"
#include "support/text.hpp"
#include "text/lines.hpp"
#include "text/wording.hpp"

namespace memoor {
namespace {

Json json_of(const std::string& text) { return text.empty() ? Json() : Json(text); }
Json json_of(const std::optional<Timestamp>& time) { return time ? Json(format_timestamp(*time)) : Json(); }
Json json_of(const Named auto& value) { return name_of(value); }
Json json_of(const auto& value) { return value; }

}  // namespace

const RecordField* find_record_field(std::string_view key) {
  const auto same = [](char typed, char known) {
    return known == '_' ? typed == '_' || typed == '-' || typed == ' ' : typed == known || typed == known - 'a' + 'A';
  };
  const auto* found = std::ranges::find_if(
      kRecordFields, [&](const RecordField& field) { return std::ranges::equal(key, field.name, same); });
  return found == kRecordFields.end() ? nullptr : found;
}

Json other_fields_of(const Record& record) {
  if (record.other_fields.empty()) return Json::object();
  auto others = parse_json(record.other_fields);
  if (!others || !others->is_object()) return Json::object();
  for (auto member = others->begin(); member != others->end();) {
    member = find_record_field(member.key()) != nullptr ? others->erase(member) : std::next(member);
  }
  return *std::move(others);
}

Result<std::string> parse_scope(std::string_view text) {
  static const RE2 project(R"(project\s*:\s*([^\pC,]+))");
  static const RE2 short_enough(".{1,200}");
  std::string folded(trim(fold(text)));
  if (folded == kGlobalScope || folded == kUserScope) return folded;
  if (std::string name; RE2::FullMatch(folded, project, &name) && RE2::FullMatch(name, short_enough)) {
    return std::string(kProjectPrefix) + name;
  }
  return fail(Code::invalid_request, msg("field.bad_scope", "{} is not a scope.", quote(text)),
              msg("field.scope_form",
                  "Use `global`, `user` or `project:<name>`, with a name of up to 200 characters and no commas."));
}

Result<std::string> parse_domain(std::string_view text) {
  static const RE2 name(R"([\pL\pN][\pL\pM\pN_-]*)");
  constexpr size_t kMaxDomainBytes = 64;
  std::string folded(trim(fold(text)));
  if (folded.size() > kMaxDomainBytes || !RE2::FullMatch(folded, name)) {
    return fail(
        Code::invalid_request, msg("field.bad_domain", "{} is not a domain's name.", quote(text)),
        msg("field.domain_form", "Use up to 64 bytes of letters, digits, `-` and `_`, such as `projects` or `读书`."));
  }
  if (folded == kRetiredFolder || is_device_name(folded)) {
    return fail(Code::invalid_request,
                msg("field.reserved_domain", "The name {} is reserved, so no domain can have it.", quote(text)),
                msg("common.choose_another_name", "Choose another name."));
  }
  return folded;
}

Result<std::string> parse_user_id(std::string_view text) {
  text = trim(text);
  if (text.empty())
    return fail(Code::invalid_request, msg("field.blank_user", "`user_id` is blank."),
                msg("field.name_user", "Name a user, or leave the field out."));
  TRY(check_line("user_id", text, kMaxNameBytes));
  return std::string(text);
}

std::string normalize_content(std::string_view text) {
  const std::string_view core = trim(text);
  if (core.empty()) return {};
  // The first line keeps its indentation, which means something in Markdown.
  const auto lead = static_cast<size_t>(core.data() - text.data());
  text = text.substr(0, lead + core.size());
  text.remove_prefix(text.find_last_of("\r\n", lead) + 1);
  return with_line_ends(text, "\n");
}

std::string text_key(std::string_view content) { return sha256(compose(trim(content))).substr(0, 32); }

std::string repeat_key(std::string_view content) { return sha256(folded_words(content)).substr(0, 32); }

Json to_json(const Record& record) {
  Json json = Json::object();
  // An ordered object copies all its members each time that it grows.
  json.get_ref<Json::object_t&>().reserve(kRecordFields.size() + kReservedReplyKeys.size());
  json["id"] = record.id;
  json["content"] = record.content;
  for (const RecordField& field : kRecordFields) {
    json[field.name] = std::visit([&](auto member) { return json_of(record.*member); }, field.member);
  }
  Json others = other_fields_of(record);
  for (auto member = others.begin(); member != others.end(); ++member) {
    if (!find_name(kReservedReplyKeys, member.key())) json[member.key()] = std::move(*member);
  }
  return json;
}

}  // namespace memoor
