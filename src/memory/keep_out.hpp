#pragma once

// Whether a file or a commit message must stay out of the vault's Git. Sync, status and purge all ask here.

#include <set>

#include "vault/vault.hpp"

namespace memoor {

enum class Ground : uint8_t { privacy, secret };

struct Objection {
  Ground ground = Ground::privacy;
  int line = 1;
};

/// The lines that the owner has said are no secrets, each for one file. It holds only digests.
class AllowedSecrets {
 public:
  static Result<AllowedSecrets> load(const Path& home);
  Result<> save(const Path& home) const;

  /// Adds every line of this version that looks like a secret, and its name if that does.
  void allow(const std::string& path, const std::string& bytes);
  /// The number of the first line that holds a secret and is not allowed.
  std::optional<int> first_other(const std::string& path, const std::string& bytes) const;

 private:
  std::set<std::string> digests_;
};

/// What counts besides the view's own policy.
struct Terms {
  AllowedSecrets allowed;
  /// The policy of a history that is about to take the place of this one.
  std::optional<Policy> incoming;
};

/// For one version of any kind of file, or with an empty path for a commit's message.
Result<std::optional<Objection>> objection_to(vault::View& view, const std::string& path, const std::string& bytes,
                                              const Terms& terms);

/// `objection_to`, bound to a view, or to a vault that lends one for each call.
using Judge = std::function<Result<std::optional<Objection>>(const std::string& path, const std::string& bytes)>;
Judge judge_with(vault::View& view, Terms terms);
Judge judge_with(vault::Vault& vault, Terms terms);

/// A commit's message with `[purged]` for each line or field that holds a secret.
std::string message_without_secrets(const std::string& message);

}  // namespace memoor
