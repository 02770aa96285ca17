// Planning the purge of a record.

#include "memory/core.hpp"
#include "purge/plan.hpp"
#include "purge/scrubber.hpp"
#include "support/format.hpp"
#include "support/text.hpp"

namespace memoor {
namespace {

struct Scrubbing {
  explicit Scrubbing(PurgeTargets found) : targets(std::move(found)) {}
  PurgeTargets targets;
  Scrubber scrubber{targets};
};

Result<std::vector<std::string>> private_requests(const Path& state, const Scrubber& scrubber) {
  std::vector<std::string> paths;
  const Path folder = "transactions";
  if (std::error_code ignored; !exists(state / folder, ignored)) return paths;
  TRY(each_file_in(state / folder, [&](const std::string& path, const std::string& bytes) {
    if (scrubber.file(folder / path, bytes)) paths.push_back(folder / path);
    return Result<>();
  }));
  return paths;
}

/// Whether the record lives on where Git does not reach. An open one would be deleted, and not only cleaned away.
Result<bool> lives_on_privately(vault::View& view, const Judge& judge, const PurgeOrder& order,
                                const std::set<std::string>& ids) {
  bool is_private = false, is_current = false, is_named = false;
  for (const std::string& id : ids) {
    const auto stored = TRY(view.find(id));
    if (!stored) continue;
    if (stored->repo == vault::RepoId::private_store || TRY(judge(stored->version.path, stored->version.block))) {
      is_private = true;
    } else {
      is_current = is_current || !is_retired(stored->record.status);
      is_named = is_named || id == order.id;
    }
  }
  if (!order.refuses_open || (!is_current && (is_private || !is_named))) return is_private;
  return fail(Code::invalid_request,
              fmt("The record {} is still open, so Git is where it belongs, and nothing was purged.", quote(order.id)),
              "Make it private first, with `memoor private ID`. To delete it for good, purge it without `--history`.");
}

}  // namespace

Result<PurgePlan> plan_record_purge(const Core& core, vault::View& view, const PurgeOrder& order) {
  PurgePlan plan{.order = order};
  for (const vault::RepoId side : vault::kRepos) {
    if (side == vault::RepoId::private_store && order.keeps_private) continue;
    plan.sites.emplace_back(view.folder(side), TRY(git::History::read(view.folder(side))));
  }
  const auto shared = std::make_shared<const Scrubbing>(
      TRY(find_purge_targets(plan.sites, order.id, order.cuts_quotes ? Quotes::cut : Quotes::spare)));
  const PurgeTargets& targets = shared->targets;
  plan.is_empty = targets.ids.empty();
  if (plan.is_empty) return plan;
  plan.order.found.insert_range(targets.ids);

  const Judge judge = judge_with(view, TRY(terms_of(core, order)));
  if (!order.keeps_private || !TRY(lives_on_privately(view, judge, order, targets.ids))) {
    plan.forgotten = targets.ids;
    plan.forgotten.insert_range(targets.transactions);
  }
  if (!order.keeps_private) plan.requests = TRY(private_requests(core.options.home / "state", shared->scrubber));
  plan.report = {.ids = {targets.ids.begin(), targets.ids.end()},
                 .versions = targets.versions,
                 .files = plan.requests,
                 .also_in = {targets.spared.begin(), targets.spared.end()}};
  plan.filter.file = [shared](const std::string& path, const std::string& bytes) {
    return shared->scrubber.file(path, bytes);
  };
  plan.filter.message = [shared](const git::Id&, const std::string& text) { return shared->scrubber.message(text); };
  plan.filter.drops = [shared](const std::string& name) { return shared->scrubber.drops(name); };
  plan.on_disk = [shared, judge, keeps_private = order.keeps_private](
                     const std::string& path, const std::string& bytes) -> Result<std::optional<git::File>> {
    auto after = shared->scrubber.file(path, bytes);
    if (after && keeps_private && TRY(judge(path, bytes))) after.reset();
    return after;
  };
  for (const PurgeSite& site : plan.sites) {
    auto& changed = plan.changed_files.emplace_back();
    TRY(each_file_in(site.folder, [&](const std::string& path, const std::string& bytes) -> Result<> {
      if (!shared->scrubber.file(path, bytes)) return {};
      (order.keeps_private && TRY(judge(path, bytes)) ? plan.report.kept : changed).push_back(path);
      return {};
    }));
    std::ranges::sort(changed);
    plan.report.files.append_range(changed);
  }
  std::ranges::sort(plan.report.kept);
  return plan;
}

}  // namespace memoor
