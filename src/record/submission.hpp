#pragma once

#include "record/transaction.hpp"

namespace memoor {

/// Reads a write request, and makes every check that needs no vault. An error in a list names its item.
Result<Submission> read_submission(const Envelope& envelope, const Json& body);

/// A transaction that the program composes from text which it has not checked.
struct TextWrite {
  Operation operation = Operation::add;
  /// The record to change. Not used for ADD.
  std::string domain, record_id, expected_revision;
  /// Not used for UPDATE and ARCHIVE.
  std::string content;
  /// One line each.
  std::string source, reason;
  /// Empty means the client's default.
  std::string scope, user_id;
  std::optional<Kind> kind;
  std::optional<Privacy> privacy;
};

/// Gives what `read_submission` gives for the same request in JSON. Several writes count as a list.
Result<Submission> make_submission(const std::vector<TextWrite>& writes);

}  // namespace memoor
