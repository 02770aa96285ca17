#include "record/withholding.hpp"

#include <algorithm>

#include "record/adoption.hpp"
#include "record/layout.hpp"
#include "record/markdown.hpp"
#include "record/secrets.hpp"
#include "record/sync_copies.hpp"
#include "support/format.hpp"
#include "support/text.hpp"

namespace memoor {
namespace {

/// The problem of all that lies where this page does, if that is private.
std::optional<Problem> private_place(const std::string& path, const Policy& policy) {
  const FolderRule* closest = closest_rule(path, policy.folders);
  if (closest != nullptr && policy.keeps_out_of_git(*closest->privacy)) {
    return Problem{closest->path.empty() ? "/" : closest->path, 1,
                   fmt("POLICY.md makes this `{}`, so it must stay out of Git. List it in .gitignore.",
                       name_of(*closest->privacy))};
  }
  if (closest == nullptr && policy.adopted && !lies_in_own_folder(path) && !policy.commit_sensitive) {
    return Problem{std::string(kPolicyPath), 1,
                   "Notes in folders that are not opened under `folders` count as `sensitive`, and stay out of Git."};
  }
  if (const FolderRule* kept = kept_rule_for(path, domain_of_path(path), policy);
      kept && policy.keeps_out_of_git(*kept->privacy)) {
    return closed_until_opened(kept->path.empty() ? "/" : kept->path, 1, *kept->privacy);
  }
  return std::nullopt;
}

}  // namespace

Problem closed_until_opened(std::string path, int line, Privacy level) {
  return {.path = std::move(path),
          .line = line,
          .message = fmt("This was `{}`, so it stays out of Git until the owner opens it.", name_of(level)),
          .awaits_opening = true};
}

int line_at(std::string_view text, size_t offset) {
  return std::max(1, static_cast<int>(split_at_line_ends(text.substr(0, offset + 1)).size()));
}

std::optional<Problem> secret_in(const std::string& path, std::string_view text) {
  if (const auto secret = find_secret(text)) {
    return Problem{
        path, line_at(text, secret->offset),
        fmt("This line holds {}, so the file must stay out of Git. Put a pointer in its place.", secret->kind)};
  }
  if (const auto secret = find_secret(path)) {
    return Problem{path, 1, fmt("The file's name holds {}, so it must stay out of Git. Rename it.", secret->kind)};
  }
  return std::nullopt;
}

std::optional<Problem> conflict_in(const std::string& path, std::string_view text) {
  const auto conflicts = find_conflicts(split_lines(text));
  if (conflicts.empty()) return std::nullopt;
  return Problem{path, static_cast<int>(conflicts.front().first + 1), "Git has marked a conflict here. Resolve it."};
}

Privacy privacy_asked_in(std::string_view text) {
  const auto lines = split_lines(text);
  Privacy level = privacy_of_properties(lines);
  for (const std::string_view line : lines) {
    if (!asks_for_privacy(line)) continue;
    level = std::max(level, ascii_lower(line).contains("upload") ? Privacy::no_upload : Privacy::sensitive);
  }
  return level;
}

std::optional<Problem> private_text_in(const std::string& path, std::string_view text, const Policy& policy) {
  const auto verdict = [&](Privacy level, int line) -> std::optional<Problem> {
    if (!policy.keeps_out_of_git(level)) return std::nullopt;
    return Problem{path, line, fmt("This text counts as `{}`, so the file must stay out of Git.", name_of(level))};
  };
  if (auto problem = is_record_path(path) ? private_place(path, policy) : std::nullopt) return problem;
  if (is_sync_copy(path) || is_editor_backup(path)) {
    if (auto problem = verdict(place({}, original_of(path).value_or(path), policy).privacy, 1)) return problem;
  }
  if (!is_record_path(path)) return verdict(privacy_of_guide(path, policy), 1);
  for (const Entry& entry : parse_page(path, text).entries) {
    if (auto problem = verdict(place(entry.record, path, policy).privacy, entry.line)) return problem;
  }
  // A record that is left out for a fault is still in the file.
  return verdict(privacy_asked_in(text), 1);
}

}  // namespace memoor
