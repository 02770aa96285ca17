#include "history/exclusion_rules.hpp"

#include <algorithm>
#include <ranges>

#include "record/git_exclusion.hpp"
#include "record/layout.hpp"
#include "record/policy.hpp"
#include "record/request_file.hpp"
#include "record/starter.hpp"
#include "support/crypto.hpp"
#include "support/text.hpp"
#include "vault/privacy.hpp"

namespace memoor {
namespace {

std::string digest_of_line(const std::string& path, std::string_view line) {
  return sha256(fmt("{}\n{}", path, trim(line)));
}

/// What people wrote in a commit's message. The hashes and numbers that Memoor adds could pass for secrets.
std::string prose_of_message(const std::string& message) {
  const auto metadata = vault::parse_commit_metadata(message);
  if (!metadata) return message;
  std::string prose;
  for (const std::string_view line : split_at_line_ends(message)) {
    if (!line.starts_with(vault::kTrailerPrefix)) prose.append(line).push_back('\n');
  }
  for (const vault::Step& step : metadata->steps) prose += fmt("\n{}\n{}", step.source, step.reason);
  return prose + "\n" + metadata->rejection;
}

/// Empty for a file that Git treats as binary. Of UTF-16, only the ASCII letters are kept, since keys consist of those.
std::string text_in_blob(const std::string& path, const std::string& bytes) {
  if (path.empty()) return prose_of_message(bytes);
  if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF")) {
    return std::ranges::to<std::string>(bytes | std::views::filter([](uint8_t one) { return one > 0 && one < 0x80; }));
  }
  return is_markdown(path) || !std::string_view(bytes).substr(0, 8'000).contains('\0') ? bytes : "";
}

std::string with_lines_replaced(std::span<const std::string_view> lines, const std::function<bool(size_t)>& is_chosen,
                                std::string_view by = {}) {
  std::string text;
  for (size_t at = 0; at < lines.size(); ++at) text.append(is_chosen(at) ? by : lines[at]).push_back('\n');
  return text;
}

std::set<size_t> lines_with_secrets(std::span<const std::string_view> lines) {
  std::set<size_t> found;
  for (size_t at = 0; at < lines.size(); ++at) {
    if (secret_problem("", lines[at])) found.insert(at);
  }
  // Some secrets are recognised only together with the lines around them.
  for (;;) {
    const auto more = secret_problem("", with_lines_replaced(lines, [&](size_t at) { return found.contains(at); }));
    if (!more || std::cmp_greater(more->line, lines.size()) || !found.insert(more->line - 1).second) return found;
  }
}

/// Unchanged starter files and the audit files hold nobody's text, even if a privacy rule covers their folder.
bool is_boilerplate(const std::string& path, const std::string& bytes) {
  static const auto starters = std::ranges::to<std::map<std::string, std::string>>(starter_files());
  if (path.starts_with("audit/")) return path.ends_with(".jsonl") || path.ends_with(".json") || bytes.empty();
  const auto starter = starters.find(path);
  return starter != starters.end() && starter->second == bytes;
}

/// Goes by the path alone. The settings of Git and of editors are private only under a rule that names them.
bool has_private_path(const std::string& path, const Policy& policy) {
  if (path == kIndexPath || path == kPolicyPath || path.starts_with("transactions/")) return false;
  const auto names_it = [&](const FolderRule& rule) { return !rule.path.empty() && is_path_under(path, rule.path); };
  const bool is_setting = path.starts_with('.') && !path.starts_with(".trash/") && !is_markdown(path);
  if (is_setting && std::ranges::none_of(policy.folders, names_it)) return false;
  const auto is_closed = [&](const std::string& one) {
    return policy.keeps_out_of_git(apply_policy({.domain = "attachments"}, one, policy).privacy);
  };
  return is_closed(path) || (is_sync_copy(path) && is_closed(original_of(path).value_or(path)));
}

/// Whether the file is under a folder that holds only private notes, which the privacy ledger keeps closed. When a
/// private folder is renamed, the ledger follows its notes, and this check protects their attachments too.
Result<bool> is_among_closed_notes(vault::View& view, const std::string& path) {
  const Policy& policy = view.policy();
  const Privacy highest_in_git = policy.commit_sensitive ? Privacy::sensitive : Privacy::internal;
  for (std::string_view folder = git::folder_of(path); !folder.empty(); folder = git::folder_of(folder)) {
    if (TRY(view.any_under(folder, Privacy::open, highest_in_git))) return false;
    const auto note = TRY(view.any_under(folder, highest_in_git, Privacy::no_upload));
    if (note) return !policy.keeps_out_of_git(vault::level_as_written(note->version, policy));
  }
  return false;
}

Result<std::optional<int>> first_private_line(vault::View& view, const std::string& path, const std::string& bytes) {
  const Policy& policy = view.policy();
  if (has_private_path(path, policy)) return 1;
  if (path.starts_with("transactions/")) {
    const auto request = read_request_file(path, bytes);
    const Privacy level = request ? privacy_of(*request, bytes, policy) : highest_privacy_marker(bytes);
    return policy.keeps_out_of_git(level) ? std::optional(1) : std::nullopt;
  }
  const std::string text = text_in_blob(path, bytes);
  if (!is_record_path(path) && path != kIndexPath && path != kPolicyPath) {
    if (policy.keeps_out_of_git(highest_privacy_marker(text)) || TRY(is_among_closed_notes(view, path))) return 1;
    // The file may be a private note with another extension, such as an editor's backup. It is checked under a hidden
    // name, which no folder rule covers.
    const auto copied = TRY(vault::privacy_problem(view, is_markdown(path) ? path : fmt(".{}.md", path), text));
    return copied.transform([](const Problem& problem) { return problem.line; });
  }
  if (const auto problem = TRY(vault::privacy_problem(view, path, text))) return problem->line;
  // A record's level covers all its versions.
  for (const vault::Version& version : vault::versions_in(path, text)) {
    const auto present = TRY(view.find(version.record.id));
    if (present && policy.keeps_out_of_git(present->record.privacy)) return version.line;
  }
  return std::nullopt;
}

}  // namespace

Result<AllowedSecrets> AllowedSecrets::load(const Home& home) {
  AllowedSecrets allowed;
  const std::string text = TRY(read_file(home.allowed_secrets())).value_or("");
  for (const std::string_view digest : split(text, '\n')) {
    if (!digest.empty()) allowed.digests_.emplace(digest);
  }
  return allowed;
}

Result<> AllowedSecrets::save(const Home& home) const {
  return write_file(home.allowed_secrets(), join(std::ranges::to<std::vector>(digests_), "\n"));
}

void AllowedSecrets::allow(const std::string& path, const std::string& bytes) {
  const std::string text = text_in_blob(path, bytes);
  const auto lines = split_at_line_ends(text);
  for (const size_t at : lines_with_secrets(lines)) digests_.insert(digest_of_line(path, lines[at]));
  if (secret_problem(path, "")) digests_.insert(sha256(path));
}

std::optional<int> AllowedSecrets::first_unallowed(const std::string& path, const std::string& bytes) const {
  const std::string text = text_in_blob(path, bytes);
  auto problem = secret_problem(path, text);
  if (problem && !digests_.empty()) {
    const auto lines = split_at_line_ends(text);
    const auto is_allowed = [&](size_t at) { return digests_.contains(digest_of_line(path, lines[at])); };
    problem = secret_problem(digests_.contains(sha256(path)) ? "" : path, with_lines_replaced(lines, is_allowed));
  }
  return problem.transform([](const Problem& found) { return found.line; });
}

Result<ExclusionRules> load_exclusion_rules(const Home& home, const std::string& incoming_policy) {
  ExclusionRules rules;
  rules.allowed = TRY(AllowedSecrets::load(home));
  if (incoming_policy.empty()) return rules;
  if (auto policy = parse_policy(incoming_policy)) rules.incoming = *std::move(policy);
  return rules;
}

Result<std::optional<Violation>> find_violation(vault::View& view, const std::string& path, const std::string& bytes,
                                                const ExclusionRules& rules) {
  if (!path.empty()) {
    if (is_boilerplate(path, bytes)) return std::nullopt;
    if (rules.incoming && has_private_path(path, *rules.incoming)) return Violation{ViolationKind::privacy};
    if (const auto line = TRY(first_private_line(view, path, bytes))) return Violation{ViolationKind::privacy, *line};
  }
  return rules.allowed.first_unallowed(path, bytes).transform([](int line) {
    return Violation{ViolationKind::secret, line};
  });
}

ExclusionCheck exclusion_check(vault::View& view, ExclusionRules rules) {
  return [&view, rules = std::move(rules)](const std::string& path, const std::string& bytes) {
    return find_violation(view, path, bytes, rules);
  };
}

ExclusionCheck exclusion_check(VaultReader& reader, ExclusionRules rules) {
  return [&reader, rules = std::move(rules)](const std::string& path, const std::string& bytes) {
    return reader.snapshot().and_then([&](const auto& view) { return find_violation(*view, path, bytes, rules); });
  };
}

std::string message_without_secrets(const std::string& message) {
  constexpr std::string_view kPurged = "[purged]";
  if (auto metadata = vault::parse_commit_metadata(message)) {
    const auto clear = [&](std::string& field) {
      if (secret_problem("", field)) field = kPurged;
    };
    clear(metadata->rejection);
    if (secret_problem("", metadata->headline)) metadata->headline.clear();
    for (vault::Step& step : metadata->steps) {
      clear(step.source);
      clear(step.reason);
    }
    return vault::commit_message(*metadata);
  }
  const auto lines = split_at_line_ends(message);
  const auto secret = lines_with_secrets(lines);
  return with_lines_replaced(lines, [&](size_t at) { return secret.contains(at); }, kPurged);
}

}  // namespace memoor
