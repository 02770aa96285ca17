#include <set>

#include "cli/views.hpp"
#include "support/format.hpp"
#include "support/text.hpp"

namespace memoor::cli {
namespace {

constexpr size_t kVersionColumns = 200;

std::string listed(const Json& report, std::string_view name) {
  return sanitize_line(join(member(report, name).get<std::vector<std::string>>(), ", "));
}

std::string extent_of(const Json& report) {
  return fmt("{}, {} and {}", counted(member(report, "files").size(), "file"),
             counted(count_of(report, "commits"), "commit"), counted(count_of(report, "proposals"), "proposal"));
}

bool is_empty_purge(const Json& report) { return member(report, "ids").empty() && member(report, "files").empty(); }

void print_kept(const Json& report) {
  if (const std::string kept = listed(report, "kept"); !kept.empty())
    print(fmt("Kept on the disk, out of Git: {}.", kept));
}

void print_files_preview(const Json& report) {
  print(styled(Style::bold, "This takes out of Git's history, in each version that is private or holds a secret:"));
  const auto kept = member(report, "kept").get<std::set<std::string>>();
  for (const Json& path : member(report, "files")) {
    const auto name = path.get<std::string>();
    print(fmt("  {}  {}", sanitize_line(name),
              kept.contains(name)
                  ? "stays on the disk"
                  : styled(Style::yellow, "is not on the disk, and goes for good unless the private store has it")));
  }
  print(fmt("It changes {} and {}, and empties Git's reflogs.", counted(count_of(report, "commits"), "commit"),
            counted(count_of(report, "proposals"), "proposal")));
}

void print_preview(const Json& report, bool keeps_private) {
  if (is_empty_purge(report)) return print("Git's history holds no private file and no secret.");
  if (member(report, "ids").empty()) return print_files_preview(report);
  print(styled(Style::bold, keeps_private ? "This takes out of Git's history, and keeps only your private copy of:"
                                          : "This removes for good:"));
  for (const Json& version : member(report, "versions")) {
    print(
        fmt("  {}  {}", styled(Style::cyan, cell(version, "id")), shorten(cell(version, "content"), kVersionColumns)));
  }
  print(fmt("It changes {}, and empties Git's reflogs.", extent_of(report)));
  print_lines(member(report, "files"), "  ");
  print_kept(report);
  if (const std::string others = listed(report, "also_in"); !others.empty()) {
    print(fmt("{} {}. Add --quotes to cut it out of them too.",
              styled(Style::yellow, "The text stays in other records:"), others));
  }
}

void print_purged(const Json& report) {
  const bool is_of_files = member(report, "ids").empty();
  print(fmt("{} from {}.", styled(Style::green, "Purged"),
            is_of_files ? counted(count_of(report, "commits"), "commit") : extent_of(report)));
  if (!is_of_files) print_kept(report);
  print(styled(Style::bold, "Left for you:"));
  if (const std::string others = listed(report, "also_in"); !others.empty()) {
    print(fmt("  - The text is still in other records: {}.", others));
  }
  print_lines(member(report, "remains"), "  - ");
}

Result<> confirm() {
  if (TRY(ask_to_confirm("This cannot be undone. Type `purge` to go on:", "Nothing was purged")) == "purge") return {};
  return fail(Code::invalid_request, "Nothing was purged.");
}

Result<> purge(const Context& context) {
  const Arguments& arguments = context.arguments;
  const bool history = arguments.has("--history"), quotes = arguments.has("--quotes");
  if (!arguments.has("ID") && (!history || quotes)) {
    return fail(Code::invalid_request, "`memoor purge` needs ID.",
                "Only `memoor purge --history` goes without: it takes private files and secrets out of Git.");
  }
  const auto ask = [&](bool dry_run) {
    if (!arguments.has("ID")) return context.connection.post("/v1/history/purge", {{"dry_run", dry_run}});
    return context.connection.post(memory_route(context) + "/purge",
                                   {{"dry_run", dry_run}, {"quotes", quotes}, {"history", history}});
  };
  const bool is_sure = arguments.has("--yes") && !arguments.has("--dry-run");
  if (!is_sure || !arguments.has("--json")) {
    const Json preview = TRY(ask(true));
    TRY(present(context, preview, [&](const Json& report) { print_preview(report, history); }));
    if (is_empty_purge(preview)) return {};
  }
  if (arguments.has("--dry-run")) return {};
  if (!is_sure) TRY(confirm());
  return present(context, TRY(ask(false)), print_purged);
}

}  // namespace

Command purge_command() {
  return {
      .name = "purge",
      .group = "Write",
      .summary = "Delete a memory for good, from the files, Git history and the index",
      .operands = {"[ID]"},
      .options = {{"--history", "",
                   "Clean only Git, and keep what is private. With no ID: all private files and secrets"},
                  {"--quotes", "", "Also cut its text out of other memories that hold it"},
                  {"--yes", "", "Do not ask first"},
                  kDryRunOption,
                  kJsonOption},
      .examples =
          "memoor purge m-4kq7w2xh9d3e --dry-run\nmemoor purge m-4kq7w2xh9d3e\nmemoor purge m-4kq7w2xh9d3e --history\n"
          "memoor purge --history",
      .run = purge};
}

}  // namespace memoor::cli
