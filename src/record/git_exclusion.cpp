#include "record/git_exclusion.hpp"

#include <algorithm>

#include "record/layout.hpp"
#include "record/markdown.hpp"
#include "record/secret_names.hpp"
#include "record/secrets.hpp"
#include "support/bad_characters.hpp"
#include "support/text.hpp"

namespace memoor {
namespace {

/// The problem that all pages in this page's folder share, if the folder is private.
std::optional<Problem> private_folder_problem(const std::string& path, const Policy& policy) {
  const FolderRule* closest = closest_rule(path, policy.folders);
  if (closest != nullptr && policy.keeps_out_of_git(*closest->privacy)) {
    return Problem{
        closest->path.empty() ? "/" : closest->path, 1,
        msg("problem.private_folder", "POLICY.md makes this `{}`, so it must stay out of Git. List it in .gitignore.",
            name_of(*closest->privacy))};
  }
  if (closest == nullptr && policy.adopted && !is_in_memoor_folder(path) && !policy.commit_sensitive) {
    return Problem{
        std::string(kPolicyPath), 1,
        msg("problem.unopened_folder",
            "Notes in folders that are not opened under `folders` count as `sensitive`, and stay out of Git.")};
  }
  if (const FolderRule* kept = kept_rule_for(path, domain_of_path(path), policy);
      kept && policy.keeps_out_of_git(*kept->privacy)) {
    return formerly_private_problem(kept->path.empty() ? "/" : kept->path, 1, *kept->privacy);
  }
  return std::nullopt;
}

}  // namespace

Problem formerly_private_problem(std::string path, int line, Privacy level) {
  return {.path = std::move(path),
          .line = line,
          .message = msg("problem.was_private", "This was `{}`, so it stays out of Git until the owner opens it.",
                         name_of(level)),
          .awaits_opening = true};
}

std::optional<Problem> secret_problem(const std::string& path, std::string_view text) {
  if (has_bad_character(text)) {
    if (auto problem = secret_problem(path, repair_text(std::string(text)))) return problem;
  }
  if (const auto secret = find_secret(text)) {
    return Problem{path, line_at(text, secret->offset),
                   msg("problem.secret_in_line",
                       "This line holds {}, so the file must stay out of Git. Put a pointer in its place.",
                       secret_name(secret->kind))};
  }
  if (const auto secret = find_secret(path)) {
    return Problem{path, 1,
                   msg("problem.secret_in_name", "The file's name holds {}, so it must stay out of Git. Rename it.",
                       secret_name(secret->kind))};
  }
  return std::nullopt;
}

std::optional<Problem> conflict_marker_problem(const std::string& path, std::string_view text) {
  const auto conflicts = find_conflicts(split_lines(text));
  if (conflicts.empty()) return std::nullopt;
  return Problem{path, static_cast<int>(conflicts.front().first + 1),
                 msg("problem.conflict_marker", "Git has marked a conflict here. Resolve it.")};
}

Privacy highest_privacy_marker(std::string_view text) {
  const auto lines = split_lines(text);
  Privacy level = privacy_of_properties(lines);
  for (const std::string_view line : lines) {
    if (!asks_for_privacy(line)) continue;
    level = std::max(level, ascii_lower(line).contains("upload") ? Privacy::no_upload : Privacy::sensitive);
  }
  return level;
}

std::optional<Problem> privacy_problem(const std::string& path, std::string_view text, const Policy& policy) {
  const auto problem_for = [&](Privacy level, int line) -> std::optional<Problem> {
    if (!policy.keeps_out_of_git(level)) return std::nullopt;
    return Problem{
        path, line,
        msg("problem.private_text", "This text counts as `{}`, so the file must stay out of Git.", name_of(level))};
  };
  if (auto problem = is_record_path(path) ? private_folder_problem(path, policy) : std::nullopt) return problem;
  if (is_sync_copy(path) || is_editor_backup(path)) {
    if (auto problem = problem_for(apply_policy({}, original_of(path).value_or(path), policy).privacy, 1))
      return problem;
  }
  if (!is_record_path(path)) return problem_for(privacy_of_root_page(path, policy), 1);
  for (const PageEntry& entry : parse_page(path, text).entries) {
    if (auto problem = problem_for(apply_policy(entry.record, path, policy).privacy, entry.line)) return problem;
  }
  // `parse_page` skips some faulty records, but their text is still in the file.
  return problem_for(highest_privacy_marker(text), 1);
}

}  // namespace memoor
