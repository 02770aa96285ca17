#include "record/request.hpp"

#include <algorithm>

#include "record/field_changes.hpp"
#include "record/layout.hpp"
#include "support/format.hpp"
#include "support/json.hpp"
#include "support/text.hpp"

namespace memoor {
namespace {

constexpr size_t kMaxReasonBytes = 2'000;

/// A request's members as they were sent. Text that is empty was left out.
struct Members {
  Form form = Form::transaction;
  std::string operation, target, record_id, source, reason, expected_revision, key;
  std::optional<std::string> content, new_value, old_value;
  std::optional<Disposition> disposition;
  std::optional<OnSimilar> on_similar;
  FieldChanges fields;
  bool dry_run = false;

  /// Whether it is a form that names its operation, source and reason.
  bool is_explicit() const { return form == Form::transaction || form == Form::change; }
};

std::unexpected<Error> invalid(std::string message, std::string hint = {}) {
  return fail(Code::invalid_request, std::move(message), std::move(hint));
}

/// Parsed JSON always is, but an object made from a query string or a command line need not be.
bool is_all_utf8(const Json& object) {
  const auto is_good = [](const Json& value) {
    return !value.is_string() || is_utf8(value.get_ref<const std::string&>());
  };
  for (auto member = object.begin(); member != object.end(); ++member) {
    if (!is_utf8(member.key()) || !std::ranges::all_of(*member, is_good)) return false;
  }
  return true;
}

std::string trimmed(const std::optional<std::string>& text) { return text ? std::string(trim(*text)) : ""; }

/// A model that means the text `200` often sends the number.
std::optional<std::string> text_or_number(Fields& fields, std::string_view name) {
  const Json* value = fields.json(name);
  return value != nullptr && value->is_number() ? dump(*value) : fields.text(name);
}

Result<Members> read_members(const Envelope& envelope, const Json& object) {
  if (object.is_object() && !is_all_utf8(object)) return invalid("The request holds text that is not valid UTF-8.");
  Fields fields(object);
  Members sent{.form = envelope.form};
  if (sent.is_explicit()) {
    sent.operation = trimmed(fields.text("operation"));
    sent.record_id = fields.text("record_id").value_or("");
    sent.key = trimmed(text_or_number(fields, "id"));
  } else {
    sent.record_id = sent.form == Form::memory ? text_or_number(fields, "id").value_or("") : envelope.record_id;
  }
  sent.source = trimmed(fields.text("source"));
  sent.reason = trimmed(fields.text("reason"));
  sent.dry_run = fields.flag("dry_run").value_or(false);
  if (sent.form != Form::memory) sent.expected_revision = ascii_lower(trimmed(fields.text("expected_revision")));
  if (sent.form == Form::removal) return fields.finish().transform([&] { return sent; });

  sent.content = fields.text("content");
  if (sent.form != Form::memory) {
    sent.new_value = text_or_number(fields, "new_value");
    sent.old_value = text_or_number(fields, "old_value");
  }
  if (sent.form != Form::patch) {
    sent.target = trimmed(fields.text("target"));
    sent.disposition = fields.choice<Disposition>("disposition");
    sent.on_similar = fields.choice<OnSimilar>("on_similar");
  }
  const auto named = parse_name<Operation>(sent.operation);
  const bool changes = sent.form == Form::patch || named == Operation::update || named == Operation::supersede;
  sent.fields = TRY(read_field_changes(fields, object, changes ? Nulls::clear : Nulls::ignore));
  return sent;
}

Result<Operation> choose_operation(const Members& sent) {
  if (sent.form == Form::memory) return Operation::add;
  if (sent.form == Form::patch) return Operation::update;
  if (sent.form == Form::removal) return Operation::archive;

  const std::string choices = fmt("Use one of {}.", join(kOperationNames, ", "));
  const bool supersedes = sent.disposition == Disposition::supersede;
  const Operation implied = supersedes && !sent.record_id.empty() ? Operation::supersede : Operation::add;
  if (sent.operation.empty()) {
    if (!sent.disposition) return invalid("`operation` is missing.", choices);
    return implied;
  }
  const auto named = parse_name<Operation>(sent.operation);
  if (!named) return fail(Code::unknown_operation, fmt("There is no operation {}.", quote(sent.operation)), choices);
  if (supersedes && named == Operation::supersede) return *named;
  if ((supersedes || sent.disposition == Disposition::discard) && named != implied) {
    return invalid(
        fmt("The disposition `{}` contradicts the operation {}.", name_of(*sent.disposition), name_of(*named)),
        "Leave one of them out.");
  }
  return *named;
}

Result<OnSimilar> choose_on_similar(const Members& sent, Operation operation, OnSimilar usual) {
  const bool chosen = sent.on_similar.value_or(OnSimilar::automatic) != OnSimilar::automatic;
  if (operation != Operation::add) {
    if (chosen) return invalid(fmt("`on_similar` is for ADD, and this is {}.", name_of(operation)), "Leave it out.");
    return OnSimilar::automatic;
  }
  if (sent.disposition != Disposition::supersede) return sent.on_similar.value_or(usual);
  if (chosen && sent.on_similar != OnSimilar::supersede) {
    return invalid(fmt("The disposition `supersede` contradicts `on_similar: {}`.", name_of(*sent.on_similar)),
                   "Leave one of them out.");
  }
  return OnSimilar::supersede;
}

/// The domain that a target such as `projects` or `domains/projects/` stands for, or empty if it should be a page.
std::string domain_named_by(std::string_view target) {
  if (target.contains('.')) return "";
  if (target.ends_with('/')) target.remove_suffix(1);
  if (target.starts_with("domains/")) target.remove_prefix(target.find('/') + 1);
  return parse_domain(target).value_or("");
}

/// Sorts `target` and `domain` into the page, the domain where the record is, and the domain that it is to have.
Result<> settle_place(const Members& sent, Transaction& transaction) {
  std::string place = domain_named_by(sent.target);
  if (place.empty() && !sent.target.empty()) transaction.target = TRY(parse_target(sent.target));
  auto& domain = transaction.fields.domain;

  if (sent.disposition == Disposition::session) {
    const std::string home = transaction.target.empty() ? place : domain_of_path(transaction.target);
    if (domain.value_or(std::string(kSessionsDomain)) != kSessionsDomain ||
        (!sent.target.empty() && home != kSessionsDomain)) {
      return invalid("The disposition `session` keeps a note in `sessions`, but the request names another place.",
                     "Leave out `target` and `domain`, or choose another disposition.");
    }
    domain = kSessionsDomain;
  }
  if (sent.form == Form::transaction && sent.target.empty() && !domain) {
    return invalid("`target` or `domain` is required.",
                   "Name a page such as `domains/projects.md`, or a domain such as `projects`.");
  }

  if (transaction.operation == Operation::add) {
    if (place.empty()) return {};
    if (domain.value_or(place) != place) return invalid("`target` and `domain` name different domains.");
    domain = place;
    return {};
  }
  const bool archives = transaction.operation == Operation::archive;
  // An UPDATE that names nothing else can only mean the domain as the change.
  const bool moves = transaction.operation == Operation::update && !sent.content && !sent.new_value &&
                     transaction.fields == FieldChanges{.domain = domain};
  if (sent.target.empty() && domain && !moves && (sent.form == Form::transaction || archives)) {
    place = *std::exchange(domain, std::nullopt);
  }
  // An ARCHIVE moves nothing, so there a domain can only repeat what the target says.
  if (archives && domain == (place.empty() ? domain_of_path(transaction.target) : place)) domain.reset();
  transaction.target_domain = place;
  return {};
}

Result<> settle_source(const Members& sent, Transaction& transaction) {
  if (sent.is_explicit() && sent.source.empty() && sent.disposition != Disposition::discard) {
    return fail(Code::source_required, "`source` is required.",
                "Say what the evidence is, such as `user-confirmed-in-session`, or name a record in `sources/`.");
  }
  if (sent.is_explicit() && sent.reason.empty()) {
    return invalid("`reason` is required.", "Say in a few words why this should be done.");
  }
  transaction.source = sent.source;
  // A reason is prose, and may come in lines, but it goes into a commit message as one.
  transaction.reason = sent.reason;
  std::erase(transaction.reason, '\r');
  std::ranges::replace_if(transaction.reason, [](char letter) { return letter == '\n' || letter == '\t'; }, ' ');
  TRY(check_line("source", transaction.source, kMaxLineBytes));
  return check_line("reason", transaction.reason, kMaxReasonBytes);
}

Result<> settle_record(const Members& sent, Transaction& transaction) {
  const bool adds = transaction.operation == Operation::add;
  const std::string_view name = sent.is_explicit() ? "record_id" : "id";
  if (!adds && sent.record_id.empty()) {
    return invalid(fmt("{} needs `{}`.", name_of(transaction.operation), name), "Search for the record to get its id.");
  }
  // A plain note is named by its path, which may be longer than a new id may.
  TRY(check_line(name, sent.record_id, adds ? kMaxLineBytes : 4 * kMaxLineBytes));
  if (adds && trim(sent.record_id) != sent.record_id) return invalid(fmt("`{}` starts or ends with a space.", name));
  transaction.record_id = sent.record_id;

  const std::string& revision = sent.expected_revision;
  constexpr const char* kHint = "Read the record, and send the `revision` that comes with it.";
  if (revision.empty()) {
    if (adds || sent.form == Form::removal) return {};
    return fail(Code::revision_required, fmt("{} needs `expected_revision`.", name_of(transaction.operation)), kHint);
  }
  if (!is_revision(revision)) {
    return invalid("`expected_revision` must be 7 to 64 hex digits.", kHint);
  }
  transaction.expected_revision = revision;
  return {};
}

/// Part of a text. Its spaces count, so only its line ends are tidied.
Result<std::string> read_part(std::string_view name, std::string part) {
  TRY(check_text(name, part));
  std::erase(part, '\r');
  return part;
}

Result<> settle_text(const Members& sent, Transaction& transaction) {
  const bool adds = transaction.operation == Operation::add;
  const bool has_old = sent.old_value && !sent.old_value->empty();
  if (sent.content && sent.new_value && sent.content != sent.new_value) {
    return invalid("`content` and `new_value` both give the text.", "Send only one of them.");
  }
  if (has_old) {
    if (adds) return invalid("ADD has no old text for `old_value` to match.", "To change a record, use UPDATE.");
    if (sent.content || !sent.new_value) {
      return invalid("`old_value` goes with `new_value` alone.", "Send those two, or the whole text as `content`.");
    }
    transaction.old_value = TRY(read_part("old_value", *sent.old_value));
    transaction.new_value = TRY(read_part("new_value", *sent.new_value));
  } else if (sent.content) {
    transaction.content = TRY(read_content("content", *sent.content));
  } else if (sent.new_value) {
    (adds ? transaction.content : transaction.new_value) = TRY(read_content("new_value", *sent.new_value));
  } else if (adds) {
    return invalid("`content` is required.", "Send the text to remember.");
  }
  return {};
}

/// Checks that a change to a record asks for something that its operation does.
Result<> settle_change(const Members& sent, Transaction& transaction) {
  const bool has_text = transaction.content || transaction.new_value;
  FieldChanges& fields = transaction.fields;
  if (fields.status == Status::superseded) {
    return invalid("A change cannot set the status `superseded`.", "Use SUPERSEDE with the new text, or ARCHIVE.");
  }
  if (transaction.operation == Operation::supersede && !has_text) {
    return invalid("SUPERSEDE needs the new text.",
                   "Send `content` or `new_value`. To change only fields, use UPDATE.");
  }
  if (fields.status == Status::archived) {
    fields.status.reset();
    transaction.operation = Operation::archive;
  }
  const bool asks = has_text || fields != FieldChanges{};
  if (transaction.operation == Operation::archive &&
      (has_text || fields != FieldChanges{.superseded_by = fields.superseded_by})) {
    return invalid("Archiving a record cannot also change its text or fields.", "Make that change on its own.");
  }
  if (transaction.operation == Operation::update && !asks && (sent.form != Form::patch || sent.source.empty())) {
    return invalid("The request changes nothing.", "Send `content`, `new_value` or a record field.");
  }
  return {};
}

}  // namespace

bool is_revision(std::string_view text) {
  return text.size() >= 7 && text.size() <= 64 && text.find_first_not_of("0123456789abcdef") == text.npos;
}

Result<RequestItem> read_item(const Envelope& envelope, const Json& object, OnSimilar on_similar) {
  const Members sent = TRY(read_members(envelope, object));
  TRY(check_line("id", sent.key, kMaxNameBytes));
  Transaction transaction{.operation = TRY(choose_operation(sent)),
                          .disposition = sent.disposition.value_or(Disposition::fact)};
  if (transaction.disposition == Disposition::discard) {
    TRY(settle_source(sent, transaction));
    return RequestItem{std::move(transaction), sent.key, sent.dry_run};
  }
  transaction.on_similar = TRY(choose_on_similar(sent, transaction.operation, on_similar));
  transaction.fields = sent.fields;
  TRY(settle_place(sent, transaction));
  TRY(settle_source(sent, transaction));
  TRY(settle_record(sent, transaction));
  TRY(settle_text(sent, transaction));
  if (transaction.operation != Operation::add) TRY(settle_change(sent, transaction));
  return RequestItem{std::move(transaction), sent.key, sent.dry_run};
}

}  // namespace memoor
