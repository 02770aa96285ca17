#include "restore/later_purges.hpp"

#include <algorithm>

#include "backup/scratch_folder.hpp"
#include "history/commit_scan.hpp"
#include "history/purge_log.hpp"
#include "history/purge_targets.hpp"
#include "record/layout.hpp"
#include "server/service.hpp"
#include "support/text.hpp"
#include "sync/commit_map.hpp"

namespace memoor::restore {
namespace {

Error with_way_out(Error error) {
  error.message = "It is not known what has been purged since the backup. " + error.message;
  error.hint = "To restore all the same, add --allow-purged.";
  return error;
}

/// Every id, path and commit of a home that a purge could name, by its digest.
Result<std::map<std::string, std::string>> purgeable_names(const Home& home) {
  std::map<std::string, std::string> names;
  const auto add = [&](const std::string& name) { names[purge_digest(name)] = name; };
  const auto add_ids = [&](const std::string& path, const std::string& bytes) {
    if (!is_markdown(path)) return Result<>();
    for (const vault::Version& version : vault::versions_in(path, bytes)) add(version.record.id);
    return Result<>();
  };
  const auto add_path = [&](const std::string& path) {
    add(path);
    return is_markdown(path);
  };
  for (const Path& folder : {home.default_vault(), home.private_store()}) {
    const git::History history = TRY(git::History::read(folder));
    TRY(history.each_file(add_path, add_ids));
    TRY(each_file_in(folder, add_ids));
    for (const git::Id& commit : history.commits()) add(Finding{commit}.name());
  }
  return names;
}

Result<std::vector<PurgeOrder>> orders_for(std::span<const LoggedPurge> purges, const Home& staged) {
  std::vector<PurgeOrder> orders;
  if (purges.empty()) return orders;
  const auto names = TRY(purgeable_names(staged));
  const auto named = [&](const std::set<std::string>& digests) {
    std::set<std::string> found;
    for (const std::string& digest : digests) {
      if (names.contains(digest)) found.insert(names.at(digest));
    }
    return found;
  };
  for (const LoggedPurge& purge : purges) {
    for (const std::string& id : named(purge.records))
      orders.push_back({id, purge.cuts_quotes, purge.keeps_private, purge.refuses_open});
    if (auto files = named(purge.files); !files.empty()) orders.push_back({.keeps_private = true, .files = files});
  }
  return orders;
}

/// What the used vault's purge marks say, of those that the backup lacks.
struct LaterMarks {
  size_t count = 0;
  /// Whether one of them replaced a commit of the backup.
  bool reach_backup = false;
  bool has_file_purge = false;
  /// Whether one is of a purge that kept no private copy.
  bool has_full_purge = false;
};

Result<LaterMarks> read_later_marks(const Path& staged_vault, const Path& used_vault) {
  const auto repository = TRY(git::Repository::open(staged_vault));
  LaterMarks marks;
  for (const Path& file : git::list_folder(used_vault / kPurgeMarksFolder)) {
    if (backup::is_present(staged_vault / kPurgeMarksFolder / file.filename())) continue;
    const Json mark = parse_json(read_file(file).value_or(std::nullopt).value_or("")).value_or(Json());
    const bool is_of_files = member(mark, "files") == true;
    ++marks.count;
    marks.has_file_purge |= is_of_files;
    marks.has_full_purge |= !is_of_files && member(mark, "history") != true;
    for (const Json& commit : member(mark, "commits")) {
      marks.reach_backup |= commit.is_string() && repository.commit(commit.get<std::string>()).has_value();
    }
  }
  return marks;
}

/// What the commits of `staged` hold and their rewritten counterparts in `used` do not. The two are compared in a new
/// repository that borrows the objects of both, so that neither changes.
Result<sync::PurgedItems> compare_histories(const Path& staged, const Path& used, const Path& scratch,
                                            const ExclusionCheck& check) {
  std::string alternates;
  std::vector<git::Id> tips;
  for (const Path& folder : {staged, used}) {
    const auto repository = TRY(git::Repository::open(folder));
    alternates += (repository.common_folder() / "objects").string() + "\n";
    tips.push_back(TRY(repository.head()).commit);
  }
  TRY(make_folders(scratch));
  const Path info = TRY(git::Repository::open_or_create(scratch)).own_folder() / "objects/info";
  TRY(make_folders(info));
  TRY(write_file(info / "alternates", alternates, Sync::no));
  const auto both = TRY(git::Repository::open(scratch));
  return sync::find_purged(both, TRY(sync::map_commits(both, tips.front(), tips.back())), check);
}

/// For purges that the log lacks, because `state/` was lost or the vault came from another device.
Result<std::vector<PurgeOrder>> orders_from_histories(Service& staged, const UsedHome& used, size_t logged,
                                                      const Path& scratch) {
  const Path& vault = staged.vault->folder();
  const LaterMarks marks = TRY(read_later_marks(vault, used.vault));
  std::vector<PurgeOrder> orders;
  if (marks.reach_backup) {
    const auto check = marks.has_file_purge ? exclusion_check(*staged.reader, TRY(load_exclusion_rules(staged.home)))
                                            : ExclusionCheck();
    const auto purged = compare_histories(vault, used.vault, scratch / "vault", check);
    if (!purged && logged < marks.count) return std::unexpected(with_way_out(purged.error()));
    for (const std::string& id : purged.value_or(sync::PurgedItems()).records) {
      const bool keeps_private = used.records.contains(id) || !marks.has_full_purge;
      orders.push_back({.id = id, .keeps_private = keeps_private, .refuses_open = keeps_private});
    }
    if (purged && !purged->files.empty()) orders.push_back({.keeps_private = true, .files = purged->files});
  }
  const auto purged =
      compare_histories(staged.home.private_store(), used.home.private_store(), scratch / "private", {});
  for (const std::string& id : purged.value_or(sync::PurgedItems()).records) {
    if (!used.records.contains(id)) orders.push_back({.id = id});
  }
  return orders;
}

Result<> execute_all(const Purger& purger, std::span<const PurgeOrder> orders, RepeatedPurges& done) {
  std::set<std::pair<std::string, bool>> reached;
  for (const PurgeOrder& order : orders) {
    if (reached.contains({order.id, order.keeps_private})) continue;
    const auto report = purger.execute(order);
    // The record has been opened again since, so it belongs in Git.
    if (!report && order.refuses_open && report.error().code == Code::invalid_request) continue;
    if (!TRY(report)) continue;
    for (const std::string& id : (*report)->ids) reached.emplace(id, order.keeps_private);
    (order.keeps_private ? done.out_of_git : done.removed) += std::max<size_t>(order.files.size(), 1);
    if (order.id.empty()) done.kept_files.insert_range((*report)->kept);
  }
  return {};
}

}  // namespace

Result<RepeatedPurges> repeat_later_purges(Service& staged, const UsedHome& used, const Path& scratch) {
  std::vector<LoggedPurge> log = TRY(read_purge_log(staged.home).transform_error(with_way_out));
  std::vector<LoggedPurge> later = TRY(read_purge_log(used.home).transform_error(with_way_out));
  std::erase_if(later, [&](const LoggedPurge& one) { return std::ranges::contains(log, one.tag, &LoggedPurge::tag); });
  const auto logged = TRY(orders_for(later, staged.home));
  auto unlogged = TRY(orders_from_histories(staged, used, later.size(), scratch));
  std::erase_if(unlogged, [&](const PurgeOrder& order) {
    return !order.id.empty() && std::ranges::contains(logged, order.id, &PurgeOrder::id);
  });

  RepeatedPurges done;
  TRY(execute_all(staged.purger, logged, done));
  // The purges keep their first entries, so that a backup made after them does not take them for new ones.
  log.append_range(later);
  TRY(write_purge_log(staged.home, log));
  TRY(execute_all(staged.purger, unlogged, done));
  return done;
}

}  // namespace memoor::restore
