// `memoor private` and `memoor open`.

#include "cli/views.hpp"
#include "record/policy.hpp"
#include "support/format.hpp"
#include "support/text.hpp"

namespace memoor::cli {
namespace {

Result<> make_private(const Context& context) {
  const std::string route = memory_route(context);
  const Json current = TRY(context.connection.get(route));
  const Privacy level = context.arguments.has("--no-upload") ? Privacy::no_upload : Privacy::sensitive;
  if (parse_privacy(text_of(current, "privacy")) >= level) {
    return present(context, current,
                   [](const Json& memory) { print(fmt("It is `{}` already.", cell(memory, "privacy"))); });
  }
  Json request = {
      {"privacy", name_of(level)}, {"expected_revision", member(current, "revision")}, {"reason", "Made private"}};
  request.update(context.arguments.request());
  return present_receipts(context, TRY(context.connection.write("PATCH", route, request)), Diffs::hidden);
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

}  // namespace

std::vector<Command> privacy_commands() {
  return {{.name = "private",
           .group = "Write",
           .summary = "Hide a memory from AI clients, and keep it on this device alone",
           .operands = {"ID"},
           .options = {{"--no-upload", "", "Make it `no-upload`, not `sensitive`"}, kDryRunOption, kJsonOption},
           .examples = "memoor private m-4kq7w2xh9d3e",
           .run = make_private},
          {.name = "open",
           .group = "Write",
           .summary = "Confirm that notes which were private may be opened",
           .operands = {"[PATH]"},
           .options = {{"--yes", "", "Do not ask first"}, kDryRunOption, kJsonOption},
           .examples = "memoor open\nmemoor open Diary --yes",
           .run = open_closed}};
}

}  // namespace memoor::cli
