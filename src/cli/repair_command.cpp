#include "cli/views.hpp"
#include "support/format.hpp"

namespace memoor::cli {
namespace {

void print_repair(const Json& report) {
  const size_t restored = count_of(report, "restored"), lost = count_of(report, "lost");
  print(fmt("{} No file was changed.",
            paint(Style::green, lost > 0 ? "The history is mended." : "The history is whole.")));
  if (restored > 0) print(fmt("Put back {}.", counted(restored, "lost object")));
  if (lost > 0) print(fmt("Found no copy of {}, so part of the history is gone.", counted(lost, "object")));
  if (const size_t rewritten = count_of(report, "rewritten"); rewritten > 0) {
    print(fmt("{} got a new id.", counted(rewritten, "commit")));
  }
  for (const Json& note : member(report, "notes")) print(harmless_line(note.get<std::string>()));
}

Result<> repair(const Context& context) {
  return present(context, TRY(context.connection.call("POST", "/v1/repair", Json::object())), print_repair);
}

}  // namespace

Command repair_command() {
  return {.name = "repair",
          .group = "Upkeep",
          .summary = "Make a damaged Git history whole again, keeping all that is left",
          .options = {kJsonOption},
          .examples = "memoor repair",
          .run = repair};
}

}  // namespace memoor::cli
