#pragma once

// The types of a write request. submission.hpp reads a whole request from JSON. request.cpp reads each item, and
// revise.cpp works out its new text.

#include "record/record.hpp"

namespace memoor {

inline constexpr size_t kMaxTransactions = 1'000;
inline constexpr size_t kMaxContentBytes = 256 * 1024;

enum class Operation { add, update, supersede, archive };
inline constexpr std::array<std::string_view, 4> kOperationNames = {"ADD", "UPDATE", "SUPERSEDE", "ARCHIVE"};
constexpr const auto& names_of(Operation) { return kOperationNames; }

enum class Disposition { fact, domain_note, session, supersede, discard };
inline constexpr std::array<std::string_view, 5> kDispositionNames = {"fact", "domain_note", "session", "supersede",
                                                                      "discard"};
constexpr const auto& names_of(Disposition) { return kDispositionNames; }

enum class OnSimilar { automatic, keep, supersede, append };
inline constexpr std::array<std::string_view, 4> kOnSimilarNames = {"auto", "keep", "supersede", "append"};
constexpr const auto& names_of(OnSimilar) { return kOnSimilarNames; }

struct Transaction {
  Operation operation = Operation::add;
  Disposition disposition = Disposition::fact;
  OnSimilar on_similar = OnSimilar::automatic;
  /// The path of a page, checked by `parse_target`, or empty.
  std::string target;
  /// The domain where the record is expected to be, if the request names no page. Only `fields.domain` moves a record.
  std::string target_domain;
  /// The record to change. For `ADD`, the id wanted, or empty.
  std::string record_id;
  /// Empty only in the forms that use the client's name as the default.
  std::string source;
  std::string reason;
  /// 7 to 64 lower-case hex digits. Empty only for `ADD`, and for the `removal` form.
  std::string expected_revision;
  /// `ADD` always has `content`, unless it is discarded.
  std::optional<std::string> content, new_value, old_value;
  FieldChanges fields;
};

/// One request: transactions that are saved together or not at all.
struct Submission {
  std::vector<Transaction> transactions;
  /// The caller's idempotency key, or empty.
  std::string key;
  /// Equal for requests that ask for the same thing, whatever their key, key order or `dry_run`: 32 hex digits.
  std::string fingerprint;
  bool dry_run = false;
  /// Whether the request was a list. The reply is then a list too.
  bool is_list = false;
  /// Fails if any text of the request holds a secret.
  Result<> secret_scan;
  /// As in the `Envelope`.
  bool lists_nearest = false;
};

/// The shapes in which a write arrives.
enum class Form {
  memory,       ///< `POST /v1/memory`: `content`, record fields, `target`, `reason`, `disposition`, `on_similar`.
  batch,        ///< `POST /v1/memory/batch`: `{memories, on_similar}`.
  transaction,  ///< `POST /v1/transactions`: one, `{transactions}` or a bare list.
  change,       ///< One transaction that needs no `target`, because its record is found by id.
  patch,        ///< `PATCH /v1/memory/{id}`: text, record fields and `expected_revision`.
  removal,      ///< `DELETE /v1/memory/{id}`: `reason`, `source` and `expected_revision`, all optional.
};

/// The parts of a write request that are not in its body.
struct Envelope {
  Form form = Form::transaction;
  /// From the URL, for `patch` and `removal`.
  std::string record_id;
  /// The `Idempotency-Key` header. A transaction's `id` can be sent in its place.
  std::string key;
  /// Whether the receipt of a new record lists the records nearest to it.
  bool lists_nearest = false;
};

struct RequestItem {
  Transaction transaction;
  /// The item's `id`, in the forms where that is an idempotency key.
  std::string key;
  bool dry_run = false;
};

/// Whether the text has the form of a revision: 7 to 64 hex digits.
bool is_revision(std::string_view text);

/// Reads one object in any form but `batch`. `on_similar` is the default for the object's own.
/// `read_submission` handles lists, idempotency keys and the fingerprint.
Result<RequestItem> read_request_item(const Envelope& envelope, const Json& object, OnSimilar on_similar);

/// Applies a transaction's `content`, `new_value` and `old_value` to a record's text. Refuses an ambiguous change.
Result<std::string> revise_content(std::string_view current, const Transaction& transaction);

}  // namespace memoor
