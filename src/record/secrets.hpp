#pragma once

#include <optional>

#include "support/json.hpp"

namespace memoor {

struct SecretFinding {
  /// Completes the sentence "The text holds …", such as "an AWS access key".
  std::string_view kind;
  /// Where it starts, in bytes.
  size_t offset = 0;
  size_t length = 0;
};

/// The first API key, private key, password, card number or national id number in the text. Ordinary hashes, ids and
/// phone numbers pass. Takes time in proportion to the text's length.
std::optional<SecretFinding> find_secret(std::string_view text);

/// The text with `[hidden secret 1]`, `[hidden secret 2]` and so on in the place of its secrets.
std::string mask_secrets(std::string_view text);

/// Whether the text has such a mask in it.
bool has_mask(std::string_view text);

/// Puts the secrets of `original` back into an edited copy of its masked text. Returns nothing if a secret would no
/// longer be detected, for example because the edit removed the word `password` before it.
std::optional<std::string> restore_secrets(std::string_view edited, std::string_view original);

/// `secret_detected` if the text holds a secret. The error calls the text `name`.
Result<> refuse_secret(std::string_view name, std::string_view text);

/// The same for every text in a request, and for its idempotency key. Members that only quote stored text are skipped,
/// so that a request can edit a secret out.
Result<> refuse_secrets(const Json& request, std::string_view key = {});

}  // namespace memoor
