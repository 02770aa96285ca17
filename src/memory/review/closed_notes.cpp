#include "memory/review/closed_notes.hpp"

#include <algorithm>

namespace memoor {
namespace {

constexpr std::string_view kOpenAction = "open notes that were private";

Result<std::vector<ClosedPlace>> open_places(Writer& writer, OpenRequest request) {
  for (std::string& path : request.paths) path = as_rule_path(path);
  const auto is_chosen = [&](std::string_view listed, std::string_view page) {
    return std::ranges::any_of(request.paths, [&](const std::string& path) {
      return is_path_under(as_rule_path(listed), path) || is_path_under(page, path);
    });
  };
  std::vector<ClosedPlace> opened;
  TRY(writer.run([&](vault::Vault& vault) -> Result<> {
    if (!request.dry_run && vault.view().policy().is_closed) {
      return fail(Code::unreadable_file,
                  msg("policy.nothing_opened", "POLICY.md cannot be read, so nothing was opened."),
                  msg("policy.see_status", "`memoor status` says what to mend."));
    }
    std::vector<vault::StoredRecord> records;
    opened = TRY(closed_places(vault.view(), is_chosen, &records));
    return request.dry_run || opened.empty() ? Result<>() : vault.release(request.paths, records);
  }));
  // Readers see the new levels once the files have been indexed again.
  if (!request.dry_run) TRY(writer.refresh());
  return opened;
}

}  // namespace

Result<std::vector<ClosedPlace>> ClosedNotes::list(const access::Client& caller) const {
  TRY(require_role(caller, access::Role::owner, kOpenAction));
  const auto view = TRY(reader_.scanned_snapshot());
  return closed_places(*view);
}

Result<std::vector<ClosedPlace>> ClosedNotes::open(const access::Client& caller, const OpenRequest& request) const {
  return audit_.as_owner(caller, request.dry_run ? "OPEN_PREVIEW" : "OPEN", kOpenAction,
                         [&] { return request.parsed.and_then([&] { return open_places(writer_, request); }); });
}

}  // namespace memoor
