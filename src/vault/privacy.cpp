#include "vault/privacy.hpp"

#include "record/git_exclusion.hpp"
#include "record/layout.hpp"
#include "record/links.hpp"
#include "record/secrets.hpp"
#include "support/bad_characters.hpp"
#include "support/text.hpp"

namespace memoor::vault {
namespace {

using Evidence = PrivacyLedger::Evidence;

/// A secret in a record's id or path cannot be masked, since clients ask for the record by that name.
Privacy level_of_names(const Version& version) {
  const bool has_secret =
      find_secret(version.plain ? version.path : version.path + "\n" + version.record.id).has_value();
  return has_secret ? Privacy::no_upload : Privacy::open;
}

}  // namespace

Result<Evidence> evidence_for(View& view, RepoId repo, const Version& version) {
  if (repo == RepoId::private_store) return Evidence::successor;
  return !version.plain && TRY(view.history().is_from_transaction(version)) ? Evidence::id : Evidence::text;
}

Privacy level_as_written(const Version& version, const Policy& policy) {
  return std::max(apply_written_policy(version.record, version.path, policy).privacy, level_of_names(version));
}

Result<Record> with_kept_level(View& view, const Version& version, Privacy kept) {
  Record record = apply_policy(version.record, version.path, view.policy());
  record.privacy = std::max({record.privacy, kept, level_of_names(version)});
  TRY(resolve_aliases(view, record));
  return record;
}

Result<Record> effective_record(View& view, RepoId repo, const Version& version) {
  return with_kept_level(view, version, TRY(view.ledger().kept_level(version, TRY(evidence_for(view, repo, version)))));
}

Result<Record> effective_past_record(View& view, const Version& version) {
  // A plain note gets a new id with each rename, so only its text can identify it.
  Privacy level = TRY(view.ledger().kept_level(version, version.plain ? Evidence::text : Evidence::id));
  if (const auto today = TRY(view.check_against_file(TRY(view.find(version.record.id)))))
    level = std::max(level, today->record.privacy);
  return with_kept_level(view, version, level);
}

std::vector<Version> versions_to_assess(const std::string& path, std::string_view text) {
  std::vector<Version> versions = versions_in(path, text);
  if (versions.empty() && !text.empty() && text.size() <= kMaxPageBytes && !is_unreadable(text)) {
    const std::string content = repair_text(std::string(text));
    versions.push_back({path, content, {.id = path, .content = content}, true});
  }
  return versions;
}

Result<bool> is_private_id(View& view, const std::string& id) {
  const auto target = TRY(view.find(id));
  if (!target) return view.policy().keeps_out_of_git(TRY(view.ledger().level_of(id)));
  return target->repo == RepoId::private_store || view.policy().keeps_out_of_git(target->record.privacy);
}

Result<bool> names_private_record(View& view, Record record) {
  bool found = false;
  TRY(rename_links(record, [&](const std::string& id) -> Result<std::string> {
    found = found || (TRY(is_private_id(view, id)) && !TRY(view.history().is_in_history(id)));
    return id;
  }));
  return found;
}

Result<> resolve_aliases(View& view, Record& record) {
  return rename_links(record, [&](const std::string& name) { return view.ledger().resolve(name); });
}

Result<std::optional<Problem>> privacy_problem(View& view, const std::string& path, std::string_view text) {
  if (auto problem = memoor::privacy_problem(path, text, view.policy())) return problem;
  if (!is_markdown(path) || path == kIndexPath || path == kPolicyPath) return std::nullopt;
  for (const Version& version : versions_to_assess(path, text)) {
    const Privacy kept = TRY(view.ledger().kept_level(version, TRY(evidence_for(view, RepoId::vault, version))));
    if (view.policy().keeps_out_of_git(kept)) return formerly_private_problem(path, version.line, kept);
    // A transaction's version is exempt: it has an alias for every id that was private when it was written.
    if (TRY(names_private_record(view, version.record)) && !TRY(view.history().is_from_transaction(version))) {
      return Problem{path, version.line,
                     msg("problem.names_private_record",
                         "This header names a private record, so the file must stay out of Git. Remove that id.")};
    }
  }
  return std::nullopt;
}

}  // namespace memoor::vault
