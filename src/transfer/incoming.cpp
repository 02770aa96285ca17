#include "transfer/incoming.hpp"

#include <algorithm>

#include "memory/requests.hpp"
#include "memory/write/operations.hpp"
#include "record/field_changes.hpp"
#include "record/field_table.hpp"
#include "record/layout.hpp"
#include "record/request.hpp"
#include "support/crypto.hpp"
#include "support/format.hpp"
#include "support/members.hpp"
#include "support/text.hpp"
#include "text/text_key.hpp"
#include "transfer/transfer.hpp"

namespace memoor {
namespace {

/// A header holds every scalar as text.
Json as_typed(Json value) {
  if (value.is_primitive()) return value.is_string() || value.is_null() ? value : Json(dump(value));
  for (Json& part : value) part = as_typed(std::move(part));
  return value;
}

struct Members {
  Json known = Json::object();
  Json others = Json::object();
};

Members sort_members(const Json& item) {
  Members sorted;
  for (auto one = item.begin(); one != item.end(); ++one) {
    const std::string& key = one.key();
    if (const RecordField* field = find_record_field(key)) {
      const bool is_text = std::holds_alternative<std::string Record::*>(field->member);
      sorted.known[field->name] = is_text && one->is_number() ? Json(dump(*one)) : *one;
    } else if (key == "content") {
      sorted.known[key] = *one;
    } else if (key == kShadowedFields && one->is_object()) {
      for (auto inner = one->begin(); inner != one->end(); ++inner) sorted.others[inner.key()] = as_typed(*inner);
    } else if (!std::ranges::contains(kReservedReplyKeys, key)) {
      sorted.others[key] = as_typed(*one);
    }
  }
  return sorted;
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

/// The record of a client that may not restore what the server sets, under the limits of any other `ADD`.
Result<Record> claimed_record(const access::Client& caller, Json known) {
  known.erase("superseded_at");
  const Transaction transaction = TRY(read_request_item({.form = Form::memory}, known, OnSimilar::keep)).transaction;
  Record record = new_record(caller, transaction, {}, now());
  record.id = transaction.record_id;
  return record;
}

/// An owner's record is held only to what a page can say, since a note written by hand must come back too.
Result<Record> restored_record(const access::Client& caller, const Json& known) {
  Record record;
  Fields fields(known);
  for (const RecordField& field : kRecordFields) {
    std::visit([&](auto part) { read_field(fields, field.name, record.*part); }, field.member);
  }
  const auto content = fields.text("content");
  TRY(fields.finish());
  if (!content) return fail(Code::invalid_request, "It has no text.");
  if (content->size() > vault::kMaxPageBytes) return fail(Code::too_large, "Its text is longer than 8 MiB.");
  if (content->contains('\0')) return fail(Code::invalid_request, "Its text holds a NUL character.");
  record.content = normalize_content(*content);
  if (record.id.empty() && trim(fold(truncate(record.content, kMaxLineBytes))).empty()) {
    return fail(Code::invalid_request, "It has no text.");
  }
  TRY(check_line("id", record.id, kMaxLineBytes));
  record.scope = TRY(parse_scope(truncate(record.scope, kMaxLineBytes)));
  if (!record.domain.empty()) record.domain = TRY(parse_domain(truncate(record.domain, kMaxLineBytes)));
  if (!known.contains("client")) record.client = caller.name;
  if (!known.contains("source")) record.source = caller.name;
  if (!record.starts()) record.recorded_at = Timestamp{now()};
  return record;
}

void override_members(Json& known, const FieldChanges& overrides) {
  if (overrides.scope) known["scope"] = *overrides.scope;
  if (overrides.user_id) known["user_id"] = *overrides.user_id;
  if (overrides.domain && text_of(known, "domain") != kSessionsDomain) known["domain"] = *overrides.domain;
  if (overrides.privacy && member(known, "privacy").is_null()) known["privacy"] = name_of(*overrides.privacy);
}

/// The path, if it is safe as a page for this record.
std::string usable_path(const std::string& path, const Record& record) {
  const std::string retired = fmt("{}/", kRetiredFolder);
  const std::string prefix = is_retired(record.status) && path.starts_with(retired) ? retired : "";
  const auto page = parse_target(std::string_view(path).substr(prefix.size()));
  return page ? prefix + *page : "";
}

}  // namespace

std::string digest_of(const access::Client& caller, const Record& record) {
  const Json said = {caller.is_owner() ? "" : caller.name,
                     record.user_id,
                     record.scope,
                     record.title,
                     text_key(record.content),
                     record.domain == kSessionsDomain,
                     is_retired(record.status),
                     record.expire_at.transform(format_timestamp).value_or("")};
  return sha256(dump(said)).substr(0, 12);
}

Result<Incoming> read_incoming(const access::Client& caller, const Json& item, const FieldChanges& overrides,
                               const Policy& policy) {
  if (!item.is_object()) return fail(Code::invalid_request, "It is not a JSON object.");
  auto [known, others] = sort_members(item);
  override_members(known, overrides);
  // A note with no date of its own is dated by its arrival, which a new vault would not know.
  const Json& arrived = member(item, "created_at");
  if (member(known, "recorded_at").is_null() && member(known, "effective_at").is_null() && !arrived.is_null()) {
    known["recorded_at"] = arrived;
  }
  TRY(refuse_secrets(known));
  TRY(refuse_secrets(others));

  Record record = TRY(caller.is_owner() ? restored_record(caller, known) : claimed_record(caller, known));
  if (!others.empty()) {
    record.other_fields = dump(others);
    // A key and its value can be a secret together.
    const std::string header = render_block({.id = "fields", .other_fields = record.other_fields});
    TRY(refuse_secret("fields", header));
    // Such as `private: true`.
    for (const PageEntry& entry : parse_page("fields.md", header).entries) {
      if (entry.record.privacy > Privacy::internal) record.privacy = std::max(record.privacy, entry.record.privacy);
    }
  }
  record.privacy = std::max(record.privacy, overrides.privacy.value_or(Privacy::open));
  if (record.domain.empty()) record.domain = apply_policy(record, "", {}).domain;
  const std::string folder = folder_of_domain(record.domain);
  Incoming incoming{.record = apply_policy(std::move(record), folder + "/new.md", policy)};
  incoming.named = !incoming.record.id.empty();
  if (!incoming.named) incoming.record.id = "i-" + digest_of(caller, incoming.record);
  if (const std::string path = text_of(item, "path"); caller.is_owner() && !path.empty() && !overrides.domain) {
    TRY(refuse_secret("path", path));
    incoming.path = usable_path(path, incoming.record);
  }
  return incoming;
}

}  // namespace memoor
