#pragma once

#include "access/audit_log.hpp"
#include "access/registry.hpp"
#include "memory/project/checkout.hpp"
#include "memory/vault_reader.hpp"

namespace memoor {

/// A checkout that has called, and the scope that it has.
struct KnownCheckout {
  Checkout checkout;
  std::string scope;
};

/// Gives each repository a scope of its own, with a readable name. The records' `project_repository` carries that
/// choice to other devices. Any thread may call it.
class Projects {
 public:
  /// Is told when a repository goes from one scope to another.
  using OnMove = std::function<Result<>(const std::string& from, const std::string& into)>;

  static Result<std::unique_ptr<Projects>> open(const Path& file, VaultReader& reader, access::Registry& registry,
                                                access::AuditLog& audit, OnMove on_move);

  /// The caller with its `workplace` set, and with that scope as its default if it may use it. A repository that is new
  /// claims its scope.
  Result<access::Client> place(access::Client caller, const Checkout& checkout);

  /// For owners. `move` gives the scope to this repository. One that had it before gets another.
  Result<std::vector<KnownCheckout>> list(const access::Client& caller);
  Result<> move(const access::Client& caller, const std::string& scope, const Checkout& checkout);

 private:
  Projects(VaultReader& reader, access::Registry& registry, access::AuditLog& audit)
      : reader_(reader), registry_(registry), audit_(audit) {}

  Result<std::string> choose_scope(const Checkout& checkout) REQUIRES(mutex_);
  Result<> save(const Checkout& checkout, const std::string& scope) REQUIRES(mutex_);
  Result<> rename(const std::string& from, const std::string& into) REQUIRES(mutex_);
  Result<> load() REQUIRES(mutex_);

  VaultReader& reader_;
  access::Registry& registry_;
  access::AuditLog& audit_;
  OnMove on_move_;
  Mutex mutex_;
  sql::Database database_ GUARDED_BY(mutex_);
  std::vector<KnownCheckout> known_ GUARDED_BY(mutex_);
};

}  // namespace memoor
