#include "cli/commands.hpp"
#include "cli/ownership.hpp"
#include "cli/setting.hpp"
#include "cli/vault_setting.hpp"
#include "home/relocation.hpp"
#include "support/text.hpp"

namespace memoor::cli {
namespace {

Json names_of_folders(std::span<const Path> folders) {
  Json names = Json::array();
  for (const Path& folder : folders) names.push_back(folder.string());
  return names;
}

Result<> init(const Context& context) {
  TRY(require_local(context));
  const Settings& settings = context.settings;
  const Path& vault = settings.service.vault;
  const Home& home = settings.service.home;
  const bool is_named = context.arguments.has("--vault"), is_new = context.arguments.has("--new");
  const Path set_before = TRY(vault_in_config(settings.config_file(), home));
  std::optional<std::string> new_settings;
  if (is_named && set_before != vault) new_settings = TRY(config_with_vault(settings.config_file(), vault));

  Ownership ownership = TRY(Ownership::begin(home));
  std::vector<Path> sources;
  if (is_named && !is_new) {
    const Path used = get_env("MEMOOR_VAULT")
                          .transform([](const auto& name) { return resolve_path(name, "."); })
                          .value_or(set_before);
    sources = other_vaults(vault, {used, resolve_path(home.default_vault(), ".")});
  }
  const auto& owner = ownership.predecessor();
  const bool opens = !owner || !owner->is_server() || owner->vault != vault || is_new || !sources.empty();
  Relocation done;
  bool is_held = false;
  if (opens) {
    TRY(ownership.take_over());
    if (is_new || !sources.empty()) done = TRY(relocate(vault, home, sources));
    // A sync could only delay the setting, and push before the owner has seen the result.
    ServiceOptions options = without_model(settings.service);
    if (!sources.empty()) options.sync.remote.clear();
    TRY(ownership.open(options));
    done.created.append_range(ownership.service().vault->created_files());
    is_held = ownership.service().is_held();
  }
  // Through a link, if the file is one.
  if (new_settings) TRY(write_file(resolve_path(settings.config_file(), "."), *new_settings));

  const Json reply = {{"vault", vault.string()},
                      {"created", done.created},
                      {"held", is_held},
                      {"brought_from", names_of_folders(done.sources)},
                      {"copies", names_of_folders(done.copies)}};
  return present(context, reply, [&](const Json&) {
    if (done.sources.empty() || !done.created.empty()) print_layout(vault, done.created);
    for (const Path& source : done.sources) {
      print(fmt("Brought the memories of {} to {}, with their history.", source.string(), vault.string()));
    }
    for (const Path& copy : done.copies) {
      print(fmt("{} is no longer used, and a purge will not reach it. Delete it when you are done with it.",
                copy.string()));
    }
    if (new_settings) print(fmt("{} now names this vault.", settings.config_file().string()));
    if (is_named && get_env("MEMOOR_VAULT")) print("MEMOOR_VAULT is set, and wins over that file. Unset it.");
    if (is_held) print_adoption(vault);
    print(
        "\nNext:\n"
        "  memoor add \"I prefer short answers\"   save a memory\n"
        "  memoor search \"how should I reply?\"   find it again\n"
        "  memoor setup                          let your AI clients in");
  });
}

}  // namespace

Command init_command() {
  return {.name = "init",
          .summary = "Lay out a vault, new or in a folder of notes, and bring this home's memories along",
          .options = {{"--new", "", "Start without the memories of the vault that this home has had"}},
          .examples = "memoor init\nmemoor init --vault ~/notes",
          .run = init};
}

}  // namespace memoor::cli
