#pragma once

// Whether a file or a commit message must stay out of the vault's Git. Sync, status and purge all ask here.

#include <set>

#include "memory/vault_reader.hpp"

namespace memoor {

enum class ViolationKind : uint8_t { privacy, secret };

struct Violation {
  ViolationKind kind = ViolationKind::privacy;
  int line = 1;
};

/// The lines that the owner has declared false alarms of the secret scanner, each for one file. Only digests are kept.
class AllowedSecrets {
 public:
  static Result<AllowedSecrets> load(const Home& home);
  Result<> save(const Home& home) const;

  /// Allows every line of this file that looks like a secret, and the path if that looks like one.
  void allow(const std::string& path, const std::string& bytes);
  /// The number of the first line that holds a secret and is not allowed.
  std::optional<int> first_unallowed(const std::string& path, const std::string& bytes) const;

 private:
  std::set<std::string> digests_;
};

/// The rules that apply in addition to the vault's own policy.
struct ExclusionRules {
  AllowedSecrets allowed;
  /// The policy of a history that is about to replace the local history.
  std::optional<Policy> incoming;
};

/// `incoming_policy` is the text of a POLICY.md. It is ignored if it is empty or cannot be parsed.
Result<ExclusionRules> load_exclusion_rules(const Home& home, const std::string& incoming_policy = {});

/// Checks one version of any kind of file. With an empty path, checks a commit's message.
Result<std::optional<Violation>> find_violation(vault::View& view, const std::string& path, const std::string& bytes,
                                                const ExclusionRules& rules);

/// `find_violation`, bound to a view, or to a reader that takes a snapshot for each call.
using ExclusionCheck =
    std::function<Result<std::optional<Violation>>(const std::string& path, const std::string& bytes)>;
ExclusionCheck exclusion_check(vault::View& view, ExclusionRules rules);
ExclusionCheck exclusion_check(VaultReader& reader, ExclusionRules rules);

/// A commit's message with `[purged]` for each line or field that holds a secret.
std::string message_without_secrets(const std::string& message);

}  // namespace memoor
