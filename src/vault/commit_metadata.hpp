#pragma once

// The trailers of a commit's message, which describe its transaction. docs/reference/transactions.md gives the format.

#include <optional>
#include <string>
#include <vector>

namespace memoor::vault {

/// Every commit that Memoor makes has a line that starts with this.
inline constexpr std::string_view kTrailerPrefix = "Memoor-";

/// The operation of a step which says only that a record has left the vault for one device's private store.
inline constexpr std::string_view kWithdrawal = "WITHDRAW";

/// One operation of a transaction.
struct Step {
  std::string operation;
  /// The id of the record.
  std::string id;
  std::string outcome;
  std::string path;
  std::string source;
  std::string reason;
  /// The other records that the step wrote, such as the copy of a superseded version.
  std::vector<std::string> others;
  /// Similar records that the step left alone, each with its similarity.
  std::vector<std::pair<std::string, double>> related;
  /// For a record that was imported with its history: who made this version and when. See origin.hpp.
  std::string origin;
};

struct CommitMetadata {
  std::string transaction;
  std::string client;
  /// A hash of the request, which tells a retry from another request with the same key.
  std::string fingerprint;
  std::string approved_by;
  std::string undoes;
  /// Why the owner rejected the transaction.
  std::string rejection;
  bool is_list = false;
  std::vector<Step> steps;
  /// The words that the subject quotes. See commit_subject.hpp.
  std::string headline;
};

std::string commit_message(const CommitMetadata& metadata);

/// Gives nothing if the commit is not a transaction.
std::optional<CommitMetadata> parse_commit_metadata(std::string_view message);

/// The message that a purge leaves for a transaction whose records are all gone.
inline constexpr std::string_view kPurgedSubject = "Change a record, since purged";

/// The message of a commit by Memoor that is not a transaction.
std::string plain_message(std::string_view subject);

}  // namespace memoor::vault
