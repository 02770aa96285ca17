#include "doctor/vault_check.hpp"

#include <algorithm>
#include <ranges>
#include <tuple>
#include <utility>

#include "git/repository.hpp"
#include "record/git_exclusion.hpp"
#include "record/layout.hpp"
#include "record/policy.hpp"
#include "record/request_file.hpp"
#include "record/transaction.hpp"
#include "support/bad_characters.hpp"
#include "support/text.hpp"
#include "vault/edit.hpp"
#include "vault/pages.hpp"

namespace memoor {
namespace {

/// If several records have the same id, the one whose location sorts first is used.
struct RecordLocation {
  bool is_named_like_copy = false;
  bool is_retired = false;
  size_t path_size = 0;
  std::string path;
  int line = 1;

  auto operator<=>(const RecordLocation&) const = default;
};

class Checker {
 public:
  explicit Checker(const Path& top) : top_(top) {}

  Result<CheckReport> run() && {
    const auto pages = vault::list_pages(top_), requests = vault::list_inbox(top_);
    if (std::error_code ignored; exists(top_ / ".git/HEAD", ignored) || is_regular_file(top_ / ".git", ignored)) {
      git_ = TRY(git::Repository::open(top_));
      head_ = TRY(git_->head()).commit;
      std::vector<std::string> paths = pages;
      paths.append_range(requests);
      indexed_ = TRY(git::indexed_blobs(*git_, paths));
    }
    check_guides();
    const auto is_read = [&](const std::string& path) {
      return !vault::is_skipped(path, policy_, git_ ? &*git_ : nullptr, head_);
    };
    for (const std::string& path : pages | std::views::filter(is_read)) check_page(path);
    for (const std::string& path : vault::list_links(top_) | std::views::filter(is_read)) {
      add_problem(Problem{path, 1, vault::kLinkAdvice});
    }
    check_duplicate_ids();
    for (const std::string& path : requests) check_request(path);

    auto& problems = report_.problems;
    std::ranges::sort(problems, {}, [](const Problem& one) { return std::tie(one.path, one.line, one.message); });
    problems.erase(std::ranges::unique(problems).begin(), problems.end());
    return std::move(report_);
  }

 private:
  void add_problem(std::optional<Problem> problem) {
    if (problem) report_.problems.push_back(*std::move(problem));
  }

  std::optional<std::string> read(const std::string& path) {
    auto text = vault::read_page(top_, path);
    if (!text) add_problem(Problem{path, 1, text.error().message});
    return std::move(text).value_or(std::nullopt);
  }

  bool is_in_git(const std::string& path) { return !indexed_[path].empty(); }

  void check_guides() {
    for (const std::string& path : {std::string(kIndexPath), std::string(kPolicyPath)}) {
      const auto text = read(path);
      if (text) add_problem(conflict_marker_problem(path, *text).or_else([&] { return secret_problem(path, *text); }));
      if (path != kPolicyPath) continue;
      const auto policy = text ? parse_policy(*text)
                               : fail(Code::not_found, msg("check.no_policy", "There is no policy."),
                                      msg("check.add_policy", "`memoor init --vault FOLDER` adds one."));
      if (!policy) add_problem(problem_from(path, "", policy.error()));
      policy_ = policy.value_or(Policy());
    }
    // Notes that were in Git before the vault was adopted are not reported just because their folder is still closed.
    policy_.adopted.reset();
  }

  void check_page(const std::string& path) {
    ++report_.pages;
    const auto text = read(path);
    if (!text) return;
    if (is_sync_copy(path)) add_problem(Problem{path, 1, kSyncCopyAdvice});
    const Page page = is_sync_copy(path) || editors_.hides(path) ? Page() : parse_page(path, *text);
    report_.problems.append_range(page.problems);
    for (const PageEntry& entry : page.entries) {
      locations_[entry.record.id].insert({original_of(path).has_value(),
                                          is_retired(apply_policy(entry.record, path, policy_).status), path.size(),
                                          path, entry.line});
    }
    if (!is_unreadable(*text)) add_problem(secret_problem(path, *text));
    if (is_in_git(path)) add_problem(privacy_problem(path, *text, policy_));
  }

  void check_duplicate_ids() {
    report_.records = locations_.size();
    for (const auto& locations : locations_ | std::views::values) {
      for (const RecordLocation& copy : locations | std::views::drop(1)) {
        add_problem(Problem{copy.path, copy.line,
                            msg("problem.id_in_file", "This record has the same `id` as one in {}, so it is left out.",
                                locations.begin()->path)});
      }
    }
  }

  /// Whether the record is known to have changed since a revision. False if this clone lacks the revision.
  bool is_stale(const vault::Version& version, const std::string& revision) const {
    const git::Id commit = git_ && !version.hash().starts_with(revision) ? git::find_commit(*git_, revision) : "";
    if (commit.empty()) return false;
    const std::string page = git_->blob(git_->blob_at(commit, version.path).value_or("")).value_or("");
    const auto then = vault::find_version(version.path, page, version.record.id);
    return !then || !then->same_as(version);
  }

  /// Tries a change on the record's text. `texts` has the records as the earlier items of the list left them.
  Result<> try_change(const Transaction& change, std::map<std::string, std::string>& texts) {
    const std::string& id = change.record_id;
    if (!texts.contains(id)) {
      const auto locations = locations_.find(id);
      const std::string path = locations == locations_.end() ? "" : locations->second.begin()->path;
      const auto version = path.empty() ? std::nullopt : vault::find_version(path, read(path).value_or(""), id);
      if (!version)
        return fail(Code::not_found,
                    msg("check.unknown_record", "`record_id` names no record of this vault: {}.", quote(id)));
      if (is_stale(*version, change.expected_revision)) {
        return fail(Code::revision_conflict,
                    msg("check.stale_revision", "The record has changed since `expected_revision`."),
                    msg("check.read_again", "Read it again, and give its present revision."));
      }
      texts[id] = version->record.content;
    }
    texts[id] = TRY(revise_content(texts[id], change));
    return {};
  }

  Result<> try_request(const RequestFile& request) {
    TRY(request.submission.secret_scan);
    const auto& items = request.submission.transactions;
    std::map<std::string, std::string> texts;
    for (size_t at = 0; const Transaction& item : items) {
      ++at;
      if (item.operation == Operation::add) texts[item.record_id] = item.content.value_or("");
      auto tried = item.operation == Operation::add ? Result<>() : try_change(item, texts);
      if (!tried && request.submission.is_list) {
        tried.error().message = msg("common.item", "Item {} of {}: {}", at, items.size(), tried.error().message);
      }
      TRY(tried);
    }
    return {};
  }

  void check_request(const std::string& path) {
    ++report_.requests;
    const auto text = read(path);
    if (!text) return;
    const auto request = read_request_file(path, *text);
    if (!request) return add_problem(request.error());
    if (const auto tried = try_request(*request); !tried) add_problem(problem_from(path, *text, tried.error()));
    if (const Privacy level = privacy_of(*request, *text, policy_);
        is_in_git(path) && policy_.keeps_out_of_git(level)) {
      add_problem(Problem{path, 1,
                          msg("problem.private_request",
                              "This request is for a `{}` record, so it must stay out of Git.", name_of(level))});
    }
  }

  const Path& top_;
  EditorSettings editors_ = vault::editor_settings_in(top_);
  std::optional<git::Repository> git_;
  git::Id head_;
  std::map<std::string, git::Id> indexed_;
  Policy policy_;
  std::map<std::string, std::set<RecordLocation>> locations_;
  CheckReport report_;
};

}  // namespace

Result<CheckReport> check_vault(const Path& top) {
  if (std::error_code ignored; !is_directory(top, ignored)) {
    return fail(Code::not_found, msg("check.no_folder", "There is no folder {}.", top.string()),
                msg("check.name_top_folder", "Name the top folder of a vault."));
  }
  return Checker(top).run();
}

}  // namespace memoor
