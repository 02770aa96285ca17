// `memoor backup` and `memoor restore`.

#include <ranges>

#include "backup/archive.hpp"
#include "cli/commands.hpp"
#include "cli/interruption.hpp"
#include "cli/ownership.hpp"
#include "cli/setting.hpp"
#include "cli/vault_setting.hpp"
#include "home/home_checks.hpp"
#include "restore/restoration.hpp"
#include "restore/swap.hpp"
#include "vault/pages.hpp"

namespace memoor::cli {
namespace {

constexpr size_t kMentionsShown = 10;
constexpr size_t kMentionColumns = 80;

/// With MEMOOR_URL set, the user would take this machine's home for the server's.
Result<> refuse_remote(const Context& context) {
  TRY(require_local(context));
  if (!context.connection.is_remote()) return {};
  return fail(Code::invalid_request,
              fmt("`memoor {}` works on this machine, and MEMOOR_URL is set.", context.arguments.command().name),
              "Run it on the server's machine, or unset MEMOOR_URL.");
}

Result<> check_destination(const Context& context, const Path& file) {
  const ServiceOptions& options = context.settings.service;
  std::error_code ignored;
  if (is_within(file, options.vault) || is_within(file, options.home.state())) {
    return fail(Code::invalid_request, fmt("{} lies among the files that are backed up.", file.string()),
                "Choose a place outside the vault, where it cannot be synced.");
  }
  if (exists(file, ignored) && !is_regular_file(file, ignored)) {
    return fail(Code::invalid_request, fmt("{} is not a file.", file.string()), "Name one, such as memoor.tar.gz.");
  }
  if (exists(file, ignored) && !context.arguments.has("--force")) {
    return fail(Code::already_exists, fmt("{} exists already.", file.string()), "Add --force to replace it.");
  }
  const std::error_code error = access_error(file.parent_path(), Access::write_and_execute);
  return error ? file_error("write in", file.parent_path(), error) : Result<>();
}

Result<> make_backup(const Context& context) {
  TRY(refuse_remote(context));
  if (context.arguments.text("FILE") == "-") return fail(Code::invalid_request, "A backup needs a file's name.");
  const Home& home = context.settings.service.home;
  const Path file = resolve_path(context.arguments.text("FILE"), ".");
  TRY(check_destination(context, file));
  // A mistyped home must not give a backup of a new, empty vault.
  if (!restore::holds_data(home.state())) {
    return fail(Code::not_found, fmt("There is nothing to back up in {}.", home.top().string()), "Check --home.");
  }
  const Interruption interruption;
  const auto scratch = TRY(backup::ScratchFolder::take(home));
  Progress progress;
  progress.show("Copying…");
  TRY(context.connection.post("/local/snapshot"));
  progress.show("Packing…");
  TRY(backup::pack(file, git::list_folder(scratch.path()), interruption.token()));
  progress.clear();
  const uint64_t bytes = TRY(file_status(file)).size;
  return present(context, {{"file", file.string()}, {"bytes", bytes}}, [&](const Json&) {
    print(fmt("{} to {} ({} KB).", styled(Style::green, "Backed up"), sanitize_line(file.string()), bytes / 1000));
    print("It is not encrypted, and holds your private memories. Keep it somewhere safe, off this disk.");
  });
}

/// Leaves the staged home with the config.toml that the home is to get, or with none if the home's own stays. Gives
/// whether the backup has other settings, which are passed over.
Result<bool> stage_settings(const Context& context, const Home& staged, bool is_used) {
  const ServiceOptions& options = context.settings.service;
  const auto present = TRY(read_file(options.home.config())), saved = TRY(read_file(staged.config()));
  const bool takes_saved = context.arguments.has("--settings") || (!present && !is_used);
  const Path source = takes_saved ? staged.config() : options.home.config();
  // The backup's `vault` is a folder of the old machine, which another home may still use.
  std::string text = (takes_saved ? saved : present).value_or("");
  const bool names_vault = takes_saved || context.arguments.has("--vault");
  if (names_vault && TRY(vault_in_config(source, options.home)) != options.vault) {
    text = TRY(config_with_vault(source, options.vault));
  }
  TRY(text == present.value_or("") ? git::remove_own_file(staged.config()) : write_file(staged.config(), text));
  return !takes_saved && saved && saved != present;
}

Json json_of_mentions(std::span<const restore::Mention> mentions) {
  Json list = Json::array();
  for (const auto& [id, excerpt] : mentions) list.push_back({{"id", id}, {"excerpt", excerpt}});
  return list;
}

Json json_of_preview(const restore::RestorePreview& preview, const Path& vault, bool keeps_settings) {
  return {{"status", "preview"},
          {"made_at", preview.backup.made_at ? Json(format_instant(*preview.backup.made_at)) : Json()},
          {"vault", vault.string()},
          {"has_vault", preview.backup.has_vault},
          {"memories", preview.memories},
          {"returning", json_of_mentions(preview.returning)},
          {"reverting", json_of_mentions(preview.reverting)},
          {"leaving", json_of_mentions(preview.leaving)},
          {"kept_purged", preview.purges.removed},
          {"kept_out_of_git", preview.purges.out_of_git},
          {"uncommitted_files", preview.purges.kept_files},
          {"kept_private", preview.kept_private},
          {"keeps_policy", preview.keeps_policy},
          {"kept_clients", preview.clients.changed},
          {"without_token", preview.clients.without_token},
          {"keeps_settings", keeps_settings}};
}

void print_mentions(std::string_view heading, const Json& mentions) {
  if (mentions.empty()) return;
  print(styled(Style::bold, fmt("{} ({}):", heading, mentions.size())));
  for (size_t at = 0; at < std::min(mentions.size(), kMentionsShown); ++at) {
    print(fmt("  {}  {}", styled(Style::cyan, cell(mentions[at], "id")),
              shorten(cell(mentions[at], "excerpt"), kMentionColumns)));
  }
  if (mentions.size() > kMentionsShown) print("  …and more, which --json lists");
}

void print_what_stays(const Json& report) {
  Row lines;
  const auto add = [&](bool applies, const std::string& what, std::string_view option) {
    if (applies) lines.push_back(fmt("  {} {}", what, styled(Style::dim, fmt("({})", option))));
  };
  const auto has = [&](std::string_view name) { return !member(report, name).empty(); };
  const size_t purged = count_of(report, "kept_purged"), out_of_git = count_of(report, "kept_out_of_git");
  add(purged > 0, fmt("Purged: {}", counted(purged, "record")), "--allow-purged");
  add(out_of_git > 0, fmt("Out of Git's history: {}", counted(out_of_git, "item")), "--allow-purged");
  add(has("kept_private"), fmt("More private: {}", counted(member(report, "kept_private").size(), "record")),
      "--allow-looser-privacy");
  add(member(report, "keeps_policy") == true, "POLICY.md, which is stricter", "--allow-looser-privacy");
  add(has("kept_clients"), fmt("The tokens and rights of {}", cell(report, "kept_clients")), "--allow-revoked");
  add(member(report, "keeps_settings") == true, "The settings in config.toml", "--settings");
  if (!lines.empty()) print(styled(Style::bold, "These stay as they are now, unless you add the option:"));
  for (const std::string& line : lines) print(line);
  if (has("without_token")) {
    print(
        fmt("These clients come back without their tokens, which may have been revoked: {}. `memoor client rotate` "
            "makes new ones, and --allow-revoked brings back the old.",
            cell(report, "without_token")));
  }
  if (has("uncommitted_files")) {
    print(fmt("These files come back on the disk only, out of Git: {}.", cell(report, "uncommitted_files")));
  }
}

std::string memories_in(const Json& report) {
  const size_t count = count_of(report, "memories");
  return count == 1 ? "1 memory" : fmt("{} memories", count);
}

void print_restore_preview(const Json& report, bool replaces_data) {
  const std::string time = time_of(report, "made_at");
  print(fmt("The backup{} gives this home {}.", time.empty() ? "" : " of " + time, memories_in(report)));
  if (member(report, "has_vault") == false) print("It holds no vault, so the present one is used.");
  if (!replaces_data) return print_what_stays(report);
  print(fmt("It replaces the private records, and all files and history in {}. Those are kept in an archive.",
            cell(report, "vault")));
  print_mentions("These come back", member(report, "returning"));
  print_mentions("These go back to an earlier version", member(report, "reverting"));
  print_mentions("These go", member(report, "leaving"));
  print_what_stays(report);
}

Result<> confirm_restore(const std::stop_token& stop) {
  if (ascii_lower(TRY(ask_to_confirm("Restore it? [y/N]", "Nothing was restored", stop))).starts_with('y')) return {};
  return fail(Code::invalid_request, "Nothing was restored.");
}

Result<> check_vault_folder(const Context& context) {
  const ServiceOptions& options = context.settings.service;
  // The home's own vault may be too damaged to be recognised.
  const bool is_own = restore::holds_data(options.home.state()) &&
                      options.vault == TRY(vault_in_config(options.home.config(), options.home));
  if (is_own || !restore::holds_data(options.vault) || vault::holds_vault(options.vault)) return {};
  return fail(Code::invalid_request, fmt("{} holds other files, and no vault.", options.vault.string()),
              "Name a new or empty folder with --vault.");
}

/// Keeps every other process out of the home. A preview needs no such thing.
Result<std::optional<Ownership>> own_for_restore(const Context& context) {
  if (context.arguments.has("--dry-run")) return std::nullopt;
  Ownership ownership = TRY(Ownership::begin(context.settings.service.home));
  if (const auto& owner = ownership.predecessor(); owner && owner->is_server()) {
    return already_served_error(*owner, "Stop it first, and start it again afterwards. --dry-run works while it runs.");
  }
  TRY(ownership.take_over());
  return ownership;
}

Result<> restore_backup(const Context& context) {
  TRY(refuse_remote(context));
  use_server_zone(context.settings.zone.name());
  const Arguments& arguments = context.arguments;
  const ServiceOptions& options = context.settings.service;
  const Path file = resolve_path(arguments.text("FILE"), ".");
  if (std::error_code ignored; !is_regular_file(file, ignored)) {
    return fail(Code::not_found, fmt("There is no file {}.", file.string()), "Name an archive from `memoor backup`.");
  }
  TRY(check_vault_folder(context));
  const auto ownership = TRY(own_for_restore(context));
  const Interruption interruption;
  Progress progress;
  progress.show("Checking the backup…");
  const auto restoration =
      TRY(restore::Restoration::prepare({file, options.home, options.vault, arguments.has("--allow-purged"),
                                         arguments.has("--allow-revoked"), arguments.has("--allow-looser-privacy")},
                                        interruption.token()));
  progress.clear();
  const bool replaces_data = restoration.preview().replaces_data;
  Json report = json_of_preview(restoration.preview(), options.vault,
                                TRY(stage_settings(context, restoration.staged(), replaces_data)));

  const bool asks = replaces_data && !arguments.has("--yes");
  if (!ownership || asks || !arguments.has("--json")) {
    TRY(present(context, report, [&](const Json&) { print_restore_preview(report, replaces_data); }));
  }
  if (!ownership) return {};
  if (asks) TRY(confirm_restore(interruption.token()));
  if (interruption.token().stop_requested()) return backup::interrupted();
  const std::vector<Path> kept = TRY(restoration.apply());
  report["status"] = "applied";
  report["replaced_data"] = std::ranges::to<std::vector<std::string>>(kept);
  return present(context, report, [&](const Json&) {
    print(fmt("{} {}, with the vault at {}.", styled(Style::green, "Restored"), memories_in(report),
              cell(report, "vault")));
    for (const Path& path : kept) print(describe_replaced_data(path));
  });
}

}  // namespace

std::vector<Command> backup_commands() {
  return {
      {.name = "backup",
       .summary = "Save all that cannot be rebuilt in one archive, even while the server runs",
       .operands = {"FILE"},
       .options = {{"--force", "", "Replace the file if it exists"}},
       .examples = "memoor backup ~/memoor-backup.tar.gz",
       .run = make_backup},
      {.name = "restore",
       .summary = "Bring a backup back, but nothing that was purged, revoked or made private since",
       .operands = {"FILE"},
       .options = {{"--yes", "", "Do not ask before replacing a used home"},
                   kDryRunOption,
                   {"--allow-purged", "", "Also bring back text and turns that were deleted for good"},
                   {"--allow-revoked", "", "Take the backup's tokens, rights and sign-ins"},
                   {"--allow-looser-privacy", "", "Take the backup's privacy levels and POLICY.md"},
                   {"--settings", "", "Take the backup's config.toml, as a new home does"}},
       .examples = "memoor restore ~/memoor-backup.tar.gz --dry-run\nmemoor restore ~/memoor-backup.tar.gz",
       .run = restore_backup},
  };
}

}  // namespace memoor::cli
