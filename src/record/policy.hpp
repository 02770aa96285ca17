#pragma once

#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "record/record.hpp"

namespace memoor {

/// What the `review` list of POLICY.md can name, besides folders.
enum class ReviewRule { all, sensitive, pinning, pinned, verified };
inline constexpr std::array<std::string_view, 5> kReviewRuleNames = {"all", "sensitive", "pinning", "pinned",
                                                                     "verified"};
constexpr const auto& names_of(ReviewRule) { return kReviewRuleNames; }

/// Whether the notes and the history that a vault had before Memoor came may be committed and pushed.
enum class Adoption : uint8_t { held, released };
inline constexpr std::array<std::string_view, 2> kAdoptionNames = {"held", "released"};
constexpr const auto& names_of(Adoption) { return kAdoptionNames; }

struct FolderRule {
  /// A folder or one page, with no slash at either end.
  std::string path;
  std::string domain;
  std::optional<Privacy> privacy;

  bool operator==(const FolderRule&) const = default;
};

/// A level by its name. `private` means `sensitive`.
std::optional<Privacy> parse_privacy(std::string_view text);

/// The front matter of POLICY.md.
struct Policy {
  std::set<ReviewRule> review = {ReviewRule::sensitive, ReviewRule::pinning, ReviewRule::pinned, ReviewRule::verified};
  /// Writes under these wait for approval. With no slash at either end.
  std::vector<std::string> review_folders = {"decisions"};
  std::vector<FolderRule> folders;
  bool commit_sensitive = false;
  /// Set in an adopted vault. There a note outside Memoor's own folders is sensitive unless a rule gives it a level.
  std::optional<Adoption> adopted;
  /// Folders and pages that are left alone. With no slash at either end.
  std::vector<std::string> ignore;
  /// Whether this stands in for a policy that cannot be read.
  bool is_closed = false;
  /// The strictest level that each folder has had since the owner last opened it. They hold whatever `folders` says.
  std::vector<FolderRule> kept_rules;
  /// Whether the file has `commit_sensitive: true`, which does not count until the owner confirms it.
  bool asks_to_commit_sensitive = false;

  /// Whether text of this level must stay out of the vault's Git.
  bool keeps_out_of_git(Privacy privacy) const {
    return privacy == Privacy::no_upload || (privacy == Privacy::sensitive && !commit_sensitive);
  }
};

/// A key that is left out keeps its default. Anything not understood is an error that names the line.
Result<Policy> parse_policy(std::string_view text);

/// What holds while POLICY.md cannot be read: every write waits for approval, nothing sensitive is committed, the last
/// good folder rules stay, and notes outside Memoor's own folders count as sensitive.
Policy closed_policy(const Policy& last_good);

/// A typed path as a rule spells it: with no slash at either end, and empty for the whole vault.
std::string as_rule_path(std::string_view typed);

/// Whether a path is the folder or lies under it, in any letter case. An empty folder is the whole vault.
bool lies_in(std::string_view path, std::string_view folder);

/// Whether it lies in one of the folders that Memoor writes records to.
bool lies_in_own_folder(std::string_view path);

/// The record as it counts at this path: its domain filled in, its privacy raised to its folder's, and retired if it
/// lies in `superseded/`. All under `sessions/` is in that domain.
Record place(Record record, std::string_view path, const Policy& policy);

/// The same without the policy's `kept_rules`.
Record place_as_written(Record record, std::string_view path, const Policy& policy);

/// The most specific of the rules that give this path a level. Null if there is none.
const FolderRule* closest_rule(std::string_view path, std::span<const FolderRule> rules);

/// The one of the `kept_rules` that gives a record at this path, in this domain, its highest level. Null if none does.
const FolderRule* kept_rule_for(std::string_view path, const std::string& domain, const Policy& policy);

/// The policy's `kept_rules`, raised wherever its `folders` are stricter.
std::vector<FolderRule> strictest_rules(const Policy& policy);

/// Names all that `place` depends on, so that a change can be noticed.
std::string placement_key(const Policy& policy);

/// One record's part in a write. `before` is null for a new record, and `after` for a removed one.
struct ReviewSubject {
  std::string_view path;
  const Record* before = nullptr;
  const Record* after = nullptr;
};

/// Why the write waits for the owner, such as "it changes a pinned record"; nothing if it need not. A folder rule also
/// covers its domain's records wherever they lie. Lowering privacy always waits.
std::optional<std::string> review_reason(const Policy& policy, const ReviewSubject& subject);

}  // namespace memoor
