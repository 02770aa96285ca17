// Shows the profile, and takes memories into and out of it.

#include <algorithm>

#include "cli/commands.hpp"
#include "record/handle.hpp"
#include "record/record.hpp"

namespace memoor::cli {
namespace {

void print_profile_note(const Json& memory, std::string_view reason) {
  const std::string id = cell(memory, "id"), scope = cell(memory, "scope");
  const Row facts = {std::string(handle_of(id)), day_of(memory, "recorded_at"), std::string(reason),
                     scope.starts_with(kProjectPrefix) ? scope : "", cell(memory, "title")};
  print(styled(Style::dim, join_dots(facts)));
  print_indented(text_of(memory, "content"));
}

void print_left_out(const Json& memories, std::string_view heading) {
  if (!memories.empty()) print(fmt("\n{}", heading));
  for (const Json& memory : memories) print_profile_note(memory, "");
}

void print_profile(const Json& profile) {
  const Json& entries = member(profile, "entries");
  const std::string scope = cell(profile, "scope");
  if (member(profile, "enabled") == false) {
    print("The profile is turned off for this client.");
  } else if (entries.empty()) {
    print("The profile is empty. `memoor profile add ID` puts a memory in it.");
  } else {
    print(fmt("Every chat{} starts with {} (about {} tokens):", scope.empty() ? "" : " in " + scope,
              counted(entries.size(), "note"), count_of(profile, "tokens")));
  }
  for (const Json& entry : entries) {
    std::string reason = cell(entry, "reason");
    std::ranges::replace(reason, '_', ' ');
    print_profile_note(member(entry, "memory"), reason);
  }
  print_left_out(member(profile, "omitted"), "No room for these. `memoor profile remove ID` makes some:");
  print_left_out(member(profile, "taken_out"), "Taken out. `memoor profile reset ID` leaves one to Memoor again:");
}

Result<> show_profile(const Context& context) {
  context.connection.work_in(".");
  return present(context, TRY(context.connection.get("/v1/profile", context.arguments.request())), print_profile);
}

template <InProfile kChoice>
Result<> set_in_profile(const Context& context) {
  const Json current = TRY(context.connection.get(TRY(memory_route(context))));
  Json request = context.arguments.request();
  request["in_profile"] = name_of(kChoice);
  const Json receipt = TRY(patch_memory(context, current, request));
  return present(context, receipt, [&](const Json&) {
    print_receipts(receipt, diffs_if_dry_run(context));
    if (kChoice == InProfile::automatic && member(current, "pinned") == true) {
      print("It is pinned, so it stays in the profile. `memoor profile remove` unpins it.");
    }
  });
}

}  // namespace

std::vector<Command> profile_commands() {
  return {
      {.name = "profile",
       .summary = "Show what every chat starts with, or take a memory in or out",
       .options = {{"--scope", "SCOPE", "Add this project's part; by default, that of this Git checkout", "scope"},
                   {"--user", "ID", "This user's profile", "user_id"},
                   {"--privacy", "LEVEL", "As a client with this ceiling gets it; internal by default", "privacy"}},
       .examples = "memoor profile\nmemoor profile --scope project:site",
       .run = show_profile},
      {.name = "profile add",
       .summary = "Keep a memory in the profile",
       .operands = {"ID"},
       .options = {kDryRunOption},
       .examples = "memoor profile add 7k2p9",
       .run = set_in_profile<InProfile::always>},
      {.name = "profile remove",
       .summary = "Keep a memory out of the profile, and unpin it; searches still find it",
       .operands = {"ID"},
       .options = {kDryRunOption},
       .examples = "memoor profile remove 7k2p9",
       .run = set_in_profile<InProfile::never>},
      {.name = "profile reset",
       .summary = "Let Memoor decide whether a memory is in the profile",
       .operands = {"ID"},
       .options = {kDryRunOption},
       .examples = "memoor profile reset 7k2p9",
       .run = set_in_profile<InProfile::automatic>},
  };
}

}  // namespace memoor::cli
