#include "importers/import_json.hpp"

#include <algorithm>

#include "api/replies.hpp"
#include "api/requests.hpp"
#include "record/field_changes.hpp"
#include "record/secrets.hpp"
#include "record/transaction.hpp"
#include "support/text.hpp"

namespace memoor::importers {
namespace {

/// In an export, holds the header's custom keys whose names clash with a memory's own members.
constexpr const char* kShadowedFields = "shadowed_fields";

/// A header holds every scalar as text.
Json scalars_as_text(Json value) {
  if (value.is_primitive()) return value.is_string() || value.is_null() ? value : Json(dump(value));
  for (Json& part : value) part = scalars_as_text(std::move(part));
  return value;
}

struct ItemMembers {
  Json known = Json::object();
  Json others = Json::object();
};

ItemMembers split_members(const Json& item) {
  ItemMembers members;
  for (auto one = item.begin(); one != item.end(); ++one) {
    const std::string& key = one.key();
    if (const RecordField* field = find_record_field(key)) {
      const bool is_text = std::holds_alternative<std::string Record::*>(field->member);
      members.known[field->name] = is_text && one->is_number() ? Json(dump(*one)) : *one;
    } else if (key == "content") {
      members.known[key] = *one;
    } else if (key == kShadowedFields && one->is_object()) {
      for (auto inner = one->begin(); inner != one->end(); ++inner)
        members.others[inner.key()] = scalars_as_text(*inner);
    } else if (!std::ranges::contains(kReservedReplyKeys, key)) {
      members.others[key] = scalars_as_text(*one);
    }
  }
  return members;
}

template <class T>
void read_field(Fields& fields, std::string_view name, T& target) {
  if constexpr (std::is_same_v<T, std::string>) {
    if (auto text = fields.text(name); text && !text->empty()) target = *std::move(text);
  } else if constexpr (std::is_same_v<T, std::vector<std::string>>) {
    target = fields.list(name).value_or(target);
  } else if constexpr (std::is_same_v<T, std::optional<Timestamp>>) {
    if (const auto time = fields.timestamp(name)) target = time;
  } else if constexpr (std::is_same_v<T, double>) {
    target = fields.number(name, 0, 1).value_or(target);
  } else if constexpr (std::is_same_v<T, bool>) {
    target = fields.flag(name).value_or(target);
  } else {
    target = fields.choice<T>(name).value_or(target);
  }
}

/// Checks only the limits of a page, not those of a request, so that every note written by hand can be restored.
Result<Record> read_whole_record(const access::Client& caller, const Json& known) {
  Record record;
  Fields fields(known);
  for (const RecordField& field : kRecordFields) {
    std::visit([&](auto part) { read_field(fields, field.name, record.*part); }, field.member);
  }
  const auto content = fields.text("content");
  TRY(fields.finish());
  if (!content) return fail(Code::invalid_request, msg("import.no_text", "It has no text."));
  if (content->size() > vault::kMaxPageBytes)
    return fail(Code::too_large, msg("import.text_too_long", "Its text is longer than 8 MiB."));
  if (content->contains('\0'))
    return fail(Code::invalid_request, msg("import.text_has_nul", "Its text holds a NUL character."));
  record.content = normalize_content(*content);
  if (record.id.empty() && trim(fold(truncate(record.content, kMaxLineBytes))).empty()) {
    return fail(Code::invalid_request, msg("import.no_text", "It has no text."));
  }
  TRY(check_line("id", record.id, kMaxLineBytes));
  record.scope = TRY(parse_scope(truncate(record.scope, kMaxLineBytes)));
  if (!record.domain.empty()) record.domain = TRY(parse_domain(truncate(record.domain, kMaxLineBytes)));
  if (!known.contains("client")) record.client = caller.name;
  if (!known.contains("source")) record.source = caller.name;
  return record;
}

void override_members(Json& known, const FieldChanges& overrides) {
  if (overrides.scope) known["scope"] = *overrides.scope;
  if (overrides.user_id) known["user_id"] = *overrides.user_id;
  if (overrides.domain && text_of(known, "domain") != kSessionsDomain) known["domain"] = *overrides.domain;
  if (overrides.privacy && member(known, "privacy").is_null()) known["privacy"] = name_of(*overrides.privacy);
}

/// A note from a file counts as undated: its date may only say when the file was copied, and its name identifies it.
bool has_date(const Json& item) {
  if (item.contains("source_path")) return false;
  return std::ranges::any_of(std::array{"recorded_at", "effective_at", "session_at", "created_at"},
                             [&](const char* name) { return !member(item, name).is_null(); });
}

Result<ImportItem> read_item(const access::Client& caller, const Json& json, const FieldChanges& overrides) {
  if (!json.is_object()) return fail(Code::invalid_request, msg("import.not_an_object", "It is not a JSON object."));
  auto [known, others] = split_members(json);
  override_members(known, overrides);
  // A note without a date is dated by when it reached its vault, which the new vault would not know.
  const Json& created_at = member(json, "created_at");
  if (member(known, "recorded_at").is_null() && member(known, "effective_at").is_null() && !created_at.is_null()) {
    known["recorded_at"] = created_at;
  }
  TRY(refuse_secrets(known));
  TRY(refuse_secrets(others));

  ImportItem item{.other_fields = others.empty() ? "" : dump(others),
                  .path = overrides.domain ? "" : text_of(json, "path"),
                  .source_path = text_of(json, "source_path"),
                  .has_date = has_date(json),
                  .has_privacy = !text_of(json, "privacy").empty()};
  if (caller.is_owner()) {
    item.memory = TRY(read_whole_record(caller, known));
  } else {
    known.erase("superseded_at");
    item.memory = TRY(read_request_item({.form = Form::memory}, known, OnSimilar::keep)).transaction;
  }
  return item;
}

/// Finishes `fields`.
Result<FieldChanges> read_overrides(Fields& fields) {
  FieldChanges overrides{.domain = fields.text("domain"), .scope = fields.text("scope")};
  if (const std::string user = api::read_text(fields, "user_id"); !user.empty()) overrides.user_id = user;
  overrides.privacy = fields.choice<Privacy>("privacy");
  TRY(fields.finish());
  if (overrides.domain) overrides.domain = TRY(parse_domain(*overrides.domain));
  if (overrides.scope) overrides.scope = TRY(parse_scope(*overrides.scope));
  TRY(check_line("user_id", overrides.user_id.value_or(""), kMaxNameBytes));
  return overrides;
}

}  // namespace

Result<ImportRequest> read_import_request(const access::Client& caller, const Json& body) {
  Fields fields(api::or_empty(body));
  const Json* items = fields.json("memories");
  // No body is passed for the secret scan, because a secret refuses only its own item.
  WriteOptions options;
  api::read_write_options(fields, {}, "", "", options);
  const bool open_personal = fields.flag("open_personal").value_or(false);
  const FieldChanges overrides = TRY(read_overrides(fields));
  if (items == nullptr || !items->is_array())
    return fail(Code::invalid_request, msg("import.memories_not_a_list", "`memories` must be a list."));
  if (items->size() > kMaxTransactions) {
    return fail(Code::too_large,
                msg("import.too_many_memories", "`memories` has {} items, and the limit is {}.", items->size(),
                    kMaxTransactions),
                msg("request.send_several", "Send them in several requests."));
  }
  ImportRequest request{{}, options.reason, options.dry_run, open_personal, overrides.privacy.value_or(Privacy::open)};
  for (const Json& item : *items) request.items.push_back(read_item(caller, item, overrides));
  return request;
}

Json skip_json(const Error& error) {
  const Message cause = message_with_hint(error);
  return {{"code", name_of(error.code)}, {"cause", cause}, {"cause_keyed", cause.keyed()}};
}

Json receipt_json(const ImportReceipt& receipt) {
  Json results = Json::array();
  for (const ImportReceipt::Item& item : receipt.results) {
    Json& one = results.emplace_back(Json::object());
    one["outcome"] = name_of(item.outcome);
    if (!item.id.empty()) one["id"] = item.id;
    if (!item.note.empty()) {
      one["note"] = item.note;
      one["note_keyed"] = item.note.keyed();
    }
    if (item.personal) {
      one["personal"] = {{"topic", name_of(item.personal->topic)},
                         {"excerpt", item.personal->excerpt},
                         {"kept_private", !receipt.opens_personal}};
    }
    if (item.cause) one.update(skip_json(*item.cause));
  }
  return {{"status", name_of(receipt.status)}, {"transactions", receipt.transactions}, {"results", std::move(results)}};
}

Json export_json(const Memory& memory) {
  Json line = to_json(memory);
  if (memory.record.other_fields.empty()) return line;
  const Json shown = to_json(memory.record), others = other_fields_of(memory.record);
  line.erase(kShadowedFields);
  for (auto other = others.begin(); other != others.end(); ++other) {
    const std::string& key = other.key();
    if (!shown.contains(key) || key == "content" || key == kShadowedFields) line[kShadowedFields][key] = *other;
  }
  return line;
}

}  // namespace memoor::importers
