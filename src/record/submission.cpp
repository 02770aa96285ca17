#include "record/submission.hpp"

#include <algorithm>

#include "record/field_changes.hpp"
#include "record/secrets.hpp"
#include "support/crypto.hpp"
#include "support/json.hpp"
#include "support/text.hpp"

namespace memoor {
namespace {

/// Hashes a sequence of values. The encoding is unambiguous: two different sequences never give the same bytes.
class Digest {
 public:
  template <class... Values>
  void add(const Values&... values) {
    (add_one(values), ...);
  }
  std::string finish() { return hash_.finish().substr(0, 32); }

 private:
  void add_one(const std::string& text) {
    add_one(text.size());
    hash_.add(text);
  }
  void add_one(const Timestamp& time) { add(time.in_any_zone().time_since_epoch(), time.date_only); }
  void add_one(std::chrono::seconds span) { add_one(span.count()); }
  void add_one(const std::vector<std::string>& items) {
    add_one(items.size());
    for (const auto& item : items) add_one(item);
  }
  template <class T>
  void add_one(const std::optional<T>& value) {
    add_one(value.has_value());
    if (value) add_one(*value);
  }
  template <class T>
    requires std::is_scalar_v<T>
  void add_one(T number) {
    hash_.add(fmt("{};", static_cast<double>(number)));
  }

  Sha256 hash_;
};

/// A newer field is hashed only if it is set, so that adding a field changes no stored fingerprint.
void add_changes(Digest& digest, const FieldChanges& changes) {
  for (size_t position = 0; const RecordField& field : request_fields()) {
    const bool is_original = position++ < kOriginalRequestFields.size();
    const auto add = [&](auto change) {
      if (is_original) digest.add(changes.*change);
      if (!is_original && changes.*change) digest.add(std::string(field.name), changes.*change);
    };
    std::visit(add, *field.change);
  }
}

std::string fingerprint(const std::vector<Transaction>& transactions) {
  Digest digest;
  // This binding stops compiling when `Transaction` gains a member, as a reminder to hash it.
  for (const auto& [operation, disposition, on_similar, target, target_domain, record_id, source, reason, revision,
                    content, new_value, old_value, fields] : transactions) {
    digest.add(operation, disposition, on_similar, target, target_domain, record_id, source, reason, revision, content,
               new_value, old_value);
    add_changes(digest, fields);
  }
  return digest.finish();
}

Result<> check_list(std::string_view name, const Json* items) {
  if (items == nullptr || !items->is_array())
    return fail(Code::invalid_request, msg("field.not_a_list", "`{}` must be a list.", name));
  if (items->empty())
    return fail(Code::invalid_request, msg("field.empty_list", "`{}` is empty.", name),
                msg("field.send_an_item", "Send at least one item."));
  if (items->size() > kMaxTransactions) {
    return fail(
        Code::too_large,
        msg("field.too_many_items", "`{}` has {} items, and the limit is {}.", name, items->size(), kMaxTransactions),
        msg("request.send_several", "Send them in several requests."));
  }
  return {};
}

std::unexpected<Error> item_error(Error error, size_t index, size_t count) {
  error.message = msg("common.item", "Item {} of {}: {}", index + 1, count, error.message);
  return std::unexpected(std::move(error));
}

/// Adds each item to the submission, and returns the items' idempotency keys.
Result<std::vector<std::string>> read_items(Form form, const Json& items, OnSimilar on_similar,
                                            Submission& submission) {
  std::vector<std::string> keys;
  for (const Json& object : items) {
    auto item = read_request_item({.form = form}, object, on_similar);
    if (!item) return item_error(item.error(), keys.size(), items.size());
    submission.transactions.push_back(std::move(item->transaction));
    submission.dry_run = submission.dry_run || item->dry_run;
    keys.push_back(std::move(item->key));
  }
  return keys;
}

Result<Submission> read_batch(const Json& body) {
  Fields fields(body);
  const Json* memories = fields.json("memories");
  const OnSimilar on_similar = fields.choice<OnSimilar>("on_similar").value_or(OnSimilar::automatic);
  Submission submission{.dry_run = fields.flag("dry_run").value_or(false), .is_list = true};
  if (memories != nullptr) TRY(check_list("memories", memories));
  TRY(fields.finish());
  if (memories == nullptr)
    return fail(Code::invalid_request, msg("request.no_memories", "`memories` is required."),
                msg("request.send_memories", "Send a list of memories."));
  TRY(read_items(Form::memory, *memories, on_similar, submission));
  return submission;
}

Result<Submission> read_list(const Envelope& envelope, const Json& body) {
  Fields fields(body);
  const Json* items = body.is_array() ? &body : fields.json("transactions");
  TRY(check_list("transactions", items));
  Submission submission{.key = std::string(trim(fields.text("id").value_or(""))),
                        .dry_run = fields.flag("dry_run").value_or(false),
                        .is_list = true};
  if (!body.is_array()) TRY(fields.finish());
  TRY(check_line("id", submission.key, kMaxNameBytes));
  const auto keys = TRY(read_items(Form::transaction, *items, OnSimilar::automatic, submission));
  if (submission.key.empty() && trim(envelope.key).empty() && !std::ranges::contains(keys, "")) {
    Digest digest;
    digest.add(keys);
    submission.key = "list-" + digest.finish();
  }
  return submission;
}

Result<Submission> read_body(const Envelope& envelope, const Json& body) {
  if (envelope.form == Form::batch) return read_batch(body);
  if (envelope.form == Form::transaction && (body.is_array() || body.contains("transactions"))) {
    return read_list(envelope, body);
  }
  if (envelope.form == Form::removal && body.is_null()) return read_body(envelope, Json::object());
  auto item = TRY(read_request_item(envelope, body, OnSimilar::automatic));
  return Submission{.transactions = {std::move(item.transaction)}, .key = item.key, .dry_run = item.dry_run};
}

Result<Transaction> make_transaction(const TextWrite& write) {
  if (!std::ranges::all_of(std::array{write.content, write.scope, write.user_id}, is_utf8)) {
    return fail(Code::invalid_request, msg("request.not_utf8", "The request holds text that is not valid UTF-8."));
  }
  Transaction transaction{.operation = write.operation, .source = write.source, .reason = write.reason};
  transaction.fields.kind = write.kind;
  transaction.fields.privacy = write.privacy;
  if (!write.scope.empty()) transaction.fields.scope = TRY(parse_scope(write.scope));
  if (!write.user_id.empty()) transaction.fields.user_id = TRY(parse_user_id(write.user_id));
  TRY(check_line("source", write.source, kMaxLineBytes));
  TRY(check_line("reason", write.reason, kMaxLineBytes));
  if (write.operation != Operation::add) {
    transaction.target_domain = TRY(parse_domain(write.domain));
    TRY(check_line("record_id", write.record_id, 4 * kMaxLineBytes));
    if (!is_revision(write.expected_revision)) {
      return fail(Code::invalid_request,
                  msg("request.bad_revision", "`expected_revision` must be 7 to 64 hex digits."));
    }
    transaction.record_id = write.record_id;
    transaction.expected_revision = write.expected_revision;
  }
  if (write.operation == Operation::add || write.operation == Operation::supersede) {
    transaction.content = TRY(read_content("content", write.content));
  }
  return transaction;
}

Result<> refuse_secrets_of(const TextWrite& write) {
  const std::initializer_list<std::pair<std::string_view, std::string_view>> texts = {
      {"domain", write.domain}, {"record_id", write.record_id}, {"content", write.content}, {"source", write.source},
      {"reason", write.reason}, {"scope", write.scope},         {"user_id", write.user_id}};
  for (const auto& [name, text] : texts) TRY(refuse_secret(name, text));
  return {};
}

}  // namespace

Result<Submission> make_submission(const std::vector<TextWrite>& writes) {
  Submission submission{.is_list = writes.size() > 1};
  for (const TextWrite& write : writes) {
    auto made = make_transaction(write);
    if (!made && submission.is_list) return item_error(made.error(), submission.transactions.size(), writes.size());
    submission.transactions.push_back(TRY(std::move(made)));
    if (submission.secret_scan) submission.secret_scan = refuse_secrets_of(write);
  }
  submission.fingerprint = fingerprint(submission.transactions);
  return submission;
}

Result<Submission> read_submission(const Envelope& envelope, const Json& body) {
  const std::string_view key = trim(envelope.key);
  TRY(check_line("Idempotency-Key", key, kMaxNameBytes));
  Submission submission = TRY(read_body(envelope, body));
  if (submission.key.empty()) submission.key = key;
  if (!key.empty() && submission.key != key) {
    return fail(Code::invalid_request, msg("request.keys_differ", "The request's `id` and its Idempotency-Key differ."),
                msg("request.send_one", "Send only one of them."));
  }
  submission.fingerprint = fingerprint(submission.transactions);
  submission.secret_scan = refuse_secrets(body, envelope.key);
  submission.lists_nearest = envelope.lists_nearest;
  return submission;
}

}  // namespace memoor
