#pragma once

// A write request that comes as a file in `transactions/inbox/`.

#include "record/page.hpp"
#include "record/policy.hpp"
#include "record/transaction.hpp"

namespace memoor {

inline constexpr std::string_view kInboxFolder = "transactions/inbox";

struct RequestFile {
  /// The transaction id. It is a hash of the request, so it is the same on every device and with any spacing.
  std::string transaction;
  Submission submission;
};

/// Reads JSON, alone or as the one code block of a Markdown text.
Result<Json> parse_pasted_json(std::string_view text);

/// Reads the JSON as `parse_pasted_json` does. A file with a secret anywhere in it is refused.
std::expected<RequestFile, Problem> read_request_file(const std::string& path, std::string_view text);

/// The highest privacy level that the file asks for, or that the policy gives to the file's targets.
Privacy privacy_of(const RequestFile& request, std::string_view text, const Policy& policy);

/// Gives an error a line in the file: the line that its message names, or else the line of the key that it names.
Problem problem_from(const std::string& path, std::string_view text, const Error& error);

}  // namespace memoor
