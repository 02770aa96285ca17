#include "memory/visibility.hpp"

#include "memory/disclosure.hpp"
#include "memory/relative_dates.hpp"
#include "record/handle.hpp"
#include "record/layout.hpp"
#include "record/note_names.hpp"
#include "support/text.hpp"

namespace memoor {

bool is_live_at(const Record& record, Instant time) {
  return !is_retired(record.status) && record.expires().value_or(Instant::max()) > time;
}

bool may_see(const access::Client& caller, const vault::StoredRecord& stored) {
  return caller.sees(stored.record) && (stored.proposal.empty() || caller.is_owner() || stored.audience == caller.name);
}

Result<std::optional<vault::StoredRecord>> if_visible(vault::View& view, const access::Client& caller,
                                                      std::optional<vault::StoredRecord> stored) {
  stored = TRY(view.check_against_file(std::move(stored)));
  if (stored && !may_see(caller, *stored)) stored.reset();
  return stored;
}

Result<std::optional<vault::StoredRecord>> find_visible(vault::View& view, const access::Client& caller,
                                                        std::string_view id) {
  if (auto stored = TRY(if_visible(view, caller, TRY(view.find(id))))) return stored;
  for (vault::StoredRecord& proposed : TRY(view.proposals_for(id))) {
    if (may_see(caller, proposed)) return std::move(proposed);
  }
  return std::nullopt;
}

Result<std::string> resolve_handle(vault::View& view, const access::Client& caller, std::string_view id) {
  if (!is_handle(id) || TRY(find_visible(view, caller, id))) return std::string(id);
  std::vector<std::string> ids;
  for (std::string& candidate : TRY(view.ids_starting_with(id))) {
    if (handle_of(candidate) == id && TRY(find_visible(view, caller, candidate))) ids.push_back(std::move(candidate));
  }
  if (ids.size() <= 1) return ids.empty() ? std::string(id) : ids.front();
  return fail(Code::invalid_request,
              msg("read.ambiguous_handle", "The handle {} fits several records: {}.", quote(id), join(ids, ", ")),
              msg("read.give_whole_id", "Give the whole id of the one that is meant."));
}

vault::Selection selection_for(const access::Client& caller, Instant time) {
  return {.now = time,
          .user_id = caller.user,
          .scopes = caller.scopes,
          .domains = caller.domains,
          .ceiling = caller.privacy};
}

Result<std::vector<vault::RecordCount>> visible_counts(vault::View& view, const access::Client& caller) {
  auto counts = TRY(view.record_counts());
  std::erase_if(counts, [&](const auto& one) { return !caller.sees(one.user_id, one.scope, one.domain, one.privacy); });
  return counts;
}

Result<std::optional<std::vector<std::string>>> scopes_like(vault::View& view, const access::Client& caller,
                                                            const std::string& scope) {
  constexpr size_t kMaxHints = 3;
  if (!scope.starts_with(kProjectPrefix)) return std::nullopt;
  const auto counts = TRY(visible_counts(view, caller));
  std::vector<std::string_view> projects;
  for (const vault::RecordCount& count : counts) {
    if (count.scope == scope) return std::nullopt;
    if (count.scope.starts_with(kProjectPrefix))
      projects.push_back(std::string_view(count.scope).substr(kProjectPrefix.size()));
  }
  std::vector<std::string> hints;
  while (hints.size() < kMaxHints) {
    const auto closest = closest_name(projects, std::string_view(scope).substr(kProjectPrefix.size()));
    if (!closest) break;
    hints.push_back(fmt("{}{}", kProjectPrefix, *closest));
    std::erase(projects, *closest);
  }
  return hints;
}

Result<Memory> to_memory(vault::View& view, const access::Client& caller, vault::StoredRecord stored) {
  Memory memory{.path = stored.version.path, .proposal = stored.proposal};
  if (!stored.record.starts()) stored.record.recorded_at = date_of_note(stored.record, memory.path);
  memory.said_on = TRY(day_said(view, stored));
  if (stored.proposal.empty()) {
    const vault::Provenance provenance = TRY(view.history().provenance(stored));
    memory.revision = provenance.revision;
    memory.created_at = provenance.created_at.value_or(stored.time);
  } else if (const auto proposal = TRY(view.history().transaction(stored.proposal))) {
    memory.revision = proposal->commit;
    memory.created_at = proposal->time;
  }
  const Record& record = memory.record = TRY(disclose(view, caller, std::move(stored.record)));
  if (!record.supersedes.empty()) {
    const auto older = TRY(if_visible(view, caller, TRY(view.find(record.supersedes))));
    memory.replaced = {record.supersedes, older ? older->record.recorded_at : std::nullopt};
  }
  // A source that equals the client's name is only the default, and does not refer to a record.
  if (!record.source.empty() && record.source != record.id && record.source != record.client) {
    const auto source = TRY(if_visible(view, caller, TRY(view.find(record.source))));
    if (source && is_live_at(source->record, view.now()) &&
        (source->record.domain == "sources" || domain_of_path(source->version.path) == "sources")) {
      memory.source_record = {source->record.id, disclose(caller, source->record.content), source->version.path};
    }
  }
  return memory;
}

std::unexpected<Error> no_such_record(std::string_view id) {
  return fail(Code::not_found, msg("read.no_record", "There is no record with the id {}.", quote(id)),
              msg("read.search_for_id", "Search for it to get its id."));
}

std::unexpected<Error> revision_conflict_error(vault::View& view, const access::Client& caller,
                                               const std::optional<vault::StoredRecord>& current, Message message,
                                               Message hint) {
  auto error = fail(Code::revision_conflict, std::move(message), std::move(hint));
  if (!current) return error;
  if (auto memory = to_memory(view, caller, *current)) error.error().attachment = *std::move(memory);
  return error;
}

}  // namespace memoor
