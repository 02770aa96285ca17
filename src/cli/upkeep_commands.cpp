#include "cli/model.hpp"
#include "cli/views.hpp"
#include "support/format.hpp"

namespace memoor::cli {
namespace {

using namespace std::chrono_literals;

void print_fact(std::string_view label, std::string_view value) {
  if (!value.empty()) print(fmt("{} {}", styled(Style::dim, fmt("{:9}", label)), value));
}

std::string describe_index(const Connection& connection, const Json& index) {
  const std::string state = cell(index, "state");
  if (state == "fresh") return styled(Style::green, state);
  return fmt("{}. {}", styled(Style::yellow, state), explain_index(connection, text_of(index, "detail")));
}

void print_sync(const Json& sync) {
  const std::string state = cell(sync, "state"), time = cell(sync, "synced_at");
  if (!state.empty() && state != "off") {
    print_fact("Sync", join_dots({styled(state == "synced" ? Style::green : Style::yellow, state), cell(sync, "remote"),
                                  time.empty() ? "" : "last synced " + time, cell(sync, "detail")}));
  }
  const size_t open = count_of(sync, "pull_requests");
  print_fact("Forge", join_dots({open > 0 ? counted(open, "open pull request") : "", cell(sync, "forge_detail")}));
}

void print_status(const Connection& connection, const Json& status) {
  print_fact("Vault", cell(status, "vault"));
  if (const auto& owner = connection.owner()) {
    print_fact("Server", owner->is_server() ? fmt("{} (process {})", owner->url, owner->process)
                                            : "not running; `memoor serve` starts it");
  }
  if (member(status, "trust_local") == true) {
    print_fact("Access", "--trust-local is on: any program on this machine can read and write with no token");
  }
  print_fact("Revision", revision_of(status));
  print_fact("Records", cell(status, "records"));
  print_fact("Index", describe_index(connection, member(status, "index")));
  if (const size_t pending = count_of(status, "pending_transactions"); pending > 0) {
    print_fact("Review", counted(pending, "pending transaction") + "; see `memoor review`");
  }
  print_sync(member(status, "sync"));
  if (member(status, "writes_paused") == true) print_fact("Writes", "paused; `memoor resume` allows them again");
  if (member(status, "adopted") == "held") {
    print_fact("Adopted", "its own notes are not committed, and nothing is pushed; POLICY.md says how to release them");
  }
  for (const Json& problem : member(status, "problems")) {
    std::string place = cell(problem, "path");
    if (const size_t line = count_of(problem, "line"); line > 0) place += fmt(", line {}", line);
    print_fact("Problem", (place.empty() ? "" : place + ": ") + cell(problem, "message"));
  }
}

Result<> present_status(const Context& context, std::chrono::seconds timeout) {
  return present(context, TRY(wait_for_index(context.connection, timeout)),
                 [&](const Json& reply) { print_status(context.connection, reply); });
}

Result<> status(const Context& context) {
  // Without the wait, a background process started for this command would always report that it is loading.
  return present_status(context, context.connection.is_served() ? 0s : 2s);
}

Result<> reindex(const Context& context) {
  Progress progress;
  progress.show("Reading the vault…");
  TRY(context.connection.post("/v1/reindex"));
  progress.clear();
  // A server finishes embedding by itself. A background process works only while this command waits.
  return present_status(context, context.connection.is_served() ? 10s : 24h);
}

void print_fetched(const Json& reply) {
  const std::string model = cell(reply, "folder");
  const std::string reranker = cell(reply, "reranker");
  if (!model.empty()) print(fmt("The model is ready in {}.", model));
  if (!reranker.empty()) print(fmt("The reranker is ready in {}.", reranker));
  if (model.empty() && reranker.empty()) print("There is nothing to fetch: the settings name no local model.");
}

Result<> fetch_model(const Context& context) {
  const ServiceOptions& options = context.settings.service;
  Json fetched = {{"folder", nullptr}};
  if (options.embedding.url.empty() && options.embedding.model != "none") {
    fetched["folder"] = TRY(download_model(options.embedding));
  }
  if (!options.rerank.empty()) fetched["reranker"] = TRY(download_reranker(options.rerank));
  return present(context, fetched, print_fetched);
}

void print_sync_report(const Json& report) {
  if (cell(report, "state") == "off") return print("Those lines no longer count as secrets. No remote is set.");
  const size_t received = count_of(report, "received"), sent = count_of(report, "sent");
  // The server also syncs by itself, and may have just done so.
  const std::string moved = received + sent == 0
                                ? "both have the same work"
                                : fmt("received {}, sent {}", counted(received, "commit"), counted(sent, "commit"));
  print(fmt("{} with {}: {}.", styled(Style::green, "Synced"), cell(report, "remote"), moved));
  if (const size_t conflicts = count_of(report, "conflicts"); conflicts > 0) {
    print(fmt("{} Both versions were kept; see `memoor review`.",
              styled(Style::yellow, counted(conflicts, "conflict") + ".")));
  }
  if (const size_t open = count_of(report, "pull_requests"); open > 0) print(counted(open, "open pull request") + ".");
  print_lines(member(report, "notes"));
}

Result<> run_sync(const Context& context) {
  const Json report = TRY(context.connection.post("/v1/sync", context.arguments.request()));
  TRY(present(context, report, print_sync_report));
  const std::string problem = text_of(report, "forge_detail");
  return problem.empty() ? Result<>() : fail(Code::upstream_failed, "Pull requests are behind. " + problem);
}

void print_repair(const Json& report) {
  const size_t restored = count_of(report, "restored"), lost = count_of(report, "lost");
  print(fmt("{} No file was changed.",
            styled(Style::green, lost > 0 ? "The history is mended." : "The history is whole.")));
  if (restored > 0) print(fmt("Put back {}.", counted(restored, "lost object")));
  if (lost > 0) print(fmt("Found no copy of {}, so part of the history is gone.", counted(lost, "object")));
  if (const size_t rewritten = count_of(report, "rewritten"); rewritten > 0) {
    print(fmt("{} got a new id.", counted(rewritten, "commit")));
  }
  print_lines(member(report, "notes"));
}

Result<> repair(const Context& context) {
  return present(context, TRY(context.connection.post("/v1/repair")), print_repair);
}

}  // namespace

std::vector<Command> upkeep_commands() {
  return {
      {.name = "status",
       .group = "Upkeep",
       .summary = "Show the state of the vault and its index, and any file with a fault",
       .options = {kJsonOption},
       .examples = "memoor status\nMEMOOR_TOKEN=mmr_... memoor status --url https://memory.example.com",
       .run = status},
      {.name = "reindex",
       .group = "Upkeep",
       .summary = "Read the whole vault again and rebuild the index",
       .options = {kJsonOption},
       .examples = "memoor reindex",
       .run = reindex},
      {.name = "model", .group = "Upkeep", .summary = "Fetch the search model"},
      {.name = "model fetch",
       .group = "Commands",
       .summary = "Download the search model and any reranker, unless they are here already",
       .options = {kJsonOption},
       .examples = "memoor model fetch\nHF_ENDPOINT=https://mirror.example.com memoor model fetch",
       .run = fetch_model},
      {.name = "sync",
       .group = "Upkeep",
       .summary = "Take in what other devices have pushed to the remote, and push this one's work",
       .options = {{"--allow-public", "", "Push, now and later, even if anyone can read the remote", "allow_public"},
                   {"--allow-secret", "NAME", "Push this file's lines that only look like secrets", "allow_secret"},
                   {"--replace-remote", "", "After a purge here, replace the remote's history", "replace_remote"},
                   {"--accept-purge", "", "After a purge on another device, purge here too", "accept_purge"},
                   kJsonOption},
       .examples = "memoor sync\nMEMOOR_SYNC_REMOTE=git@github.com:ann/memory.git memoor sync",
       .run = run_sync},
  };
}

Command repair_command() {
  return {.name = "repair",
          .group = "Upkeep",
          .summary = "Make a damaged Git history whole again, keeping all that is left",
          .options = {kJsonOption},
          .examples = "memoor repair",
          .run = repair};
}

}  // namespace memoor::cli
