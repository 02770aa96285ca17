#include "history/purge_targets.hpp"

#include <algorithm>
#include <ranges>
#include <unordered_map>
#include <utility>

#include "git/work_tree.hpp"
#include "record/file_names.hpp"
#include "record/layout.hpp"
#include "record/record.hpp"
#include "support/text.hpp"
#include "vault/commit_metadata.hpp"
#include "vault/edit.hpp"

namespace memoor {
namespace {

namespace fs = std::filesystem;

/// All that the files and commits hold for one id. Texts are kept as hashes.
struct Lineage {
  std::set<size_t> texts;
  size_t last_text = 0;
  std::set<std::string> successors, paths;
  bool exists = false;
};
using Lineages = std::unordered_map<std::string, Lineage>;

size_t hash_of(const std::string& content) { return std::hash<std::string>{}(text_key(content)); }

std::string stem_of(const std::string& path) { return Path(path).stem(); }

Result<Lineages> read_lineages(std::span<const RepoHistory> repos) {
  Lineages lineages;
  const auto read = [&](const std::string& path, const std::string& bytes, bool is_present) {
    for (const vault::Version& version : vault::versions_in(path, bytes)) {
      Lineage& lineage = lineages[version.record.id];
      lineage.texts.insert(lineage.last_text = hash_of(version.record.content));
      lineage.paths.insert(path);
      if (!version.record.superseded_by.empty()) lineage.successors.insert(version.record.superseded_by);
      lineage.exists = lineage.exists || (is_present && is_record_path(path));
    }
  };
  for (const RepoHistory& repo : repos) {
    TRY(repo.history.each_file(is_markdown, [&](const auto& path, const auto& bytes) { read(path, bytes, false); }));
    TRY(each_file_in(repo.folder, [&](const std::string& path, const std::string& bytes) {
      if (is_markdown(path)) read(path, bytes, true);
      return Result<>();
    }));
  }
  return lineages;
}

std::set<std::string> related_ids(const Lineages& lineages, const std::string& id, Quotes quotes) {
  if (!lineages.contains(id)) return {};
  std::unordered_map<std::string, std::vector<std::string>> earlier;
  std::unordered_map<size_t, std::vector<std::string>> holders;
  for (const auto& [other, lineage] : lineages) {
    for (const std::string& next : lineage.successors) earlier[next].push_back(other);
    for (const size_t text : lineage.texts) holders[text].push_back(other);
  }
  std::set<std::string> related, successors;
  std::set<size_t> texts;
  std::vector<std::string> queue = {id};
  const auto is_shared = [&](size_t text) { return texts.contains(text); };
  while (!queue.empty()) {
    const std::string member = std::move(queue.back());
    queue.pop_back();
    if (!related.insert(member).second) continue;
    queue.append_range(earlier[member]);
    // SUPERSEDE leaves the old text in the history of the surviving id, so a successor that shares a text is included.
    for (const std::string& next : lineages.at(member).successors) {
      const bool is_new = successors.insert(next).second && lineages.contains(next);
      if (is_new && std::ranges::any_of(lineages.at(next).texts, is_shared)) queue.push_back(next);
    }
    for (const size_t text : lineages.at(member).texts) {
      if (!texts.insert(text).second) continue;
      for (const std::string& other : holders[text]) {
        const Lineage& lineage = lineages.at(other);
        const bool is_copy = lineage.last_text == text && (!lineage.exists || quotes == Quotes::cut);
        if (is_copy || successors.contains(other)) queue.push_back(other);
      }
    }
  }
  return related;
}

bool is_named_after_record(const std::string& path, const Record& record) {
  const auto made_from = [&](const std::string& text) { return is_named_after(path, text); };
  return git::folder_of(path) != "domains" &&
         (made_from(record.id) || made_from(record.title) || made_from(record.content));
}

void read_versions(PurgeTargets& targets, std::set<std::string>& texts, const std::string& path,
                   const std::string& bytes) {
  const auto versions = vault::versions_in(path, bytes);
  for (const vault::Version& version : versions) {
    const Record& record = version.record;
    if (!targets.ids.contains(record.id)) continue;
    if (texts.insert(record.content).second) targets.versions.emplace_back(record.id, record.content);
    if (!record.title.empty()) targets.names.insert(record.title);
    if (is_named_after_record(path, record)) targets.named_paths.insert(path);
    if ((version.plain && versions.size() == 1) || targets.named_paths.contains(path)) targets.own_paths.insert(path);
  }
}

/// Finds the other records that hold one of the texts, and drops the names that other files have too.
Result<> read_other_records(PurgeTargets& targets, const Path& folder, Quotes quotes) {
  const auto texts = std::ranges::to<std::set>(targets.versions | std::views::values);
  const PhraseMatcher quotable = quotable_texts(targets);
  return each_file_in(folder, [&](const std::string& path, const std::string& bytes) -> Result<> {
    if (!is_record_path(path)) return {};
    if (!targets.own_paths.contains(path)) targets.names.erase(stem_of(path));
    if (quotes == Quotes::cut) return {};
    for (const vault::Version& version : vault::versions_in(path, bytes)) {
      const Record& record = version.record;
      if (!targets.ids.contains(record.id) && (texts.contains(record.content) || quotable.occur_in(record.content))) {
        targets.spared.insert(record.id);
      }
    }
    return {};
  });
}

/// Another record's file may have got a part of its name from its link to a target.
Result<> read_linking_records(PurgeTargets& targets, const git::History& history) {
  std::set<std::string> starts;
  for (const auto* names : {&targets.ids, &targets.names}) {
    for (const std::string& name : *names) starts.insert("[[" + name);
  }
  for (const std::string& path : targets.own_paths) {
    if (targets.names.contains(stem_of(path))) starts.insert(Path(path).filename());
  }
  const PhraseMatcher links(starts);
  return history.each_file(is_markdown, [&](const std::string& path, const std::string& bytes) {
    if (!links.occur_in(bytes)) return;
    for (const vault::Version& version : vault::versions_in(path, bytes)) {
      const std::string& text = version.record.content;
      if (!version.plain && is_named_after_record(path, version.record) &&
          file_stem(text.substr(0, links.first_in(text))) != file_stem(text)) {
        targets.named_paths.insert(path);
      }
    }
  });
}

void read_transaction(PurgeTargets& targets, const std::string& message) {
  const auto metadata = vault::parse_commit_metadata(message);
  const auto is_target = [&](const vault::Step& step) { return targets.ids.contains(step.id); };
  if (metadata && std::ranges::any_of(metadata->steps, is_target) &&
      std::ranges::all_of(metadata->steps,
                          [&](const vault::Step& step) { return step.id.empty() || is_target(step); })) {
    targets.transactions.insert(metadata->transaction);
  }
}

}  // namespace

PhraseMatcher quotable_texts(const PurgeTargets& targets) {
  std::set<std::string> texts;
  for (const std::string& text : targets.versions | std::views::values) {
    if (text.size() >= kShortestQuote) texts.insert(text);
  }
  return PhraseMatcher(texts);
}

Result<> each_file_in(const Path& folder,
                      const std::function<Result<>(const std::string&, const std::string&)>& visit) {
  std::vector<std::string> paths;
  std::error_code error, ignored;
  for (fs::recursive_directory_iterator at(folder, fs::directory_options::skip_permission_denied, error), end;
       !error && at != end; at.increment(error)) {
    const fs::file_status status = at->symlink_status(ignored);
    if (at->path().filename() == ".git") {
      at.disable_recursion_pending();
    } else if (is_regular_file(status) && at->file_size(ignored) <= vault::kMaxPageBytes) {
      paths.push_back(at->path().lexically_relative(folder));
    }
  }
  if (error) return file_error("read", folder, error);
  for (const std::string& path : paths) {
    if (const auto bytes = TRY(read_file(folder / path))) TRY(visit(path, *bytes));
  }
  return {};
}

Result<PurgeTargets> find_purge_targets(std::span<const RepoHistory> repos, const std::string& id, Quotes quotes) {
  PurgeTargets targets;
  std::set<std::string> paths;
  {
    const Lineages lineages = TRY(read_lineages(repos));
    targets.ids = related_ids(lineages, id, quotes);
    for (const std::string& member : targets.ids) paths.insert_range(lineages.at(member).paths);
  }
  if (targets.ids.empty()) return targets;
  std::set<std::string> texts;
  for (const RepoHistory& repo : repos) {
    TRY(repo.history.each_file(
        [&](const std::string& path) { return paths.contains(path); },
        [&](const auto& path, const auto& bytes) { read_versions(targets, texts, path, bytes); }));
    TRY(repo.history.each_message([&](const std::string& message) { read_transaction(targets, message); }));
    for (const std::string& path : paths) {
      if (const auto bytes = read_file(repo.folder / path); bytes && *bytes)
        read_versions(targets, texts, path, **bytes);
    }
  }
  for (const std::string& path : targets.own_paths) {
    targets.names.insert({stem_of(path), Path(path).replace_extension().string()});
  }
  for (const RepoHistory& repo : repos) TRY(read_other_records(targets, repo.folder, quotes));
  for (const RepoHistory& repo : repos) TRY(read_linking_records(targets, repo.history));
  return targets;
}

}  // namespace memoor
