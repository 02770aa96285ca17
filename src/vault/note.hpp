#pragma once

// What a commit's message says about the transaction in it. docs/transactions.md gives the format.

#include <optional>
#include <string>
#include <vector>

namespace memoor::vault {

/// The operation of a step that says only that its record has left the vault for one device's private store.
inline constexpr std::string_view kWithdrawal = "WITHDRAW";

struct Step {
  std::string operation;
  /// The record's.
  std::string id;
  std::string outcome;
  std::string path;
  std::string source;
  std::string reason;
  /// The other records that it wrote, such as the copy of a superseded version.
  std::vector<std::string> others;
  /// Close records that it left alone, each with its similarity.
  std::vector<std::pair<std::string, double>> related;
};

struct Note {
  std::string transaction;
  std::string client;
  /// Of the request, to tell a retry from another request with the same key.
  std::string fingerprint;
  std::string approved_by;
  std::string undoes;
  /// Why the owner rejected it.
  std::string rejection;
  bool is_list = false;
  std::vector<Step> steps;
};

std::string write_note(const Note& note);

/// Nothing if the commit is not a transaction.
std::optional<Note> read_note(std::string_view message);

/// All that a purge leaves of the message of a transaction whose records are gone.
inline constexpr std::string_view kPurgedSubject = "Change a record, since purged";

/// The message of a commit by Memoor that is not a transaction.
std::string plain_message(std::string_view subject);

}  // namespace memoor::vault
