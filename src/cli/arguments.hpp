#pragma once

// The description of a command, and the parsed command line.

#include <array>
#include <map>
#include <optional>
#include <span>
#include <variant>
#include <vector>

#include "support/json.hpp"

namespace memoor::cli {

struct Context;

struct Option {
  /// Such as `--scope`.
  std::string_view name;
  /// What `--help` calls its value. Empty for a flag. One that ends in `,...` is a list and may be repeated.
  std::string_view value;
  std::string_view help;
  /// The member of the request that it fills, if any.
  std::string_view field;
};

/// Every command takes these, before or after its name.
inline constexpr std::array kGlobalOptions = {
    Option{"--home", "FOLDER", "Memoor's own folder (MEMOOR_HOME)"},
    Option{"--vault", "FOLDER", "The vault, if not inside that (MEMOOR_VAULT)"},
    Option{"--url", "URL", "Use this server, with MEMOOR_TOKEN (MEMOOR_URL)"},
};

struct Command {
  /// One word, or two for a command in a family, such as `client add`. A family has an entry too, with no `run`.
  std::string_view name;
  /// Left out of `--help` and of completion.
  bool is_hidden = false;
  /// Whether `--json` follows its own options.
  bool takes_json = true;
  std::string_view summary;
  /// In order: `ID` is required, `[ID]` is optional, and `TEXT...` takes the remaining words as one text.
  std::vector<std::string_view> operands;
  std::vector<Option> options;
  /// Command lines, one to a line. By default, the command's name alone.
  std::string_view examples;
  Result<> (*run)(const Context&) = nullptr;
  /// What `--help` lists it under. program.cpp sets this.
  std::string_view heading;
};

class Arguments {
 public:
  using Values = std::map<std::string, std::string, std::less<>>;

  Arguments(std::string program, const Command& command, Values values)
      : program_(std::move(program)), command_(&command), values_(std::move(values)) {}

  /// The name that the program was run by.
  const std::string& program() const { return program_; }
  const Command& command() const { return *command_; }

  /// Names are those of options, or of operands without their brackets and dots. A list comes with commas.
  std::optional<std::string> find(std::string_view name) const;
  bool has(std::string_view name) const { return values_.contains(name); }
  std::string text(std::string_view name) const { return find(name).value_or(""); }

  /// The given options that have a `field`, as a JSON object. Values stay strings, which the server parses and checks.
  Json request() const;

 private:
  std::string program_;
  const Command* command_;
  Values values_;
};

/// Gives the parsed arguments, or the text for `--help` or `--version`. `commands` must outlive the result.
Result<std::variant<Arguments, std::string>> parse_arguments(std::span<const Command> commands,
                                                             std::span<const std::string> words);

}  // namespace memoor::cli
