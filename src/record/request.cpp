#include <re2/re2.h>

#include <algorithm>

#include "record/field_changes.hpp"
#include "record/layout.hpp"
#include "support/bad_characters.hpp"
#include "support/text.hpp"

namespace memoor {
namespace {

constexpr size_t kMaxReasonBytes = 2'000;

/// A request's members, before they are checked against each other. An empty string means a missing member.
struct RawItem {
  Form form = Form::transaction;
  std::string operation, target, record_id, source, reason, expected_revision, key;
  std::optional<std::string> content, new_value, old_value;
  std::optional<Disposition> disposition;
  std::optional<OnSimilar> on_similar;
  FieldChanges fields;
  bool dry_run = false;

  /// Whether the form requires an operation, a source and a reason.
  bool is_explicit() const { return form == Form::transaction || form == Form::change; }
};

std::unexpected<Error> invalid(Message message, Message hint = {}) {
  return fail(Code::invalid_request, std::move(message), std::move(hint));
}

/// Parsed JSON is always UTF-8, but an object built from a query string or a command line may not be.
bool is_all_utf8(const Json& object) {
  const auto is_good = [](const Json& value) {
    return !value.is_string() || is_utf8(value.get_ref<const std::string&>());
  };
  for (auto member = object.begin(); member != object.end(); ++member) {
    if (!is_utf8(member.key()) || !std::ranges::all_of(*member, is_good)) return false;
  }
  return true;
}

/// Replaces the control characters that a member cannot hold, so that they do not cost the whole request. A line break
/// in a field of one line is no stray character, and is left to be refused.
void replace_controls(Json& value, bool is_one_line) {
  if (value.is_array()) {
    for (Json& item : value) replace_controls(item, is_one_line);
  }
  if (!value.is_string()) return;
  static const RE2 control(R"([^\P{Cc}\t\r\n])"), space(R"([\t\x{2028}\x{2029}])");
  auto& text = value.get_ref<std::string&>();
  text = repair_text(std::move(text));
  if (!is_one_line) return;
  RE2::GlobalReplace(&text, control, kReplacementCharacter);
  RE2::GlobalReplace(&text, space, " ");
}

/// For the members that hold free text. Ids, paths and names must be exact.
Json without_stray_controls(Json object) {
  for (const char* name : {"content", "new_value", "old_value"}) {
    if (object.contains(name)) replace_controls(object[name], false);
  }
  for (const char* name : {"title", "source", "reason", "tags", "aliases", "source_client", "client", "model"}) {
    if (object.contains(name)) replace_controls(object[name], true);
  }
  return object;
}

std::string trimmed(const std::optional<std::string>& text) { return text ? std::string(trim(*text)) : ""; }

/// Models often send the number 200 when they mean the text `200`.
std::optional<std::string> text_or_number(Fields& fields, std::string_view name) {
  const Json* value = fields.json(name);
  return value != nullptr && value->is_number() ? dump(*value) : fields.text(name);
}

Result<RawItem> read_raw_item(const Envelope& envelope, const Json& sent) {
  if (sent.is_object() && !is_all_utf8(sent))
    return invalid(msg("request.not_utf8", "The request holds text that is not valid UTF-8."));
  const Json object = without_stray_controls(sent);
  Fields fields(object);
  RawItem raw{.form = envelope.form};
  if (raw.is_explicit()) {
    raw.operation = trimmed(fields.text("operation"));
    raw.record_id = fields.text("record_id").value_or("");
    raw.key = trimmed(text_or_number(fields, "id"));
  } else {
    raw.record_id = raw.form == Form::memory ? text_or_number(fields, "id").value_or("") : envelope.record_id;
  }
  raw.source = trimmed(fields.text("source"));
  raw.reason = trimmed(fields.text("reason"));
  raw.dry_run = fields.flag("dry_run").value_or(false);
  if (raw.form != Form::memory) raw.expected_revision = ascii_lower(trimmed(fields.text("expected_revision")));
  if (raw.form == Form::removal) return fields.finish().transform([&] { return raw; });

  raw.content = fields.text("content");
  if (raw.form != Form::memory) {
    raw.new_value = text_or_number(fields, "new_value");
    raw.old_value = text_or_number(fields, "old_value");
  }
  if (raw.form != Form::patch) {
    raw.target = trimmed(fields.text("target"));
    raw.disposition = fields.choice<Disposition>("disposition");
    raw.on_similar = fields.choice<OnSimilar>("on_similar");
  }
  const auto named = parse_name<Operation>(raw.operation);
  const bool changes = raw.form == Form::patch || named == Operation::update || named == Operation::supersede;
  raw.fields = TRY(read_field_changes(fields, object, changes ? Nulls::clear : Nulls::ignore));
  return raw;
}

Result<Operation> choose_operation(const RawItem& raw) {
  if (raw.form == Form::memory) return Operation::add;
  if (raw.form == Form::patch) return Operation::update;
  if (raw.form == Form::removal) return Operation::archive;

  const auto choices = [] { return msg("request.use_one_of", "Use one of {}.", join(kOperationNames, ", ")); };
  const bool supersedes = raw.disposition == Disposition::supersede;
  const Operation implied = supersedes && !raw.record_id.empty() ? Operation::supersede : Operation::add;
  if (raw.operation.empty()) {
    if (!raw.disposition) return invalid(msg("request.no_operation", "`operation` is missing."), choices());
    return implied;
  }
  const auto named = parse_name<Operation>(raw.operation);
  if (!named)
    return fail(Code::unknown_operation,
                msg("request.unknown_operation", "There is no operation {}.", quote(raw.operation)), choices());
  if (supersedes && named == Operation::supersede) return *named;
  if ((supersedes || raw.disposition == Disposition::discard) && named != implied) {
    return invalid(msg("request.disposition_against_operation", "The disposition `{}` contradicts the operation {}.",
                       name_of(*raw.disposition), name_of(*named)),
                   msg("request.leave_one_out", "Leave one of them out."));
  }
  return *named;
}

Result<OnSimilar> choose_on_similar(const RawItem& raw, Operation operation, OnSimilar fallback) {
  const bool chosen = raw.on_similar.value_or(OnSimilar::automatic) != OnSimilar::automatic;
  if (operation != Operation::add) {
    if (chosen)
      return invalid(
          msg("request.on_similar_without_add", "`on_similar` is for ADD, and this is {}.", name_of(operation)),
          msg("request.leave_it_out", "Leave it out."));
    return OnSimilar::automatic;
  }
  if (raw.disposition != Disposition::supersede) return raw.on_similar.value_or(fallback);
  if (chosen && raw.on_similar != OnSimilar::supersede) {
    return invalid(msg("request.supersede_against_on_similar",
                       "The disposition `supersede` contradicts `on_similar: {}`.", name_of(*raw.on_similar)),
                   msg("request.leave_one_out", "Leave one of them out."));
  }
  return OnSimilar::supersede;
}

/// The domain named by a target such as `projects` or `domains/projects/`. Empty if the target must be a page.
std::string domain_named_by(std::string_view target) {
  if (target.contains('.')) return "";
  if (target.ends_with('/')) target.remove_suffix(1);
  if (target.starts_with("domains/")) target.remove_prefix(target.find('/') + 1);
  return parse_domain(target).value_or("");
}

/// From the request's `target` and `domain`, sets the page, the record's present domain, and its new domain.
Result<> resolve_target(const RawItem& raw, Transaction& transaction) {
  std::string target_domain = domain_named_by(raw.target);
  if (target_domain.empty() && !raw.target.empty()) transaction.target = TRY(parse_target(raw.target));
  auto& domain = transaction.fields.domain;

  if (raw.disposition == Disposition::session) {
    const std::string named = transaction.target.empty() ? target_domain : domain_of_path(transaction.target);
    if (domain.value_or(std::string(kSessionsDomain)) != kSessionsDomain ||
        (!raw.target.empty() && named != kSessionsDomain)) {
      return invalid(msg("request.session_elsewhere",
                         "The disposition `session` keeps a note in `sessions`, but the request names another place."),
                     msg("request.leave_out_place", "Leave out `target` and `domain`, or choose another disposition."));
    }
    domain = kSessionsDomain;
  }
  if (raw.form == Form::transaction && raw.target.empty() && !domain) {
    return invalid(
        msg("request.no_place", "`target` or `domain` is required."),
        msg("request.name_place", "Name a page such as `domains/projects.md`, or a domain such as `projects`."));
  }

  if (transaction.operation == Operation::add) {
    if (target_domain.empty()) return {};
    if (domain.value_or(target_domain) != target_domain)
      return invalid(msg("request.places_differ", "`target` and `domain` name different domains."));
    domain = target_domain;
    return {};
  }
  const bool archives = transaction.operation == Operation::archive;
  // If `domain` is the only change in an UPDATE, the caller wants to move the record there.
  const bool moves = transaction.operation == Operation::update && !raw.content && !raw.new_value &&
                     transaction.fields == FieldChanges{.domain = domain};
  if (raw.target.empty() && domain && !moves && (raw.form == Form::transaction || archives)) {
    target_domain = *std::exchange(domain, std::nullopt);
  }
  // An ARCHIVE cannot move a record, so a `domain` that agrees with the target is not a change.
  if (archives && domain == (target_domain.empty() ? domain_of_path(transaction.target) : target_domain))
    domain.reset();
  transaction.target_domain = target_domain;
  return {};
}

Result<> read_source_and_reason(const RawItem& raw, Transaction& transaction) {
  if (raw.is_explicit() && raw.source.empty() && raw.disposition != Disposition::discard) {
    return fail(Code::source_required, msg("request.no_source", "`source` is required."),
                msg("request.give_source",
                    "Say what the evidence is, such as `user-confirmed-in-session`, or name a record in `sources/`."));
  }
  if (raw.is_explicit() && raw.reason.empty()) {
    return invalid(msg("request.no_reason", "`reason` is required."),
                   msg("request.give_reason", "Say in a few words why this should be done."));
  }
  transaction.source = raw.source;
  // A reason may have several lines, but the commit message stores it as one line.
  transaction.reason = raw.reason;
  std::erase(transaction.reason, '\r');
  std::ranges::replace_if(transaction.reason, [](char letter) { return letter == '\n' || letter == '\t'; }, ' ');
  TRY(check_line("source", transaction.source, kMaxLineBytes));
  return check_line("reason", transaction.reason, kMaxReasonBytes);
}

Result<> read_id_and_revision(const RawItem& raw, Transaction& transaction) {
  const bool adds = transaction.operation == Operation::add;
  const std::string_view name = raw.is_explicit() ? "record_id" : "id";
  if (!adds && raw.record_id.empty()) {
    return invalid(msg("request.no_record_id", "{} needs `{}`.", name_of(transaction.operation), name),
                   msg("request.search_for_id", "Search for the record to get its id."));
  }
  // The id of a plain note is its path, which can exceed the limit for new ids.
  TRY(check_line(name, raw.record_id, adds ? kMaxLineBytes : 4 * kMaxLineBytes));
  if (adds && trim(raw.record_id) != raw.record_id)
    return invalid(msg("request.padded_id", "`{}` starts or ends with a space.", name));
  transaction.record_id = raw.record_id;

  const std::string& revision = raw.expected_revision;
  static const Message kHint =
      msg("request.send_revision", "Read the record, and send the `revision` that comes with it.");
  if (revision.empty()) {
    if (adds || raw.form == Form::removal) return {};
    return fail(Code::revision_required,
                msg("request.no_revision", "{} needs `expected_revision`.", name_of(transaction.operation)), kHint);
  }
  if (!is_revision(revision))
    return invalid(msg("request.bad_revision", "`expected_revision` must be 7 to 64 hex digits."), kHint);
  transaction.expected_revision = revision;
  return {};
}

/// Reads `old_value` or its replacement. Outer spaces matter in these, so only the line ends are normalised.
Result<std::string> read_text_part(std::string_view name, std::string part) {
  TRY(check_text(name, part));
  std::erase(part, '\r');
  return part;
}

Result<> read_new_text(const RawItem& raw, Transaction& transaction) {
  const bool adds = transaction.operation == Operation::add;
  const bool has_old = raw.old_value && !raw.old_value->empty();
  if (raw.content && raw.new_value && raw.content != raw.new_value) {
    return invalid(msg("request.two_texts", "`content` and `new_value` both give the text."),
                   msg("request.send_one", "Send only one of them."));
  }
  if (has_old) {
    if (adds)
      return invalid(msg("request.add_with_old_value", "ADD has no old text for `old_value` to match."),
                     msg("request.use_update", "To change a record, use UPDATE."));
    if (raw.content || !raw.new_value) {
      return invalid(msg("request.old_value_alone", "`old_value` goes with `new_value` alone."),
                     msg("request.send_both_values", "Send those two, or the whole text as `content`."));
    }
    transaction.old_value = TRY(read_text_part("old_value", *raw.old_value));
    transaction.new_value = TRY(read_text_part("new_value", *raw.new_value));
  } else if (raw.content) {
    transaction.content = TRY(read_content("content", *raw.content));
  } else if (raw.new_value) {
    (adds ? transaction.content : transaction.new_value) = TRY(read_content("new_value", *raw.new_value));
  } else if (adds) {
    return invalid(msg("request.no_content", "`content` is required."),
                   msg("request.send_content", "Send the text to remember."));
  }
  return {};
}

/// Checks that the text and fields of an UPDATE, SUPERSEDE or ARCHIVE suit that operation.
Result<> validate_change(const RawItem& raw, Transaction& transaction) {
  const bool has_text = transaction.content || transaction.new_value;
  FieldChanges& fields = transaction.fields;
  if (fields.status == Status::superseded) {
    return invalid(msg("request.sets_superseded", "A change cannot set the status `superseded`."),
                   msg("request.use_supersede", "Use SUPERSEDE with the new text, or ARCHIVE."));
  }
  if (transaction.operation == Operation::supersede && !has_text) {
    return invalid(msg("request.supersede_without_text", "SUPERSEDE needs the new text."),
                   msg("request.send_new_text", "Send `content` or `new_value`. To change only fields, use UPDATE."));
  }
  if (fields.status == Status::archived) {
    fields.status.reset();
    transaction.operation = Operation::archive;
  }
  const bool has_change = has_text || fields != FieldChanges{};
  if (transaction.operation == Operation::archive &&
      (has_text || fields != FieldChanges{.superseded_by = fields.superseded_by})) {
    return invalid(msg("request.archive_with_changes", "Archiving a record cannot also change its text or fields."),
                   msg("request.change_separately", "Make that change on its own."));
  }
  if (transaction.operation == Operation::update && !has_change && (raw.form != Form::patch || raw.source.empty())) {
    return invalid(msg("request.changes_nothing", "The request changes nothing."),
                   msg("request.send_a_change", "Send `content`, `new_value` or a record field."));
  }
  return {};
}

}  // namespace

bool is_revision(std::string_view text) {
  return text.size() >= 7 && text.size() <= 64 && text.find_first_not_of("0123456789abcdef") == text.npos;
}

Result<RequestItem> read_request_item(const Envelope& envelope, const Json& object, OnSimilar on_similar) {
  const RawItem raw = TRY(read_raw_item(envelope, object));
  TRY(check_line("id", raw.key, kMaxNameBytes));
  Transaction transaction{.operation = TRY(choose_operation(raw)),
                          .disposition = raw.disposition.value_or(Disposition::fact)};
  if (transaction.disposition == Disposition::discard) {
    TRY(read_source_and_reason(raw, transaction));
    return RequestItem{std::move(transaction), raw.key, raw.dry_run};
  }
  transaction.on_similar = TRY(choose_on_similar(raw, transaction.operation, on_similar));
  transaction.fields = raw.fields;
  TRY(resolve_target(raw, transaction));
  TRY(read_source_and_reason(raw, transaction));
  TRY(read_id_and_revision(raw, transaction));
  TRY(read_new_text(raw, transaction));
  if (transaction.operation != Operation::add) TRY(validate_change(raw, transaction));
  return RequestItem{std::move(transaction), raw.key, raw.dry_run};
}

}  // namespace memoor
