#include "memory/write/draft.hpp"

#include "memory/visibility.hpp"
#include "record/file_names.hpp"
#include "record/layout.hpp"
#include "record/links.hpp"
#include "record/secrets.hpp"
#include "support/crypto.hpp"
#include "support/text.hpp"
#include "vault/privacy.hpp"

namespace memoor {
namespace {

using vault::RepoId;
using vault::StoredRecord;

/// The Markdown block of a changed record, with as few lines changed as possible.
std::string rewritten_block(const StoredRecord& existing, Record after, const std::string& path) {
  const vault::Version& old = existing.version;
  Record written = vault::find_version(old.path, old.block, old.record.id).value_or(old).record;
  if (path != old.path) {
    // Values that the old path implied must now be written in the header.
    if (old.plain) written.id = written.title = "";
    return rewrite_block(old.block, written, after);
  }
  // A domain that only follows from the kind and the scope has to be written once those change.
  if (after.domain == existing.record.domain && after.kind == written.kind && after.scope == written.scope) {
    after.domain = written.domain;
  }
  if (after.privacy == existing.record.privacy) after.privacy = written.privacy;
  if (after.status == existing.record.status) after.status = written.status;
  return rewrite_block(old.block, written, after);
}

}  // namespace

Result<StoredRecord> Draft::stored_from(vault::Version version, const StoredRecord* existing) {
  Record record = apply_policy(version.record, version.path, policy());
  TRY(resolve_aliases(view(), record));
  const Instant recorded = record.recorded_at ? record.recorded_at->instant : existing ? existing->time : time_;
  return StoredRecord{.repo = repo(), .version = std::move(version), .record = std::move(record), .time = recorded};
}

Result<std::optional<StoredRecord>> Draft::find(const std::string& id) {
  const auto position = positions_.find(id);
  if (position == positions_.end()) return vault_.current(id);
  const auto& version = edits_[position->second].after;
  if (!version) return std::nullopt;
  return TRY(stored_from(*version, nullptr));
}

Result<> Draft::check_changeable(const StoredRecord& stored) {
  if (const auto& fault = stored.version.fault) {
    return fail(Code::unreadable_file,
                msg("write.unreadable_header", "The header of this record in {} cannot be read in full: {}",
                    quote(fault->path), fault->message),
                msg("write.mend_header", "Mend the header by hand. Memoor does not rewrite what it cannot read."));
  }
  if (stored.repo == RepoId::vault && policy().keeps_out_of_git(stored.record.privacy)) {
    return fail(Code::forbidden,
                msg("write.private_by_hand",
                    "This record is `{}` and kept by hand in the vault, and a change would put its text into Git.",
                    name_of(stored.record.privacy)),
                msg("write.edit_by_hand", "Edit {} by hand.", quote(stored.version.path)));
  }
  return {};
}

Result<StoredRecord> Draft::open(const std::string& id, const std::string& revision) {
  const auto existing = TRY(find(id));
  if (!existing || !may_see(caller_, *existing)) return no_such_record(id);
  TRY(check_changeable(*existing));
  // Within a list, a revision refers to the vault as it was before the list.
  const auto saved = positions_.contains(id) ? TRY(view().find(id)) : existing;
  if (saved && !revision.empty() && !TRY(view().history().is_fresh(*saved, revision))) {
    return revision_conflict_error(
        view(), caller_, saved,
        msg("write.stale_revision", "The record {} has changed since revision {}, or that revision is unknown.",
            quote(id), revision),
        msg("write.read_current",
            "Read `current`, and if the change is still wanted, send it again with that `revision`."));
  }
  return *existing;
}

RepoId Draft::repo_for(const Record& record) {
  return policy().keeps_out_of_git(record.privacy) ? RepoId::private_store : RepoId::vault;
}

Result<> Draft::choose_repo(RepoId repo) {
  if (!can_write_to(repo)) {
    return fail(
        Code::invalid_request,
        msg("write.mixes_stores", "One request cannot change both private records and those in the vault's Git."),
        msg("write.send_private_alone", "Send the `sensitive` and `no-upload` records in a request of their own."));
  }
  repo_ = repo;
  return {};
}

/// The vault's files and commits refer to a private record only by an alias.
Result<std::string> Draft::name_in_git(const std::string& id) {
  if (repo() == RepoId::private_store || id.empty() || !TRY(is_private_id(view(), id))) return id;
  return view().ledger().alias_for(id);
}

Result<Record> Draft::with_aliases(Record record) {
  TRY(rename_links(record, std::bind_front(&Draft::name_in_git, this)));
  return record;
}

Result<> Draft::check_limits(const Record& record) const {
  const auto outside = [](const Message& what, std::string_view name, const std::string& allowed) {
    return fail(Code::forbidden,
                msg("write.outside_limits", "This client may not write to the {} {}.", what, quote(name)),
                msg("write.limits", "It is limited to: {}.", allowed));
  };
  if (!caller_.allows_user(record.user_id))
    return outside(msg("write.limit_user", "user"), record.user_id, caller_.user);
  if (!caller_.allows_scope(record.scope))
    return outside(msg("write.limit_scope", "scope"), record.scope, join(caller_.scopes, ", "));
  if (!caller_.allows_domain(record.domain))
    return outside(msg("write.limit_domain", "domain"), record.domain, join(caller_.domains, ", "));
  return {};
}

Result<StoredRecord> Draft::put(const StoredRecord* existing, const Record& after, const std::string& path,
                                std::string_view block) {
  TRY(check_limits(after));
  auto version = vault::find_version(path, block, after.id);
  if (!version || version->fault || version->record.content != after.content) {
    return fail(
        Code::invalid_request,
        msg("write.would_not_read_back", "The record would not read back from Markdown as it was sent."),
        msg("write.check_markers", "Check its text for Git conflict markers, and its id for unusual characters."));
  }
  const bool replaces = existing != nullptr && existing->record.id == after.id;
  if (replaces && existing->version.path == path && after.privacy == existing->record.privacy) {
    version->record.privacy = existing->version.record.privacy;
  }
  StoredRecord stored = TRY(stored_from(*version, existing));
  if (repo() == RepoId::vault && repo_for(stored.record) == RepoId::private_store &&
      stored.version.record.privacy > after.privacy) {
    return fail(Code::invalid_request, msg("write.marked_private", "One of the record's fields marks it as private."),
                msg("write.send_as_sensitive", "Send it with `privacy: sensitive`."));
  }
  if (stored.record.privacy > after.privacy && existing != nullptr && !is_retired(after.status)) {
    return fail(Code::invalid_request,
                msg("write.private_by_rule", "A rule for its folder, or a mark in its text, makes this record `{}`.",
                    name_of(stored.record.privacy)),
                msg("write.change_rule",
                    "Change the rule in POLICY.md and confirm that with `memoor open`, or choose another domain."));
  }
  const auto [position, is_new] = positions_.try_emplace(after.id, edits_.size());
  if (is_new) edits_.push_back({after.id, replaces ? std::optional(existing->version) : std::nullopt});
  edits_[position->second].after = std::move(version);
  return stored;
}

Result<StoredRecord> Draft::create(const Record& record, const std::string& page, std::string_view name) {
  TRY(choose_repo(repo_for(record)));
  if (const std::string page_domain = domain_of_path(page); !page_domain.empty()) {
    TRY(check_limits({.domain = page_domain, .scope = record.scope, .user_id = record.user_id}));
  }
  std::string path = page;
  if (page.empty()) {
    const std::string folder = TRY(paths_.folder_for(repo(), record));
    path = TRY(paths_.new_path(repo(), folder, file_stem(name), name == record.id));
  }
  return put(nullptr, record, path, render_block(TRY(with_aliases(record))));
}

Result<StoredRecord> Draft::change(const StoredRecord& existing, const Record& after) {
  if (after.privacy < existing.record.privacy &&
      existing.record.privacy > vault::level_as_written(existing.version, policy())) {
    return fail(Code::forbidden,
                msg("write.once_private", "This record is private because it once was, whatever its header says."),
                msg("write.open_it", "The owner opens it with `memoor open`."));
  }
  const bool moves = existing.repo == RepoId::vault && repo_for(after) == RepoId::private_store;
  TRY(choose_repo(moves ? RepoId::private_store : existing.repo));
  Record to_write = TRY(with_aliases(after));
  if (moves) withdrawn_.insert(existing.record.id);
  // The record's first commit gave its date, and the private store does not have that commit.
  if (moves && !to_write.recorded_at) to_write.recorded_at = Timestamp{existing.time};
  const std::string path = TRY(paths_.path_after(repo(), existing, after));
  return put(&existing, after, path, rewritten_block(existing, std::move(to_write), path));
}

Result<StoredRecord> Draft::copy(const StoredRecord& existing, const Record& after) {
  TRY(choose_repo(withdraws(existing.record.id) ? RepoId::private_store : existing.repo));
  // The letters come from the id, so that two devices which replace the same version choose the same name.
  const std::string stem = is_named_after(existing.version.path, naming_text(after))
                               ? fmt("{}-{}", file_stem(naming_text(after)), sha256(after.id).substr(0, 4))
                               : file_stem(after.id);
  const std::string path = TRY(paths_.new_path(repo(), std::string(kRetiredFolder), stem, true));
  return put(&existing, after, path, rewritten_block(existing, TRY(with_aliases(after)), path));
}

Result<> Draft::remove(const StoredRecord& existing) {
  TRY(choose_repo(existing.repo));
  const auto [position, is_new] = positions_.try_emplace(existing.record.id, edits_.size());
  if (is_new) edits_.push_back({existing.record.id, existing.version});
  edits_[position->second].after.reset();
  return {};
}

Result<bool> Draft::restore(const Record& version, const vault::Origin& origin) {
  if (restored_name_.empty()) restored_name_ = fmt("restored-{}.md", random_name(8));
  const std::string path = fmt("{}/{}", folder_of_domain(version.domain), restored_name_);
  const std::string block = render_block(TRY(with_aliases(version)));
  const auto written = vault::find_version(path, block, version.id);
  if (!written || written->fault || written->record.content != version.content) return false;
  if (repo() == RepoId::vault && TRY(vault::privacy_problem(view(), path, block))) return false;
  // An import that was undone has left its versions in the history.
  if (!TRY(view().history().has_version(repo(), *written))) restored_.push_back({{path, block}, origin});
  return true;
}

Result<> Draft::add_step(Operation operation, Outcome outcome, const StoredRecord* before, const StoredRecord* after,
                         const std::string& source, const std::string& reason) {
  // A record that was written by hand may have anything as its source.
  const std::string source_in_git = mask_secrets(TRY(name_in_git(source)));
  Step& step = steps_.emplace_back();
  step.metadata = {.operation = std::string(name_of(operation)),
                   .outcome = std::string(name_of(outcome)),
                   .source = source_in_git,
                   .reason = reason};
  step.receipt.outcome = outcome;
  const StoredRecord* subject = after ? after : before;
  if (subject == nullptr) return {};
  step.receipt.id = step.metadata.id = subject->record.id;
  step.receipt.path = step.metadata.path = subject->version.path;
  if (outcome == Outcome::duplicate || caller_.is_owner() || !approval_reason_.empty()) return {};

  const auto by_policy = [&](const StoredRecord* at) {
    return review_reason(policy(), {(at ? at : subject)->version.path, before ? &before->record : nullptr,
                                    after ? &after->record : nullptr});
  };
  if (caller_.role == access::Role::propose) {
    approval_reason_ = "this client may only propose";
  } else if (caller_.role == access::Role::add && (before != nullptr || !subject->record.distinct_from.empty())) {
    approval_reason_ = "this client may add records at once, but not change them";
  } else if (subject->record.privacy > caller_.privacy) {
    approval_reason_ = "the record is more private than this client may see";
  } else {
    approval_reason_ = by_policy(before).or_else([&] { return by_policy(after); }).value_or("");
  }
  return {};
}

}  // namespace memoor
