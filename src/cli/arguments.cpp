#include "cli/arguments.hpp"

#include <CLI/CLI.hpp>

#include <algorithm>

#include "support/names.hpp"
#include "support/text.hpp"
#include "support/version.hpp"

namespace memoor::cli {
namespace {

/// One level of the command tree: the program, a family of commands, or a command.
struct Level {
  const Command* command;
  CLI::App* parser;

  std::string title() const { return std::string(trim(fmt("memoor {}", command->name))); }
  std::string help_hint() const { return fmt("Run `{} --help` to see how it is used.", title()); }
};

void add_option(CLI::App& parser, const Option& option, const std::string& heading) {
  const std::string name(option.name);
  const std::string help(option.help);
  if (option.value.empty()) {
    parser.add_flag(name, help)->disable_flag_override()->group(heading);
    return;
  }
  CLI::Option* added = parser.add_option(name)->description(help)->group(heading);
  added->option_text(std::string(option.value));
  if (option.value.ends_with(",...")) added->take_all();
}

void describe(const Level& level) {
  const Command& command = *level.command;
  CLI::App& parser = *level.parser;
  // Operands are left over and read by `read_operands`: CLI11 would take `[a, b]` in someone's text for a list.
  parser.allow_extras()->require_subcommand(0, 1)->subcommand_fallthrough(false);
  parser.description(std::string(command.summary));
  parser.usage(fmt("Usage: {} [OPTIONS] {}", level.title(), command.run ? join(command.operands, " ") : "COMMAND"));
  const std::string examples = command.examples.empty() && command.run && !command.is_hidden
                                   ? level.title()
                                   : join(split(command.examples, '\n'), "\n  ");
  if (!examples.empty()) parser.footer("Examples:\n  " + examples);
  for (const Option& option : command.options) add_option(parser, option, "Options");
  for (const Option& option : kGlobalOptions) add_option(parser, option, "Global options");
  parser.set_help_flag("--help", "Show this help")->group("Global options");
}

std::vector<Level> build_levels(CLI::App& root, const Command& program, std::span<const Command> commands) {
  root.get_formatter()->column_width(28);
  root.get_formatter()->right_column_width(72);
  root.get_formatter()->long_option_alignment_ratio(0.08F);  // Two columns, as for commands.
  root.get_formatter()->enable_footer_formatting(false);
  std::vector<Level> levels = {{&program, &root}};
  for (const Command& command : commands) {
    const auto words = split(command.name, ' ');
    CLI::App* parent = words.size() == 1 ? &root : root.get_subcommand(std::string(words.front()));
    levels.push_back(
        {&command, parent->add_subcommand(std::string(words.back()))->group(std::string(command.heading))});
  }
  std::ranges::for_each(levels, describe);
  root.set_version_flag("--version", fmt("memoor {}", version()), "Show the version")->group("Global options");
  return levels;
}

std::unexpected<Error> unknown(const Level& level, std::string_view kind, std::string_view word,
                               std::span<const std::string_view> known) {
  const auto close = closest_name(known, word);
  return fail(Code::invalid_request, fmt("`{}` has no {} {}.", level.title(), kind, quote(word)),
              close ? fmt("Did you mean `{}`?", *close) : level.help_hint());
}

bool looks_like_option(std::string_view word) {
  const auto name = word.substr(0, word.find('='));
  const size_t start = name.find_first_not_of('-');
  return (start == 1 || start == 2) && std::isalpha(static_cast<unsigned char>(name[start])) != 0 &&
         !name.contains(' ');
}

/// The words at this level that no option took.
Result<std::vector<std::string>> remaining_words(const Level& level) {
  std::vector<std::string> words = level.parser->remaining();
  if (const auto unknown_option = std::ranges::find_if(words, looks_like_option); unknown_option != words.end()) {
    std::vector<std::string_view> known;
    std::ranges::transform(level.command->options, std::back_inserter(known), &Option::name);
    std::ranges::transform(kGlobalOptions, std::back_inserter(known), &Option::name);
    return unknown(level, "option", unknown_option->substr(0, unknown_option->find('=')), known);
  }
  if (level.command->run == nullptr && !words.empty()) {
    std::vector<std::string_view> known;
    for (const CLI::App* child : level.parser->get_subcommands(nullptr)) known.emplace_back(child->get_name());
    return unknown(level, "command", words.front(), known);
  }
  return words;
}

Result<> read_options(const Level& level, std::span<const Option> options, Arguments::Values& values) {
  for (const Option& option : options) {
    const auto& given = level.parser->get_option(std::string(option.name))->results();
    // Otherwise `--reason --dry-run` would make a real change.
    if (std::ranges::any_of(given, [](auto& word) { return word.starts_with("--") && looks_like_option(word); })) {
      return fail(Code::invalid_request, fmt("{} needs a value.", option.name), level.help_hint());
    }
    if (!given.empty()) values[std::string(option.name)] = join(given, ",");
  }
  return {};
}

Result<> read_operands(const Level& level, std::span<const std::string> words, Arguments::Values& values) {
  for (const std::string_view operand : level.command->operands) {
    const bool optional = operand.starts_with('[');
    const std::string name(operand.begin() + (optional ? 1 : 0),
                           operand.begin() + std::min(operand.find_first_of(".]"), operand.size()));
    if (words.empty() && optional) break;
    if (words.empty()) {
      return fail(Code::invalid_request, fmt("`{}` needs {}.", level.title(), name), level.help_hint());
    }
    const size_t count = operand.contains("...") ? words.size() : 1;
    values[name] = join(words.first(count), " ");
    words = words.subspan(count);
  }
  if (words.empty()) return {};
  return fail(Code::invalid_request, fmt("`{}` did not expect {}.", level.title(), quote(words.front())),
              level.help_hint());
}

}  // namespace

std::optional<std::string> Arguments::find(std::string_view name) const {
  const auto found = values_.find(name);
  return found == values_.end() ? std::nullopt : std::optional(found->second);
}

Json Arguments::request() const {
  Json request = Json::object();
  for (const Option& option : command_->options) {
    if (option.field.empty() || !has(option.name)) continue;
    request[option.field] = option.value.empty() ? Json(true) : Json(text(option.name));
  }
  return request;
}

Result<std::variant<Arguments, std::string>> parse_arguments(std::span<const Command> commands,
                                                             std::span<const std::string> words) {
  if (!std::ranges::all_of(words, is_utf8)) {
    return fail(Code::invalid_request, "An argument is not valid UTF-8.", "Set the terminal's encoding to UTF-8.");
  }
  const Command program{.summary = "One memory for every AI client you use, kept as Markdown in Git.",
                        .examples =
                            "memoor add \"The Alpha deadline is 2026-10-15\"\n"
                            "memoor search \"when is Alpha due?\"\n"
                            "memoor serve\n"
                            "memoor add --help"};
  CLI::App root("", "memoor");
  auto levels = build_levels(root, program, commands);
  const auto separator = std::ranges::find(words, "--");
  std::vector<std::string> reversed(std::make_reverse_iterator(separator), words.rend() - 1);
  // Declared as a short option, `-h` would also match any text that starts with it.
  std::ranges::replace(reversed, "-h", "--help");
  std::optional<std::string> parse_error;
  try {
    root.parse(reversed);
  } catch (const CLI::CallForVersion& answer) {
    return answer.what();
  } catch (const CLI::CallForHelp&) {
    return root.help();
  } catch (const CLI::ParseError& error) {
    parse_error = error.what();
  }
  std::erase_if(levels, [&](const Level& level) { return level.parser != &root && !level.parser->parsed(); });
  const Level& chosen = levels.back();
  if (parse_error) return fail(Code::invalid_request, *parse_error + ".", chosen.help_hint());

  Arguments::Values values;
  std::vector<std::string> operands;
  for (const Level& level : levels) {
    operands = TRY(remaining_words(level));
    TRY(read_options(level, kGlobalOptions, values));
  }
  if (chosen.command->run == nullptr) return root.help();
  if (separator != words.end()) operands.insert(operands.end(), separator + 1, words.end());
  TRY(read_options(chosen, chosen.command->options, values));
  TRY(read_operands(chosen, operands, values));
  return Arguments(words.front(), *chosen.command, std::move(values));
}

}  // namespace memoor::cli
