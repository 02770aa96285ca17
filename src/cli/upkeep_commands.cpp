#include "cli/model.hpp"
#include "cli/views.hpp"
#include "support/format.hpp"

namespace memoor::cli {
namespace {

using namespace std::chrono_literals;

void print_fact(std::string_view label, std::string_view value) {
  if (!value.empty()) print(fmt("{} {}", paint(Style::dim, fmt("{:9}", label)), value));
}

std::string describe_index(const Connection& connection, const Json& index) {
  const std::string state = cell(index, "state");
  if (state == "fresh") return paint(Style::green, state);
  return fmt("{}. {}", paint(Style::yellow, state), explain_index(connection, text_of(index, "detail")));
}

void print_sync(const Json& sync) {
  const std::string state = cell(sync, "state"), time = cell(sync, "synced_at");
  if (!state.empty() && state != "off") {
    print_fact("Sync", dotted({paint(state == "synced" ? Style::green : Style::yellow, state), cell(sync, "remote"),
                               time.empty() ? "" : "last synced " + time, cell(sync, "detail")}));
  }
  const size_t open = count_of(sync, "pull_requests");
  print_fact("Forge", dotted({open > 0 ? counted(open, "open pull request") : "", cell(sync, "forge_detail")}));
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

Result<> present_status(const Context& context, std::chrono::seconds patience) {
  return present(context, TRY(wait_for_index(context.connection, patience)),
                 [&](const Json& reply) { print_status(context.connection, reply); });
}

Result<> status(const Context& context) {
  // An owner that was started for this very command would otherwise always be caught loading.
  return present_status(context, context.connection.is_served() ? 0s : 2s);
}

Result<> reindex(const Context& context) {
  Progress progress;
  progress.show("Reading the vault…");
  TRY(context.connection.call("POST", "/v1/reindex", Json::object()));
  progress.clear();
  // A server goes on with the vectors by itself; a background owner, only while this waits.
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
  };
}

}  // namespace memoor::cli
