#include "record/field_changes.hpp"

#include <algorithm>

#include "record/policy.hpp"
#include "support/format.hpp"
#include "support/json.hpp"
#include "support/text.hpp"

namespace memoor {
namespace {

bool has_control(std::string_view text) {
  for (size_t offset = 0; offset < text.size();) {
    const char32_t character = next_char(text, offset);
    if (character < ' ' || (character >= 0x7f && character < 0xa0)) return true;
    if (character == U'\u2028' || character == U'\u2029') return true;
  }
  return false;
}

/// Reads the fields that can be cleared, and keeps the first fault in their text.
class ClearableFields {
 public:
  ClearableFields(Fields& fields, const Json& object, Nulls nulls) : fields_(fields), object_(object), nulls_(nulls) {}

  std::optional<std::string> line(std::string_view name, size_t limit) {
    const auto text = fields_.text(name);
    if (!text) return cleared<std::string>(name);
    if (state_) state_ = check_line(name, trim(*text), limit);
    return std::string(trim(*text));
  }

  std::optional<FieldChanges::List> list(std::string_view name, size_t item_limit) {
    const auto items = fields_.list(name);
    if (!items) return cleared<FieldChanges::List>(name);
    if (items->size() > kMaxListItems) {
      fields_.reject(name, fmt("a list of at most {} items", kMaxListItems));
      return std::nullopt;
    }
    FieldChanges::List distinct;
    for (const auto& item : *items) {
      if (state_) state_ = check_line(name, item, item_limit);
      if (!std::ranges::contains(distinct, item)) distinct.push_back(item);
    }
    return distinct;
  }

  std::optional<FieldChanges::Time> time(std::string_view name) {
    const auto time = fields_.timestamp(name);
    return time ? std::make_optional(time) : cleared<FieldChanges::Time>(name);
  }

  const Result<>& state() const { return state_; }

 private:
  template <class T>
  std::optional<T> cleared(std::string_view name) const {
    return nulls_ == Nulls::clear && object_.contains(name) ? std::make_optional(T()) : std::nullopt;
  }

  Fields& fields_;
  const Json& object_;
  Nulls nulls_;
  Result<> state_;
};

/// Checks the fields that every record has, and gives them their one spelling.
Result<> settle_names(FieldChanges& changes) {
  if (changes.domain) changes.domain = TRY(parse_domain(*changes.domain));
  if (changes.scope) changes.scope = TRY(parse_scope(*changes.scope));
  if (!changes.user_id) return {};
  changes.user_id = std::string(trim(*changes.user_id));
  if (changes.user_id->empty()) {
    return fail(Code::invalid_request, "`user_id` is blank.", "Name a user, or leave the field out.");
  }
  return check_line("user_id", *changes.user_id, kMaxNameBytes);
}

template <class T, class Field>
void assign(const std::optional<T>& change, Field& field) {
  if (change) field = *change;
}

}  // namespace

Result<> check_line(std::string_view name, std::string_view text, size_t limit) {
  if (text.size() > limit) {
    return fail(Code::invalid_request,
                fmt("`{}` has a value of {} bytes, and the limit is {}.", name, text.size(), limit), "Shorten it.");
  }
  if (!is_utf8(text)) return fail(Code::invalid_request, fmt("`{}` is not valid UTF-8.", name));
  if (has_control(text)) {
    return fail(Code::invalid_request, fmt("`{}` must be one line, with no control characters.", name));
  }
  return {};
}

Result<> check_text(std::string_view name, std::string_view text) {
  if (text.size() > kMaxContentBytes) {
    return fail(Code::too_large,
                fmt("`{}` is {} bytes long, and the limit is {}.", name, text.size(), kMaxContentBytes),
                "Split it into several records, or keep a pointer to the document.");
  }
  if (text.contains('\0')) {
    return fail(Code::invalid_request, fmt("`{}` holds a NUL character.", name), "Send text, not binary data.");
  }
  return {};
}

Result<std::string> read_content(std::string_view name, std::string_view text) {
  TRY(check_text(name, text));
  std::string content = tidy_content(text);
  // Folding turns wide and no-break spaces into plain ones, and drops invisible characters.
  if (trim(fold(content)).empty()) {
    return fail(Code::invalid_request, fmt("`{}` is blank.", name), "To retire a record, archive it.");
  }
  return content;
}

Result<FieldChanges> read_field_changes(Fields& fields, const Json& object, Nulls nulls) {
  ClearableFields clearable(fields, object, nulls);
  FieldChanges changes{
      .title = clearable.line("title", kMaxLineBytes),
      .domain = fields.text("domain"),
      .scope = fields.text("scope"),
      .user_id = fields.text("user_id"),
      .supersedes = clearable.line("supersedes", kMaxLineBytes),
      .superseded_by = clearable.line("superseded_by", kMaxLineBytes),
      .source_client = clearable.line("source_client", kMaxNameBytes),
      .model = clearable.line("model", kMaxNameBytes),
      .status = fields.choice<Status>("status"),
      .confidence = fields.choice<Confidence>("confidence"),
      .privacy =
          parse_privacy(fields.text("privacy").value_or("")).or_else([&] { return fields.choice<Privacy>("privacy"); }),
      .kind = fields.choice<Kind>("kind"),
      .importance = fields.number("importance", 0, 1),
      .pinned = fields.flag("pinned"),
      .recorded_at = fields.timestamp("recorded_at"),
      .updated_at = fields.timestamp("updated_at"),
      .effective_at = clearable.time("effective_at"),
      .expire_at = clearable.time("expire_at"),
      .session_at = clearable.time("session_at"),
      .ttl = fields.duration("ttl"),
      .depends_on = clearable.list("depends_on", kMaxLineBytes),
      .distinct_from = clearable.list("distinct_from", kMaxLineBytes),
      .tags = clearable.list("tags", kMaxNameBytes),
      .aliases = clearable.list("aliases", kMaxNameBytes),
  };
  // The server sets `client` from the token, so the caller's is only a claim.
  const auto client = clearable.line("client", kMaxNameBytes);
  if (client && !client->empty() && changes.source_client.value_or("").empty()) changes.source_client = client;

  TRY(fields.finish());
  TRY(clearable.state());
  TRY(settle_names(changes));
  if (changes.ttl && changes.expire_at.value_or(std::nullopt)) {
    return fail(Code::invalid_request, "`ttl` and `expire_at` both say when the record expires.", "Give only one.");
  }
  return changes;
}

void apply_fields(const FieldChanges& changes, Record& record, Instant time) {
  assign(changes.title, record.title);
  assign(changes.domain, record.domain);
  assign(changes.scope, record.scope);
  assign(changes.user_id, record.user_id);
  assign(changes.supersedes, record.supersedes);
  assign(changes.superseded_by, record.superseded_by);
  assign(changes.source_client, record.source_client);
  assign(changes.model, record.model);
  assign(changes.status, record.status);
  assign(changes.confidence, record.confidence);
  assign(changes.privacy, record.privacy);
  assign(changes.kind, record.kind);
  assign(changes.importance, record.importance);
  assign(changes.pinned, record.pinned);
  assign(changes.recorded_at, record.recorded_at);
  assign(changes.updated_at, record.updated_at);
  assign(changes.effective_at, record.effective_at);
  assign(changes.expire_at, record.expire_at);
  assign(changes.session_at, record.session_at);
  assign(changes.depends_on, record.depends_on);
  assign(changes.distinct_from, record.distinct_from);
  assign(changes.tags, record.tags);
  assign(changes.aliases, record.aliases);
  if (changes.ttl) record.expire_at = Timestamp{time + *changes.ttl};
}

}  // namespace memoor
