#include "cli/views.hpp"
#include "support/format.hpp"

namespace memoor::cli {
namespace {

void print_round(const Json& report) {
  if (cell(report, "state") == "off") return print("Those lines no longer count as secrets. No remote is set.");
  const size_t received = count_of(report, "received"), sent = count_of(report, "sent");
  // The server syncs by itself too, and may have just done so.
  const std::string moved = received + sent == 0
                                ? "both have the same work"
                                : fmt("received {}, sent {}", counted(received, "commit"), counted(sent, "commit"));
  print(fmt("{} with {}: {}.", paint(Style::green, "Synced"), cell(report, "remote"), moved));
  if (const size_t conflicts = count_of(report, "conflicts"); conflicts > 0) {
    print(fmt("{} Both versions were kept; see `memoor review`.",
              paint(Style::yellow, counted(conflicts, "conflict") + ".")));
  }
  if (const size_t open = count_of(report, "pull_requests"); open > 0) print(counted(open, "open pull request") + ".");
  for (const Json& note : member(report, "notes")) print(harmless_line(note.get<std::string>()));
}

Result<> sync(const Context& context) {
  const Json report = TRY(context.connection.call("POST", "/v1/sync", context.arguments.request()));
  TRY(present(context, report, print_round));
  const std::string problem = text_of(report, "forge_detail");
  return problem.empty() ? Result<>() : fail(Code::upstream_failed, "Pull requests are behind. " + problem);
}

}  // namespace

std::vector<Command> sync_commands() {
  return {
      {.name = "sync",
       .group = "Upkeep",
       .summary = "Take in what other devices have pushed to the remote, and push this one's work",
       .options = {{"--allow-public", "", "Push, now and later, even if anyone can read the remote", "allow_public"},
                   {"--allow-secret", "NAME", "Push this file's lines that only look like secrets", "allow_secret"},
                   {"--replace-remote", "", "After a purge here, replace the remote's history", "replace_remote"},
                   {"--accept-purge", "", "After a purge on another device, purge here too", "accept_purge"},
                   kJsonOption},
       .examples = "memoor sync\nMEMOOR_SYNC_REMOTE=git@github.com:ann/memory.git memoor sync",
       .run = sync}};
}

}  // namespace memoor::cli
