#include "record/field_changes.hpp"

#include <re2/re2.h>

#include <algorithm>

#include "record/policy.hpp"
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

/// Reads one field of a request at a time. `Fields` keeps the first type error, and this keeps the first text error.
class ChangeReader {
 public:
  ChangeReader(Fields& fields, const Json& object, Nulls nulls) : fields_(fields), object_(object), nulls_(nulls) {}

  void read(const RecordField& field, std::optional<std::string>& change) {
    change = fields_.text(field.name);
    if (field.parse != nullptr) return;
    if (!change) return clear_if_null(field, change);
    change = std::string(trim(*change));
    check(field, *change);
  }

  void read(const RecordField& field, std::optional<FieldChanges::List>& change) {
    const auto items = fields_.list(field.name);
    if (!items) return clear_if_null(field, change);
    if (items->size() > kMaxListItems)
      return fields_.reject(field.name, msg("expected.short_list", "a list of at most {} items", kMaxListItems));
    change.emplace();
    for (const auto& item : *items) {
      check(field, item);
      if (!std::ranges::contains(*change, item)) change->push_back(item);
    }
  }

  void read(const RecordField& field, std::optional<FieldChanges::Time>& change) {
    if (const auto time = fields_.timestamp(field.name)) change.emplace(time);
    if (!change) clear_if_null(field, change);
  }

  void read(const RecordField& field, std::optional<Timestamp>& change) { change = fields_.timestamp(field.name); }
  void read(const RecordField& field, std::optional<std::chrono::seconds>& change) {
    change = fields_.duration(field.name);
  }
  void read(const RecordField& field, std::optional<double>& change) { change = fields_.number(field.name, 0, 1); }
  void read(const RecordField& field, std::optional<bool>& change) { change = fields_.flag(field.name); }

  template <Named E>
  void read(const RecordField& field, std::optional<E>& change) {
    if constexpr (std::same_as<E, Privacy>) change = parse_privacy(fields_.text(field.name).value_or(""));
    if (!change) change = fields_.choice<E>(field.name);
  }

  const Result<>& status() const { return status_; }

 private:
  void check(const RecordField& field, std::string_view text) {
    if (status_) status_ = check_line(field.name, text, field.max_bytes);
  }

  template <class T>
  void clear_if_null(const RecordField& field, std::optional<T>& change) const {
    if (nulls_ == Nulls::clear && object_.contains(field.name)) change.emplace();
  }

  Fields& fields_;
  const Json& object_;
  Nulls nulls_;
  Result<> status_;
};

template <class T>
void set_member(Record& record, const RecordField& field, const T& value, Instant time) {
  if constexpr (std::same_as<T, std::chrono::seconds>) {
    set_member(record, field, Timestamp{time + value}, time);
  } else {
    using Stored = std::conditional_t<std::same_as<T, Timestamp>, FieldChanges::Time, T>;
    record.*std::get<Stored Record::*>(field.member) = value;
  }
}

}  // namespace

Result<> check_line(std::string_view name, std::string_view text, size_t limit) {
  if (text.size() > limit) {
    return fail(
        Code::invalid_request,
        msg("field.value_too_long", "`{}` has a value of {} bytes, and the limit is {}.", name, text.size(), limit),
        msg("field.shorten", "Shorten it."));
  }
  if (!is_utf8(text)) return fail(Code::invalid_request, msg("field.not_utf8", "`{}` is not valid UTF-8.", name));
  if (has_control(text)) {
    return fail(Code::invalid_request,
                msg("field.not_one_line", "`{}` must be one line, with no control characters.", name));
  }
  return {};
}

Result<> check_text(std::string_view name, std::string_view text) {
  if (text.size() > kMaxContentBytes) {
    return fail(
        Code::too_large,
        msg("field.text_too_long", "`{}` is {} bytes long, and the limit is {}.", name, text.size(), kMaxContentBytes),
        msg("field.split", "Split it into several records, or keep a pointer to the document."));
  }
  if (text.contains('\0')) {
    return fail(Code::invalid_request, msg("field.has_nul", "`{}` holds a NUL character.", name),
                msg("field.send_text", "Send text, not binary data."));
  }
  return {};
}

Result<std::string> read_content(std::string_view name, std::string_view text) {
  TRY(check_text(name, text));
  std::string content = normalize_content(text);
  // Folding turns wide and no-break spaces into plain ones, and drops invisible characters.
  if (trim(fold(content)).empty()) {
    return fail(Code::invalid_request, msg("field.blank", "`{}` is blank.", name),
                msg("field.archive_instead", "To retire a record, archive it."));
  }
  static const RE2 own_notes(R"((?s)(?:<|&lt;)memoor-notes(?:>|&gt;)(?:\n|\s*Past notes).*(?:<|&lt;)/memoor-notes)");
  if (RE2::PartialMatch(content, own_notes)) {
    return fail(Code::invalid_request,
                msg("field.holds_notes", "`{}` holds a block of Memoor's own notes, which are saved already.", name),
                msg("field.leave_out_notes", "Leave the block out, and send only what is new."));
  }
  return content;
}

const std::vector<RecordField>& request_fields() {
  static const std::vector<RecordField> all = [] {
    std::vector<RecordField> rows = {{.name = "ttl", .member = &Record::expire_at, .change = &FieldChanges::ttl}};
    std::ranges::copy_if(kRecordFields, std::back_inserter(rows),
                         [](const RecordField& row) { return row.change.has_value(); });
    std::ranges::stable_sort(
        rows, {}, [](const RecordField& row) { return std::ranges::find(kOriginalRequestFields, row.name); });
    return rows;
  }();
  return all;
}

Result<FieldChanges> read_field_changes(Fields& fields, const Json& object, Nulls nulls) {
  ChangeReader reader(fields, object, nulls);
  FieldChanges changes;
  for (const RecordField& field : request_fields()) {
    std::visit([&](auto change) { reader.read(field, changes.*change); }, *field.change);
  }
  // The server sets `client` from the token, so a caller's value counts only as `source_client`.
  std::optional<std::string> client;
  reader.read({.name = "client", .max_bytes = kMaxNameBytes}, client);
  if (client && !client->empty() && changes.source_client.value_or("").empty()) changes.source_client = client;

  TRY(fields.finish());
  TRY(reader.status());
  for (const RecordField& field : request_fields()) {
    if (field.parse == nullptr) continue;
    auto& text = changes.*std::get<std::optional<std::string> FieldChanges::*>(*field.change);
    if (text) text = TRY(field.parse(*text));
  }
  if (changes.ttl && changes.expire_at.value_or(std::nullopt)) {
    return fail(Code::invalid_request,
                msg("field.two_expiries", "`ttl` and `expire_at` both say when the record expires."),
                msg("field.give_one", "Give only one."));
  }
  if (changes.pinned == true && changes.in_profile == InProfile::never) {
    return fail(Code::invalid_request,
                msg("field.pinned_never", "A pinned record is in the profile, so `in_profile` cannot be `never`."),
                msg("field.give_one_of_them", "Give only one of them."));
  }
  return changes;
}

void apply_fields(const FieldChanges& changes, Record& record, Instant time) {
  for (const RecordField& field : request_fields()) {
    const auto apply = [&](auto change) {
      if (const auto& value = changes.*change) set_member(record, field, *value, time);
    };
    std::visit(apply, *field.change);
  }
  // A pinned record is in the profile, so each of these choices undoes the other.
  if (changes.in_profile == InProfile::never) record.pinned = false;
  if (changes.pinned == true && record.in_profile == InProfile::never) record.in_profile = InProfile::automatic;
}

}  // namespace memoor
