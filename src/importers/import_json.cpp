#include "importers/import_json.hpp"

#include <algorithm>
#include <ranges>

#include "api/replies.hpp"
#include "api/requests.hpp"
#include "record/field_changes.hpp"
#include "record/readable_text.hpp"
#include "record/secrets.hpp"
#include "record/transaction.hpp"
#include "support/bad_characters.hpp"
#include "support/text.hpp"

namespace memoor::importers {
namespace {

/// In an export, holds the header's custom keys whose names clash with a memory's own members.
constexpr const char* kShadowedFields = "shadowed_fields";
constexpr const char* kHistory = "history";
constexpr std::array kOriginMembers = {"changed_at", "changed_by", "approved_by", "change"};
constexpr size_t kMaxOtherReadings = 8;

/// A header holds every scalar as text.
Json scalars_as_text(Json value) {
  if (value.is_primitive()) return value.is_string() || value.is_null() ? value : Json(dump(value));
  for (Json& part : value) part = scalars_as_text(std::move(part));
  return value;
}

/// A note's own header may have a key of that name, and exports without history give it as it is.
bool is_exported_history(const Json& value) {
  return value.is_array() && !value.empty() && value.front().contains("changed_at");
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
    } else if (!std::ranges::contains(kReservedReplyKeys, key) && key != kOtherReadings &&
               (key != kHistory || !is_exported_history(*one))) {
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
Result<Record> read_whole_record(const access::Client& caller, const Json& known, const Json& others) {
  Record record{.other_fields = others.empty() ? "" : dump(others)};
  Fields fields(known);
  for (const RecordField& field : kRecordFields) {
    std::visit([&](auto part) { read_field(fields, field.name, record.*part); }, field.member);
  }
  const auto content = fields.text("content");
  TRY(fields.finish());
  if (!content) return fail(Code::invalid_request, msg("import.no_text", "It has no text."));
  if (content->size() > vault::kMaxPageBytes)
    return fail(Code::too_large, msg("import.text_too_long", "Its text is longer than 8 MiB."));
  record.content = normalize_content(repair_text(*content));
  const bool has_properties =
      record.content.empty() && others.contains("source_path") && !readable_text(record).text.empty();
  if (record.id.empty() && !has_properties && trim(fold(truncate(record.content, kMaxLineBytes))).empty()) {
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

/// A note without a date is dated by when it reached its vault, which the new vault would not know.
void date_by_default(Json& known, const Json& created_at) {
  if (member(known, "recorded_at").is_null() && member(known, "effective_at").is_null() && !created_at.is_null()) {
    known["recorded_at"] = created_at;
  }
}

/// A note from a file counts as undated: its date may only say when the file was copied, and its name identifies it.
bool has_date(const Json& item) {
  if (item.contains("source_path")) return false;
  return std::ranges::any_of(std::array{"recorded_at", "effective_at", "session_at", "created_at"},
                             [&](const char* name) { return !member(item, name).is_null(); });
}

/// `created_at` dates a version that has no date, as it does its record.
Result<ExportedVersion> read_version(const access::Client& caller, Json json, const Json& created_at,
                                     const FieldChanges& overrides) {
  TRY(refuse_secrets(json));
  const auto time = parse_timestamp(text_of(json, "changed_at"));
  const vault::Origin origin{time.transform([](Timestamp one) { return one.instant; }), text_of(json, "changed_by"),
                             text_of(json, "approved_by"), text_of(json, "change")};
  for (const char* name : kOriginMembers) {
    TRY(check_line(name, text_of(json, name), kMaxNameBytes));
    if (json.is_object()) json.erase(name);
  }
  auto [known, others] = split_members(json.is_object() ? json : Json::object());
  override_members(known, overrides);
  date_by_default(known, created_at);
  Record record = TRY(read_whole_record(caller, known, others));
  TRY(refuse_secret("fields", render_block({.id = "fields", .other_fields = record.other_fields})));
  return ExportedVersion{std::move(record), origin};
}

Result<ImportItem> read_item(const access::Client& caller, const Json& json, const FieldChanges& overrides) {
  if (!json.is_object()) return fail(Code::invalid_request, msg("import.not_an_object", "It is not a JSON object."));
  auto [known, others] = split_members(json);
  override_members(known, overrides);
  const Json& created_at = member(json, "created_at");
  date_by_default(known, created_at);
  TRY(refuse_secrets(known));
  TRY(refuse_secrets(others));

  ImportItem item{.other_fields = others.empty() ? "" : dump(others),
                  .path = overrides.domain ? "" : text_of(json, "path"),
                  .source_path = text_of(json, "source_path"),
                  .has_date = has_date(json),
                  .has_privacy = !text_of(json, "privacy").empty()};
  for (const Json& reading : member(json, kOtherReadings) | std::views::take(kMaxOtherReadings)) {
    item.other_readings.push_back({text_of(reading, "title"), normalize_content(text_of(reading, "content"))});
  }
  if (const Json& history = member(json, kHistory); is_exported_history(history)) {
    for (const Json& version : history) item.history.push_back(read_version(caller, version, created_at, overrides));
  }
  if (caller.is_owner()) {
    item.memory = TRY(read_whole_record(caller, known, others));
  } else {
    known.erase("superseded_at");
    item.memory = TRY(read_request_item({.form = Form::memory}, known, OnSimilar::keep)).transaction;
  }
  return item;
}

Json saved_fields_json(const Record& record) {
  const Json all = to_json(record);
  Json shown;
  for (const char* name : {"title", "recorded_at", "scope", "kind", "status", "privacy"}) shown[name] = all.at(name);
  return shown;
}

/// Sets the members of an export that are no fields of the record. Custom keys that clash go to `kShadowedFields`.
Json with_own_members(Json line, const Record& record, const Json& own) {
  line.erase(kShadowedFields);
  if (!record.other_fields.empty()) {
    const Json shown = to_json(record), others = other_fields_of(record);
    for (auto other = others.begin(); other != others.end(); ++other) {
      const std::string& key = other.key();
      const bool is_reserved = key == "content" || key == kShadowedFields || key == kOtherReadings ||
                               (key == kHistory && is_exported_history(*other));
      if (!shown.contains(key) || is_reserved || own.contains(key)) line[kShadowedFields][key] = *other;
    }
  }
  line.update(own);
  return line;
}

Json version_json(const ExportedVersion& version) {
  const auto& [time, client, approved_by, outcome] = version.origin;
  return with_own_members(to_json(version.record), version.record,
                          {{"changed_at", or_null(time.transform(format_instant).value_or(""))},
                           {"changed_by", or_null(client)},
                           {"approved_by", or_null(approved_by)},
                           {"change", or_null(outcome)}});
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
    if (item.fields) one["fields"] = saved_fields_json(*item.fields);
    if (item.personal) {
      one["personal"] = {{"topic", name_of(item.personal->topic)},
                         {"excerpt", item.personal->excerpt},
                         {"kept_private", !receipt.opens_personal}};
    }
    if (item.cause) one.update(skip_json(*item.cause));
  }
  return {{"status", name_of(receipt.status)}, {"transactions", receipt.transactions}, {"results", std::move(results)}};
}

Json export_json(const Memory& memory, std::span<const ExportedVersion> history) {
  Json own = Json::object();
  for (const ExportedVersion& version : history) own[kHistory].push_back(version_json(version));
  return with_own_members(to_json(memory), memory.record, own);
}

}  // namespace memoor::importers
