#pragma once

#include <memory>

#include "access/client.hpp"
#include "memory/results.hpp"
#include "platform/files.hpp"
#include "support/json.hpp"

namespace memoor {

struct Core;
class Tidier;

/// In the order in which they are listed, which is also a good one to apply them in.
enum class FindingKind : uint8_t {
  old_proposal,
  duplicate,
  contradiction,
  expired,
  changed_dependency,
  broken_link,
  unconfirmed,
  no_source,
  fragments,
};
inline constexpr std::array<std::string_view, 9> kFindingKindNames = {
    "old_proposal", "duplicate",   "contradiction", "expired",  "changed_dependency",
    "broken_link",  "unconfirmed", "no_source",     "fragments"};
constexpr const auto& names_of(FindingKind) { return kFindingKindNames; }

/// Something that would be better changed, and the change. JSON: its members.
struct Finding {
  /// The same in every run, for as long as its records say the same.
  std::string id;
  FindingKind kind = FindingKind::duplicate;
  /// What is wrong, and what applying it does, each in a sentence.
  std::string summary, remedy;
  /// Of duplicates and contradictions, the one that stays comes first.
  std::vector<Memory> memories;
  /// A list that `POST /v1/transactions` takes. Empty for an old proposal, which is rejected.
  Json transactions = Json::array();
  std::optional<TransactionSummary> proposal;
  /// The names that lead nowhere.
  std::vector<std::string> links;

  /// What a record rested on, and what stands there now. `after` is empty if nothing does.
  struct Shift {
    std::string id, before, after;
  };
  std::vector<Shift> changes;
};

/// JSON: `{checked_at, counts, findings, next_cursor}`, and after a run `proposals` and `notes`.
struct Findings {
  std::optional<Instant> checked_at;
  std::array<size_t, kFindingKindNames.size()> counts{};
  Listing<Finding> page;

  /// After a run: the ids of the chat model's transactions, and what the run had to leave undone.
  struct Drafts {
    std::vector<std::string> proposals, notes;
  };
  std::optional<Drafts> drafts;
  /// After a run: whether the embedding model had read every record, so that all were compared by meaning.
  bool compared_by_meaning = false;
};

/// The user's side of a conversation through the gateway, so far.
struct Talk {
  struct Turn {
    /// Names the conversation up to here.
    std::string key;
    std::string text;
  };

  /// With the ceiling of what the conversation may have been told.
  access::Client reader;
  /// Empty leaves each to the client.
  std::string scope, user;
  std::vector<Turn> turns;
};

/// Finding what has gone stale, for the owner to decide on. All but the last two are for owners.
class Tidy {
 public:
  explicit Tidy(Core& core) : core_(core) {}

  /// What the last run found, less what no longer holds. `kind`, `limit` (50, at most 1,000), `cursor`.
  Result<Findings> list(const access::Client& caller, const Json& request) const;
  /// Looks through the vault, and lists. Takes `kind`, `limit`, and `draft`: false leaves the chat model out.
  Result<Findings> run(const access::Client& caller, const Json& request) const;

  /// Takes `dry_run`. A finding whose records have come to say something else is `not_found`.
  Result<Receipts> apply(const access::Client& caller, std::string_view id, const Json& request) const;
  Result<> dismiss(const access::Client& caller, std::string_view id) const;

  /// Whether a conversation that is read with this ceiling would be sorted.
  bool listens_to(const access::Client& reader) const;
  /// Holds it in memory, in place of its earlier state, until it has gone quiet.
  void overhear(Talk talk) const;

 private:
  Core& core_;
};

Json to_json(const Findings& findings);

/// Checks the chat model's settings and starts the schedule. `file` is first touched when there is something to keep.
Result<std::shared_ptr<Tidier>> start_tidier(Core& core, const Path& file);

/// Counts, in memory, which records came back together.
void note_recall(Core& core, const access::Client& caller, const Recall& recall);

}  // namespace memoor
