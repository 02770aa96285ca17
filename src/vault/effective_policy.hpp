#pragma once

#include <memory>
#include <set>

#include "git/work_tree.hpp"
#include "record/page.hpp"
#include "record/policy.hpp"
#include "support/home.hpp"
#include "vault/privacy_ledger.hpp"

namespace memoor::vault {

/// The policy in force: the one in POLICY.md, or a closed policy while that file cannot be read. A stricter rule
/// applies at once. It is then kept until the owner opens its folder, even if the file loses it, since Memoor cannot
/// tell the owner's edit of the file from a checkout.
class EffectivePolicy {
 public:
  /// The last readable text and the kept rules are stored in `state`, so that they survive a restart. `adoption_rules`
  /// is the file for the rules of adoption, used if the vault came with a POLICY.md for another purpose.
  EffectivePolicy(Path file, Home home, Path adoption_rules, PrivacyLedger& ledger)
      : file_(std::move(file)), adoption_rules_(std::move(adoption_rules)), home_(std::move(home)), ledger_(ledger) {}

  /// Reads the file again if it has changed.
  Result<> refresh();
  const std::shared_ptr<const Policy>& policy() const { return policy_; }
  const std::optional<Problem>& problem() const { return problem_; }

  /// Records the rules that adoption has written. The owner may change these without confirming it.
  Result<> record_adoption(std::string_view policy);
  /// Keeps a rule that POLICY.md lacks, such as one for a private folder under its new name.
  Result<> keep(const FolderRule& rule);
  /// Whether the owner has ever opened a kept rule for this path.
  bool was_opened(const std::string& path) const { return kept_.opened.contains(path); }
  /// Drops the kept rules at and under a path, so that POLICY.md alone decides there. For POLICY.md itself or the whole
  /// vault, it also accepts `commit_sensitive`.
  Result<> release(const std::string& path);

 private:
  /// The contents of kept-rules.json.
  struct Kept {
    std::vector<FolderRule> rules;
    /// The paths of the rules that are still as adoption wrote them.
    std::vector<std::string> adopted;
    std::set<std::string> opened;
    bool may_commit_sensitive = false;

    bool operator==(const Kept&) const = default;
  };

  Result<> load();
  Result<> save();
  Policy without_adoption(Policy policy) const;
  /// Makes the policy in force from `last_good_` and `kept_`.
  Result<> apply();

  Path file_, adoption_rules_;
  Home home_;
  PrivacyLedger& ledger_;
  git::Signature signature_ = 0;
  Policy last_good_;
  Kept kept_;
  std::optional<Kept> saved_;
  std::shared_ptr<const Policy> policy_;
  std::optional<Problem> problem_;
};

}  // namespace memoor::vault
