#pragma once

#include <memory>
#include <set>

#include "git/work_tree.hpp"
#include "record/page.hpp"
#include "record/policy.hpp"
#include "vault/privacy_ledger.hpp"

namespace memoor::vault {

/// The policy in force: that of POLICY.md, or a closed one while that cannot be read. A rule that makes it stricter
/// holds at once, and is kept until the owner opens its folder, since an edit of the file looks just like a checkout.
class StandingPolicy {
 public:
  /// The last text that could be read and the kept rules lie in `state`, so that they outlast a restart.
  /// `underlay` holds the rules of adoption, if the vault came with a POLICY.md that Memoor could not write them in.
  StandingPolicy(Path file, const Path& state, Path underlay, PrivacyLedger& ledger);
  static Path last_good_file(const Path& state) { return state / "last-good-policy.md"; }

  /// Reads the file again if it has changed.
  Result<> refresh();
  const std::shared_ptr<const Policy>& policy() const { return policy_; }
  const std::optional<Problem>& problem() const { return problem_; }

  /// Notes the rules that adoption has written, which the owner may change without confirming it.
  Result<> note_adoption(std::string_view policy);
  /// Keeps a rule that the file does not have, for a private folder under its new name.
  Result<> keep(const FolderRule& rule);
  /// Whether the owner has ever opened a kept rule for this path.
  bool was_opened(const std::string& path) const { return kept_.opened.contains(path); }
  /// Lets the file alone decide for a path and all under it. For POLICY.md or the top, `commit_sensitive` too.
  Result<> release(const std::string& path);

 private:
  /// What is kept between runs.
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

  Path file_, memory_, kept_file_, underlay_;
  PrivacyLedger& ledger_;
  Signature signature_ = 0;
  Policy last_good_;
  Kept kept_;
  std::optional<Kept> saved_;
  std::shared_ptr<const Policy> policy_;
  std::optional<Problem> problem_;
};

}  // namespace memoor::vault
