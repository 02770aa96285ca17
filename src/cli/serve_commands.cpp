// The commands that own the vault themselves.

#include <thread>

#include "access/sign_ins.hpp"
#include "cli/commands.hpp"
#include "cli/model.hpp"
#include "cli/ownership.hpp"
#include "cli/run_folder.hpp"
#include "git/signing.hpp"
#include "support/text.hpp"
#include "support/version.hpp"

namespace memoor::cli {
namespace {

using namespace std::chrono_literals;

constexpr auto kIdleTime = 1s;

void greet(const Context& context, const Ownership& ownership) {
  const Path& vault = context.settings.service.vault;
  const auto& created = ownership.service().vault->created_files();
  const std::string url = ownership.server().url();
  if (context.settings.server.trust_local) {
    warn(
        "--trust-local lets every program on this machine read and write memories with no token. So can anyone who "
        "reaches this port through a proxy or tunnel that does not announce itself: those cannot be detected.");
  }
  if (git::asks_for_signatures(vault)) warn(std::string(git::kUnsignedNotice));
  if (!created.empty()) print_layout(vault, created);
  if (ownership.service().is_held()) print_adoption(vault);
  print(fmt("Memoor {} is listening on {} with the vault at {}", version(), url, vault.string()));
  if (context.settings.gateway.enabled) {
    print(fmt("The gateway is at {}/v1. A chat client's API key is its Memoor token.", url));
  }
  if (const auto link = ownership.service().sign_ins->add_link(access::local_owner())) {
    print(
        fmt("\nTo review and edit memories in a browser, open this one-time link (`memoor login` gives another):\n  {}",
            ownership.server().sign_in_url(link->code)));
  }
  const auto clients = ownership.service().clients.list(access::local_owner());
  if (clients && clients->empty() && !context.settings.server.trust_local) {
    print(
        fmt("\nEach client needs a token. In another terminal:\n"
            "  token=$(memoor client add my-app --role write)\n"
            "  curl -H \"Authorization: Bearer $token\" {}/v1/status\n",
            url));
  }
  std::ignore = flush_output();
}

Result<> serve(const Context& context) {
  TRY(require_local(context));
  TRY(api::check_options(context.settings.server));
  TRY(gateway::check_options(context.settings.gateway));

  Progress download;
  ServiceOptions options = context.settings.service;
  options.embedding = showing_download(options.embedding, download);
  const bool downloads = model_is_missing(options.embedding);
  Ownership ownership = TRY(Ownership::begin(options.home));
  TRY(ownership.take_over());
  StopSignals stop;
  TRY(ownership.open(options));
  TRY(ownership.listen({context.settings.server, context.settings.gateway}, {.vault = options.vault}));
  greet(context, ownership);
  if (downloads) eprint("Downloading the search model. Until it is here, memories are saved and found by keyword.");
  stop.wait();
  return {};
}

Result<> own_until_idle(const Context& context) {
  TRY(daemonize());
  const ServiceOptions& options = context.settings.service;
  const OwnerInfo note{.vault = options.vault,
                       .settings = context.settings.fingerprint,
                       .skips_model = context.arguments.has(kSkipModelFlag)};
  Ownership ownership = TRY(Ownership::begin(options.home));
  if (const auto& owner = ownership.predecessor(); owner && (owner->is_server() || owner->can_act_as(note))) return {};
  TRY(ownership.take_over());
  StopSignals stop;
  TRY(ownership.open(note.skips_model ? without_model(options) : options));
  TRY(ownership.listen({.listen = {.port = std::nullopt}, .on_yield = StopSignals::send}, note));
  report_startup({});
  const std::jthread watch([&](const std::stop_token& ended) {
    const auto stays = [&] {
      // Hooks come minutes apart, and must not wait for the model to load each time.
      std::error_code ignored;
      const bool lingers = ownership.service().agent_memory.is_in_use() && !note.skips_model &&
                           exists(options.home.run_folder(), ignored);
      return ownership.server().idle_time() < (lingers ? context.settings.linger : kIdleTime);
    };
    while (stays() && interruptible_sleep(ownership.service().agent_memory.is_in_use() ? 500ms : 50ms, ended)) {
    }
    StopSignals::send();
  });
  stop.wait();
  return {};
}

Result<> own_vault(const Context& context) {
  auto outcome = own_until_idle(context);
  report_startup(outcome);
  return outcome;
}

}  // namespace

ServiceOptions without_model(ServiceOptions options) {
  options.embedding = {.model = "none"};
  options.rerank.clear();
  return options;
}

void print_layout(const Path& vault, const std::vector<std::string>& created) {
  print(created.empty() ? fmt("The vault at {} is already set up.", vault.string())
                        : fmt("Set up the vault at {}, adding {}.", vault.string(), counted(created.size(), "file")));
}

void print_adoption(const Path& vault) {
  print(fmt(
      "\nThis vault has notes or a history of its own, and Memoor has changed none of them. You can search the notes.\n"
      "AI clients see only the folders that you open, and nothing of yours is committed or pushed until you release\n"
      "it. Both are settings in the header of {}:\n"
      "  folders:\n"
      "    Projects: internal    # opens that folder; `/: internal` opens them all\n"
      "  adopted: released       # commits the opened notes, and lets sync push the whole history\n",
      (vault / "POLICY.md").string()));
}

Result<> require_local(const Context& context) {
  if (!context.arguments.has("--url")) return {};
  return fail(Code::invalid_request,
              fmt("`memoor {}` works on this machine, and takes no --url.", context.arguments.command().name));
}

std::vector<Command> serve_commands() {
  return {
      {.name = "serve",
       .takes_json = false,
       .summary = "Serve the vault to AI clients, creating it and fetching the model if need be",
       .options = {{"--host", "ADDRESS", "The address to listen on (127.0.0.1)"},
                   {"--port", "PORT", "The port to listen on (8001); 0 picks a free one"},
                   {"--gateway", "", "Also relay chat APIs to a model service, adding memories"},
                   {"--trust-local", "", "Let programs on this machine read and write with no token"},
                   {"--public-url", "URL", "The address that clients use, behind a proxy"},
                   {"--log-level", "LEVEL", "debug, info (the default), warning or error"}},
       .examples = "memoor serve\nmemoor serve --port 8080\n"
                   "MEMOOR_BACKEND_BASE=http://127.0.0.1:11434 memoor serve --gateway",
       .run = serve},
      {.name = kOwnCommand,
       .is_hidden = true,
       .takes_json = false,
       .summary = "Own the vault for other commands, and leave when idle",
       .options = {{kSkipModelFlag, "", "Run without the model"}},
       .run = own_vault},
  };
}

}  // namespace memoor::cli
