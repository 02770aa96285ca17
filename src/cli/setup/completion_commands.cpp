// Shell completion. Each shell's script only asks the program, so it never falls behind the commands.

#include <algorithm>

#include "cli/program.hpp"
#include "cli/setup/commands.hpp"
#include "cli/terminal.hpp"
#include "support/format.hpp"
#include "support/text.hpp"

namespace memoor::cli {
namespace {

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
    if (command.group.empty() || !command.name.starts_with(family)) continue;
    if (const auto rest = command.name.substr(family.size()); !rest.contains(' ')) offer(rest, command.summary);
  }
  return {};
}

}  // namespace

std::vector<Command> completion_commands() {
  return {
      {.name = "completion",
       .group = "Upkeep",
       .summary = "Print the script that completes commands in bash, zsh or fish",
       .operands = {"SHELL"},
       .examples = "source <(memoor completion bash)\nmemoor completion fish | source",
       .run = print_script},
      {.name = "complete", .summary = "List what a word could become", .operands = {"[WORDS...]"}, .run = complete}};
}

}  // namespace memoor::cli
