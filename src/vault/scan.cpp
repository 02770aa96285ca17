#include "vault/scan.hpp"

#include <algorithm>
#include <unordered_map>

#include "git/work_tree.hpp"
#include "record/layout.hpp"

namespace memoor::vault {

Result<std::vector<std::string>> changed_pages(View& view, Side side, const std::string& folder, Watcher& watcher) {
  namespace fs = std::filesystem;
  std::set<std::string> unvisited;
  TRY(view.database().each(
      "SELECT DISTINCT folder FROM files WHERE side = ?1 AND (?2 = '' OR folder BETWEEN ?2 || '/' AND ?2 || '0')",
      {number_of(side), folder}, [&](const sql::Row& row) { unvisited.insert(row.text(0)); }));

  std::vector<std::string> changed;
  for (std::vector<std::string> waiting = {folder}; !waiting.empty();) {
    const std::string here = std::move(waiting.back());
    waiting.pop_back();
    unvisited.erase(here);
    std::unordered_map<std::string, Signature> known;
    TRY(view.database().each("SELECT path, signature FROM files WHERE side = ? AND folder = ?", {number_of(side), here},
                             [&](const sql::Row& row) { known[row.text(0)] = row.integer(1); }));
    watcher.watch(here);
    std::error_code error, ignored;
    for (fs::directory_iterator at(view.folder(side) / here, error), end; !error && at != end; at.increment(error)) {
      const std::string path = (Path(here) / at->path().filename()).string();
      if (at->is_symlink(ignored)) continue;
      if (at->is_directory(ignored)) {
        if (is_record_folder(path)) waiting.push_back(path);
      } else if (is_record_path(path)) {
        const auto was = known.extract(path);
        if (!was || was.mapped() != state_of(at->path()).signature) changed.push_back(path);
      }
    }
    for (const auto& [path, signature] : known) changed.push_back(path);
  }
  for (const std::string& gone : unvisited) changed.append_range(TRY(view.pages_in(side, gone)));
  return changed;
}

Result<> sort_by_history(View& view, std::vector<std::string>& paths) {
  std::ranges::sort(paths);
  paths.erase(std::ranges::unique(paths).begin(), paths.end());
  // For a few more, the order is not worth a pass over the whole history.
  if (paths.size() < 50 && TRY(view.database().integer("SELECT EXISTS (SELECT 1 FROM files)")) != 0) return {};
  std::vector<std::pair<int64_t, size_t>> order;
  order.reserve(paths.size());
  for (size_t at = 0; at < paths.size(); ++at) order.emplace_back(INT64_MAX, at);
  TRY(view.database().each("SELECT rowid, path FROM versions", {}, [&](const sql::Row& row) {
    const auto found = std::ranges::lower_bound(paths, row.view(1));
    if (found == paths.end() || *found != row.view(1)) return;
    int64_t& first = order[found - paths.begin()].first;
    first = std::min(first, row.integer(0));
  }));
  std::ranges::sort(order);
  std::vector<std::string> sorted;
  sorted.reserve(paths.size());
  for (const auto& [first, at] : order) sorted.push_back(std::move(paths[at]));
  paths = std::move(sorted);
  return {};
}

}  // namespace memoor::vault
