#include <unistd.h>

#include <iostream>

#include "cli/views.hpp"
#include "support/format.hpp"
#include "support/text.hpp"

namespace memoor::cli {
namespace {

constexpr size_t kVersionColumns = 200;

std::string listed(const Json& report, std::string_view name) {
  return harmless_line(join(member(report, name).get<std::vector<std::string>>(), ", "));
}

std::string extent_of(const Json& report) {
  return fmt("{}, {} and {}", counted(member(report, "files").size(), "file"),
             counted(count_of(report, "commits"), "commit"), counted(count_of(report, "proposals"), "proposal"));
}

void print_preview(const Json& report) {
  print(paint(Style::bold, "This removes for good:"));
  for (const Json& version : member(report, "versions")) {
    print(fmt("  {}  {}", paint(Style::cyan, cell(version, "id")), shorten(cell(version, "content"), kVersionColumns)));
  }
  print(fmt("It changes {}, and empties Git's reflogs.", extent_of(report)));
  for (const Json& path : member(report, "files")) print("  " + harmless_line(path.get<std::string>()));
  if (const std::string others = listed(report, "also_in"); !others.empty()) {
    print(fmt("{} {}. Add --quotes to cut it out of them too.",
              paint(Style::yellow, "The text stays in other records:"), others));
  }
}

void print_purged(const Json& report) {
  print(fmt("{} from {}.", paint(Style::green, "Purged"), extent_of(report)));
  print(paint(Style::bold, "Left for you:"));
  if (const std::string others = listed(report, "also_in"); !others.empty()) {
    print(fmt("  - The text is still in other records: {}.", others));
  }
  for (const Json& step : member(report, "remains")) print("  - " + harmless_line(step.get<std::string>()));
}

Result<> confirm() {
  if (::isatty(STDIN_FILENO) == 0) {
    return fail(Code::invalid_request, "Nothing was purged, since there is no terminal to confirm on.", "Add --yes.");
  }
  TRY(flush_output());
  say("This cannot be undone. Type `purge` to go on:");
  std::string answer;
  if (std::getline(std::cin, answer) && trim(answer) == "purge") return {};
  return fail(Code::invalid_request, "Nothing was purged.");
}

Result<> purge(const Context& context) {
  const Arguments& arguments = context.arguments;
  const std::string route = fmt("/v1/memory/{}/purge", percent_encode(arguments.text("ID")));
  const auto ask = [&](bool dry_run) {
    return context.connection.call("POST", route, {{"dry_run", dry_run}, {"quotes", arguments.has("--quotes")}});
  };
  const bool is_sure = arguments.has("--yes") && !arguments.has("--dry-run");
  if (!is_sure || !arguments.has("--json")) TRY(present(context, TRY(ask(true)), print_preview));
  if (arguments.has("--dry-run")) return {};
  if (!is_sure) TRY(confirm());
  return present(context, TRY(ask(false)), print_purged);
}

}  // namespace

Command purge_command() {
  return {.name = "purge",
          .group = "Write",
          .summary = "Delete a memory for good, from the files, Git history and the index",
          .operands = {"ID"},
          .options = {{"--quotes", "", "Also cut its text out of other memories that hold it"},
                      {"--yes", "", "Do not ask first"},
                      kDryRunOption,
                      kJsonOption},
          .examples = "memoor purge m-4kq7w2xh9d3e --dry-run\nmemoor purge m-4kq7w2xh9d3e",
          .run = purge};
}

}  // namespace memoor::cli
