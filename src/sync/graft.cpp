#include "sync/graft.hpp"

#include <algorithm>
#include <ranges>

#include "git/ancestry.hpp"
#include "record/layout.hpp"
#include "support/format.hpp"
#include "vault/commit_metadata.hpp"
#include "vault/merge.hpp"

namespace memoor::sync {
namespace {

/// A record that quotes a text may have given a part of it to its file's name.
void note_quoting_name(PurgeTargets& targets, const Phrases& texts, const std::string& path, const std::string& bytes) {
  if (!texts.occur_in(bytes)) return;
  for (const vault::Version& version : vault::versions_in(path, bytes)) {
    const std::string &content = version.record.content, stem = file_stem(content);
    const bool is_named_after = !version.plain && Path(path).filename().string().starts_with(stem);
    if (is_named_after && file_stem(content.substr(0, texts.first_in(content))) != stem)
      targets.named_paths.insert(path);
  }
}

}  // namespace

Result<PurgeTargets> traces_of(const Path& folder, const std::set<std::string>& ids) {
  const PurgeSite site{folder, TRY(git::History::read(folder))};
  PurgeTargets all;
  for (const std::string& id : ids) {
    if (all.ids.contains(id)) continue;
    PurgeTargets one = TRY(find_purge_targets({&site, 1}, id, Quotes::spare));
    for (const auto part : {&PurgeTargets::ids, &PurgeTargets::own_paths, &PurgeTargets::named_paths,
                            &PurgeTargets::names, &PurgeTargets::transactions}) {
      (all.*part).merge(one.*part);
    }
    all.versions.append_range(one.versions);
  }
  TRY(site.history.each_file(is_record_path, std::bind_front(note_quoting_name, std::ref(all), quotable_texts(all))));
  return all;
}

std::string Graft::message_for(const git::Commit& commit) const {
  const auto note = vault::parse_commit_metadata(commit.message);
  const auto is_purged = [&](const vault::Step& step) { return targets_.ids.contains(step.id); };
  if (note && std::ranges::all_of(note->steps, is_purged)) return vault::plain_message(vault::kPurgedSubject);
  return scrubber_.message(commit.message);
}

Result<git::Id> Graft::copy(const git::Commit& commit) {
  const auto sieve = [&](const std::string& path, std::optional<std::string>& text) {
    // The new history has its own account of what was purged.
    if (path.starts_with(kPurgesFolder)) text.reset();
    if (auto after = text ? scrubber_.file(path, *text) : std::nullopt) text = std::move(after->bytes);
  };
  git::Id onto = twins_[commit.parent];
  const git::Id other = commit.merged.empty() ? "" : twins_[commit.merged.front()];
  auto files = TRY(vault::merge_trees(repository_, {commit.parent, onto, commit.id}, policy_, sieve)).files;
  if (withholds_) {
    std::vector<git::File> passed;
    for (git::File& file : files) {
      if (file.bytes && TRY(withholds_(file.path, *file.bytes))) {
        // A merge that lacked its other parent's file would delete it.
        const git::Id theirs = TRY(repository_.blob_at(other, file.path));
        if (theirs.empty()) continue;
        file.bytes = TRY(repository_.blob(theirs));
      }
      passed.push_back(std::move(file));
    }
    files = std::move(passed);
  }
  for (git::File& file : files) {
    if (!file.bytes || !targets_.named_paths.contains(file.path)) continue;
    if (!TRY(repository_.blob_at(onto, file.path)).empty()) continue;
    file.path = Path(file.path).replace_filename(fmt("{}{}.md", kRenamedPage, git::blob_id(*file.bytes).substr(0, 6)));
  }
  if (files.empty() && other.empty() && !vault::parse_commit_metadata(commit.message)) return onto;
  const std::string message = message_for(commit);
  const auto note = vault::parse_commit_metadata(message);
  const std::string author = note && !note->client.empty() ? note->client : "owner";
  return repository_.stage_commit(onto, files, author, message, other);
}

Result<git::Id> Graft::carry(const git::Id& tip) {
  const auto is_there = [&](const git::Id& id) -> Result<bool> { return twins_.contains(id); };
  for (const git::Id& id : TRY(git::ancestors_of(repository_, tip, is_there, git::MarkerMerges::followed)).commits) {
    git::Id made = TRY(copy(TRY(repository_.commit(id))));
    twins_[id] = std::move(made);
  }
  return twins_[tip];
}

}  // namespace memoor::sync
