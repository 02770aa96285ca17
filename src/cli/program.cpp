// Runs a command line, and completes one for a shell.

#include "cli/program.hpp"

#include <algorithm>
#include <ranges>

#include "cli/commands.hpp"
#include "cli/ownership.hpp"
#include "platform/hook/launcher.hpp"
#include "platform/this_process.hpp"
#include "support/log.hpp"

namespace memoor::cli {
namespace {

constexpr Option kJsonOption{"--json", "", "Print the reply as JSON"};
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
  // This comes first, since a restore may replace the settings.
  TRY(Ownership::finish_restore(TRY(find_home(arguments))));
  const Settings settings = TRY(load_settings(arguments));
  set_log_level(settings.log_level);
  set_local_zone(settings.zone);
  Connection connection(arguments, settings);
  TRY(arguments.command().run({arguments, settings, connection}));
  return flush_output();
}

/// If the command is `hook`, and is not asked for its help, its other words.
std::optional<std::vector<std::string>> words_of_hook(std::span<const std::string> words) {
  size_t at = 1;
  while (at < words.size() && words[at].starts_with("--")) at += words[at].contains('=') ? 1 : 2;
  if (at >= words.size() || words[at] != "hook" || std::ranges::contains(words, "--help") ||
      std::ranges::contains(words, "-h"))
    return std::nullopt;
  std::vector<std::string> others(words.begin() + static_cast<ptrdiff_t>(at) + 1, words.end());
  others.append_range(words.subspan(1, at - 1));
  return others;
}

std::vector<Command> all_commands();

// Each shell's completion script only asks the program, so it never falls behind the commands.
constexpr std::string_view kBash = R"sh(_memoor() {
  mapfile -t COMPREPLY < <(memoor complete -- "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null | cut -f 1)
}
complete -o default -F _memoor memoor)sh";

constexpr std::string_view kZsh = R"sh(#compdef memoor
_memoor() {
  local -a found=(${(f)"$(memoor complete -- "${(@)words[2,CURRENT]}" 2>/dev/null)"})
  found=(${found/$'\t'/:})
  if (( $#found )); then _describe memoor found; else _files; fi
}
if [[ $funcstack[1] == _memoor ]]; then _memoor "$@"; else compdef _memoor memoor; fi)sh";

constexpr std::string_view kFish = R"sh(function __memoor_complete
    set -l typed (commandline -ct)
    memoor complete -- (commandline -opc)[2..] "$typed" 2>/dev/null
end
complete -c memoor -f -a '(__memoor_complete | string match -r ".+"; or __fish_complete_path (commandline -ct))')sh";

Result<> print_script(const Context& context) {
  const std::string shell = context.arguments.text("SHELL");
  for (const auto& [name, script] : {std::pair{"bash", kBash}, {"zsh", kZsh}, {"fish", kFish}}) {
    if (shell != name) continue;
    print(script);
    return {};
  }
  return fail(Code::invalid_request, fmt("There is no completion for {}.", quote(shell)), "Name bash, zsh or fish.");
}

/// Prints what the last word could become, each with a tab and its meaning. No output means a file or free text.
Result<> complete(const Context& context) {
  const std::string line = "memoor " + context.arguments.text("WORDS");
  const auto words = split(line, ' ');
  const std::string_view typed = words.back();
  const auto commands = all_commands();

  std::string family;
  std::vector<Option> options(kGlobalOptions.begin(), kGlobalOptions.end());
  bool wants_value = false;
  for (const std::string_view word : std::span(words).first(words.size() - 1)) {
    if (std::exchange(wants_value, false)) continue;
    if (const auto option = std::ranges::find(options, word, &Option::name); option != options.end()) {
      wants_value = !option->value.empty();
    } else if (const auto command = std::ranges::find(commands, family + std::string(word), &Command::name);
               command != commands.end()) {
      family = fmt("{} ", command->name);
      options.insert(options.begin(), command->options.begin(), command->options.end());
    }
  }
  if (wants_value) return {};

  const auto offer = [&](std::string_view word, std::string_view meaning) {
    if (word.starts_with(typed)) print(fmt("{}\t{}", word, meaning));
  };
  if (typed.starts_with('-')) {
    for (const Option& option : options) offer(option.name, option.help);
    offer("--help", "Show the help");
  }
  for (const Command& command : commands) {
    if (command.is_hidden || !command.name.starts_with(family)) continue;
    if (const auto rest = command.name.substr(family.size()); !rest.contains(' ')) offer(rest, command.summary);
  }
  return {};
}

std::vector<Command> completion_commands() {
  return {{.name = "completion",
           .takes_json = false,
           .summary = "Print the script that completes commands in bash, zsh or fish",
           .operands = {"SHELL"},
           .examples = "source <(memoor completion bash)\nmemoor completion fish | source",
           .run = print_script},
          {.name = "complete",
           .is_hidden = true,
           .takes_json = false,
           .summary = "List what a word could become",
           .operands = {"[WORDS...]"},
           .run = complete}};
}

/// In the order that `--help` shows them.
std::vector<Command> all_commands() {
  std::vector<Command> all;
  const auto add = [&](std::string_view heading, std::initializer_list<std::vector<Command>> lists) {
    for (Command command : std::views::join(lists)) {
      if (!command.is_hidden) command.heading = command.name.contains(' ') ? "Commands" : heading;
      if (command.run != nullptr && command.takes_json) command.options.push_back(kJsonOption);
      all.push_back(std::move(command));
    }
  };
  add("Start",
      {{setup_command(), init_command()}, serve_commands(), service_commands(), mcp_commands(), hook_commands()});
  add("Read", {read_commands(), profile_commands(), session_commands()});
  add("Write", {write_commands(), edit_commands(), privacy_commands()});
  add("Review", {review_commands()});
  add("Import and export", {transfer_commands()});
  add("Access", {access_commands(), readership_commands()});
  add("Upkeep", {upkeep_commands(),
                 backup_commands(),
                 {doctor_command(), repair_command()},
                 completion_commands(),
                 file_commands(),
                 {tidy_command()}});
  return all;
}

}  // namespace

int run(std::vector<std::string> words) {
  make_new_files_private();
  report_uncaught_exceptions();
  if (words.size() > 1 && words[1] == "help") {
    words.erase(words.begin() + 1);
    words.emplace_back("--help");
  }
  // A hook's words are not parsed here, since it must end with status 0 whatever they are.
  if (const auto hook_words = words_of_hook(words)) {
    run_hook(executable_path().value_or(words.front()), *hook_words);
    return 0;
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
