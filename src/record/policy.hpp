#pragma once

#include <set>
#include <span>

#include "record/record.hpp"

namespace memoor {

/// What the `review` list of POLICY.md can name, besides folders.
enum class ReviewRule { all, sensitive, pinning, pinned, verified };
inline constexpr std::array<std::string_view, 5> kReviewRuleNames = {"all", "sensitive", "pinning", "pinned",
                                                                     "verified"};
constexpr const auto& names_of(ReviewRule) { return kReviewRuleNames; }

/// Whether the notes and the history that a vault had before its adoption may be committed and pushed.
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
  /// Folders and pages that are neither searched nor committed. With no slash at either end.
  std::vector<std::string> ignore;
  /// Whether this is the fail-closed substitute for a POLICY.md that cannot be read.
  bool is_closed = false;
  /// The strictest level that each folder has had since the owner last opened it. `folders` cannot lower these.
  std::vector<FolderRule> kept_rules;
  /// Whether the file has `commit_sensitive: true`, which does not count until the owner confirms it.
  bool asks_to_commit_sensitive = false;

  /// Whether text of this level must stay out of the vault's Git.
  bool keeps_out_of_git(Privacy privacy) const {
    return privacy == Privacy::no_upload || (privacy == Privacy::sensitive && !commit_sensitive);
  }
};

/// The policy while POLICY.md cannot be read: every write waits for approval, nothing sensitive is committed, the last
/// good folder rules stay, and notes outside Memoor's own folders count as sensitive.
Policy fail_closed_policy(const Policy& last_good);

/// Takes `adopted`, `ignore` and the folder rules from `fallback`, wherever `policy` does not set them.
Policy with_fallback_policy(Policy policy, const Policy& fallback);

/// The level of INDEX.md or POLICY.md: `public` unless a rule names exactly that file.
Privacy privacy_of_root_page(std::string_view path, const Policy& policy);

/// Normalises a path for use in a rule: no slash at either end, and empty for the whole vault.
std::string as_rule_path(std::string_view typed);

/// Whether a rule in POLICY.md can name this path.
bool is_valid_rule_path(std::string_view path);

/// Whether a path is the folder or lies under it, in any letter case. An empty folder is the whole vault.
bool is_path_under(std::string_view path, std::string_view folder);

/// Whether the path is in one of the folders that Memoor writes records to.
bool is_in_memoor_folder(std::string_view path);

/// The record's effective values at this path. A missing domain is filled in, and privacy is raised to the folder's.
/// A record under `superseded/` is retired, and a record under `sessions/` gets that domain.
Record apply_policy(Record record, std::string_view path, const Policy& policy);

/// The same without the policy's `kept_rules`.
Record apply_written_policy(Record record, std::string_view path, const Policy& policy);

/// The most specific of the rules that give this path a level. Null if there is none.
const FolderRule* closest_rule(std::string_view path, std::span<const FolderRule> rules);

/// The strictest of the `kept_rules` for this path and domain. Null if none makes the record at least `sensitive`.
const FolderRule* kept_rule_for(std::string_view path, const std::string& domain, const Policy& policy);

/// The policy's `kept_rules`, raised wherever its `folders` are stricter.
std::vector<FolderRule> strictest_rules(const Policy& policy);

/// A hash of every setting that `apply_policy` reads, for detecting a change.
std::string folder_rules_key(const Policy& policy);

/// One record's part in a write. `before` is null for a new record, and `after` for a removed one.
struct ReviewSubject {
  std::string_view path;
  const Record* before = nullptr;
  const Record* after = nullptr;
};

/// Why the write waits for the owner, such as "it changes a pinned record"; nothing if it need not. A folder rule also
/// covers its domain's records wherever they lie. Lowering privacy always waits.
std::optional<std::string> review_reason(const Policy& policy, const ReviewSubject& subject);

// These find paths that a folder rule does not cover, but that its author probably meant it to cover.

/// The folder above `page` that is named like a copy of the rule's, such as `Diary 2` or `Diary (1)` for `Diary`.
std::optional<std::string> find_numbered_copy(std::string_view page, std::string_view rule_path);

/// For a rule that matches nothing: `page`, or a folder above it, if the rule was probably meant for that path. It
/// has the rule's name in another folder, or its name differs from the rule's only by `.md` or by a typo.
std::optional<std::string> find_intended_path(std::string_view page, std::string_view rule_path);

/// Raise it, and `memoor_format` in the starter policy, with any change that an older Memoor would misread.
inline constexpr int kVaultFormat = 1;

/// Refuses the text of a POLICY.md whose `memoor_format` is above `kVaultFormat`. The default is format 1.
Result<> check_vault_format(std::string_view policy);

/// Reads the front matter of POLICY.md. A missing key keeps its default. Unlike a note's header it is read strictly,
/// because a wrong guess could expose private notes: anything unknown is an error that names the line.
Result<Policy> parse_policy(std::string_view text);

}  // namespace memoor
