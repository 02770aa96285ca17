// `memoor private`, `memoor open` and `memoor purge`.

#include "cli/commands.hpp"
#include "record/handle.hpp"
#include "record/policy.hpp"

namespace memoor::cli {
namespace {

Result<> make_private(const Context& context) {
  const Json current = TRY(context.connection.get(TRY(memory_route(context))));
  const Privacy level = context.arguments.has("--no-upload") ? Privacy::no_upload : Privacy::sensitive;
  if (parse_privacy(text_of(current, "privacy")) >= level) {
    return present(context, current,
                   [](const Json& memory) { print(fmt("It is `{}` already.", cell(memory, "privacy"))); });
  }
  Json request = {{"privacy", name_of(level)}, {"reason", "Made private"}};
  request.update(context.arguments.request());
  return present_receipts(context, TRY(patch_memory(context, current, request)), Diffs::hidden);
}

void print_places(std::string_view heading, const Json& reply) {
  if (member(reply, "places").empty()) return print("Nothing waits to be opened.");
  print(styled(Style::bold, heading));
  for (const Json& place : member(reply, "places")) {
    const std::string path = cell(place, "path");
    if (path == "POLICY.md") {
      print(fmt("  {}  commit_sensitive, which lets `sensitive` notes into Git", styled(Style::cyan, path)));
      continue;
    }
    print(fmt("  {}  {}, from {} to {}", styled(Style::cyan, path), counted(count_of(place, "records"), "note"),
              cell(place, "privacy"), cell(place, "opens_to")));
    for (const Json& page : member(place, "pages")) {
      if (page != member(place, "path")) print("    " + sanitize_line(page.get<std::string>()));
    }
  }
}

Result<> confirm_opening() {
  constexpr std::string_view kQuestion =
      "AI clients may then read them, and they may be committed and pushed. Open them? [y/N]";
  if (ascii_lower(TRY(ask_to_confirm(kQuestion, "Nothing was opened"))).starts_with('y')) return {};
  return fail(Code::invalid_request, "Nothing was opened.");
}

Result<> open_closed(const Context& context) {
  const Arguments& arguments = context.arguments;
  const auto ask = [&](const Json& paths, bool dry_run) {
    return context.connection.post("/v1/closed/open", {{"paths", paths}, {"dry_run", dry_run}});
  };
  Json paths = Json::array({arguments.has("PATH") ? arguments.text("PATH") : "/"});
  const Json preview = TRY(ask(paths, true));
  const auto show_preview = [&] {
    return present(context, preview, std::bind_front(print_places, "This would open:"));
  };
  if (arguments.has("--dry-run") || member(preview, "places").empty()) return show_preview();
  if (!arguments.has("--yes")) TRY(show_preview().and_then(confirm_opening));
  // Opens only the paths in the preview, since more may have become private meanwhile.
  if (!arguments.has("PATH")) {
    paths.clear();
    for (const Json& place : member(preview, "places")) paths.push_back(member(place, "path"));
  }
  return present(context, TRY(ask(paths, false)), std::bind_front(print_places, "Opened:"));
}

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
  if (const size_t turns = count_of(report, "turns")) {
    print(fmt("It deletes {} of coding agents that may repeat the text.", counted(turns, "kept turn")));
  }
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

Result<> confirm_purge() {
  if (TRY(ask_to_confirm("This cannot be undone. Type `purge` to go on:", "Nothing was purged")) == "purge") return {};
  return fail(Code::invalid_request, "Nothing was purged.");
}

/// A prefix may fit another record than the one that is meant, so the user must see its preview first.
Result<std::string> id_to_purge(const Context& context, bool is_sure) {
  const std::string typed = context.arguments.text("ID");
  std::string id = TRY(whole_id(context, IdKind::memory, typed));
  if (!is_sure || typed == id || typed == handle_of(id)) return id;
  return fail(Code::invalid_request, fmt("With --yes, a purge needs the whole id. {} fits {}.", quote(typed), id),
              "Give that id, or leave out --yes to see what would go.");
}

Result<> purge(const Context& context) {
  const Arguments& arguments = context.arguments;
  const bool history = arguments.has("--history"), quotes = arguments.has("--quotes");
  if (!arguments.has("ID") && (!history || quotes)) {
    return fail(Code::invalid_request, "`memoor purge` needs ID.",
                "Only `memoor purge --history` goes without: it takes private files and secrets out of Git.");
  }
  const bool is_sure = arguments.has("--yes") && !arguments.has("--dry-run");
  const std::string route = arguments.has("ID") ? route_of_memory(TRY(id_to_purge(context, is_sure))) : "";
  const auto ask = [&](bool dry_run) {
    if (!arguments.has("ID")) return context.connection.post("/v1/history/purge", {{"dry_run", dry_run}});
    return context.connection.post(route + "/purge", {{"dry_run", dry_run}, {"quotes", quotes}, {"history", history}});
  };
  if (!is_sure || !arguments.has("--json")) {
    const Json preview = TRY(ask(true));
    TRY(present(context, preview, [&](const Json& report) { print_preview(report, history); }));
    if (is_empty_purge(preview)) return {};
  }
  if (arguments.has("--dry-run")) return {};
  if (!is_sure) TRY(confirm_purge());
  return present(context, TRY(ask(false)), print_purged);
}

}  // namespace

std::vector<Command> privacy_commands() {
  return {
      {.name = "private",
       .summary = "Hide a memory from AI clients, and keep it on this device alone",
       .operands = {"ID"},
       .options = {{"--no-upload", "", "Make it `no-upload`, not `sensitive`"}, kDryRunOption},
       .examples = "memoor private m-4kq7w2xh9d3e",
       .run = make_private},
      {.name = "open",
       .summary = "Confirm that notes which were private may be opened",
       .operands = {"[PATH]"},
       .options = {{"--yes", "", "Do not ask first"}, kDryRunOption},
       .examples = "memoor open\nmemoor open Diary --yes",
       .run = open_closed},
      {.name = "purge",
       .summary = "Delete a memory for good, from the files, Git history and the index",
       .operands = {"[ID]"},
       .options = {{"--history", "",
                    "Clean only Git, and keep what is private. With no ID: all private files and secrets"},
                   {"--quotes", "", "Also cut its text out of other memories that hold it"},
                   {"--yes", "", "Do not ask first"},
                   kDryRunOption},
       .examples =
           "memoor purge m-4kq7w2xh9d3e --dry-run\nmemoor purge m-4kq7w2xh9d3e\nmemoor purge m-4kq7w2xh9d3e --history\n"
           "memoor purge --history",
       .run = purge},
  };
}

}  // namespace memoor::cli
