#include "cli/program.hpp"

#include "cli/setup/commands.hpp"
#include "cli/views.hpp"
#include "platform/this_process.hpp"
#include "support/exceptions.hpp"
#include "support/format.hpp"
#include "support/json.hpp"
#include "support/log.hpp"

namespace memoor::cli {
namespace {

constexpr int kFailed = 1;
constexpr int kWrongUsage = 2;
constexpr size_t kCurrentColumns = 400;

/// A revision conflict comes with the record as it is now, which its hint calls `current`.
void print_current_record(const Error& error) {
  if (!error.details || !error.details->contains("current")) return;
  const Json& current = member(*error.details, "current");
  eprint(fmt("current: revision {}: {}", revision_of(current), shorten(cell(current, "content"), kCurrentColumns)));
}

Result<> execute(const Arguments& arguments) {
  const Settings settings = TRY(load_settings(arguments));
  set_log_level(settings.log_level);
  Connection connection(arguments, settings);
  TRY(arguments.command().run({arguments, settings, connection}));
  return flush_output();
}

}  // namespace

std::vector<Command> all_commands() {
  std::vector<Command> commands;
  for (const auto& group : {
           std::vector{init_command()},
           serve_commands(),
           service_commands(),
           mcp_commands(),
           read_commands(),
           write_commands(),
           privacy_commands(),
           std::vector{purge_command()},
           review_commands(),
           transfer_commands(),
           access_commands(),
           upkeep_commands(),
           std::vector{doctor_command(), repair_command()},
           completion_commands(),
           file_commands(),
           std::vector{tidy_command()},
       }) {
    commands.insert(commands.end(), group.begin(), group.end());
  }
  return commands;
}

int run(std::vector<std::string> words) {
  make_new_files_private();
  report_uncaught_exceptions();
  if (words.size() > 1 && words[1] == "help") {
    words.erase(words.begin() + 1);
    words.emplace_back("--help");
  }
  const auto commands = all_commands();
  const auto parsed = parse_arguments(commands, words);
  if (!parsed) {
    report(parsed.error());
    return kWrongUsage;
  }
  if (const auto* answer = std::get_if<std::string>(&*parsed)) {
    print(trim(*answer));
    return 0;
  }
  const auto& arguments = std::get<Arguments>(*parsed);
  const auto done = execute(arguments);
  if (done) return 0;
  if (arguments.has("--json")) {
    eprint(sanitize_json(dump(to_json(done.error()))));
  } else {
    report(done.error());
    print_current_record(done.error());
  }
  return kFailed;
}

}  // namespace memoor::cli
