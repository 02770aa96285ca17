// The command that reads a vault's files by itself.

#include "cli/commands.hpp"
#include "doctor/vault_check.hpp"
#include "support/text.hpp"

namespace memoor::cli {
namespace {

Result<> check(const Context& context) {
  TRY(require_local(context));
  const Path top = context.arguments.find("FOLDER").value_or(context.settings.service.vault);
  const CheckReport found = TRY(check_vault(top));
  Json reply{
      {"pages", found.pages}, {"records", found.records}, {"inbox", found.requests}, {"problems", Json::array()}};
  for (const Problem& problem : found.problems) {
    reply["problems"].push_back({{"path", problem.path}, {"line", problem.line}, {"message", problem.message}});
  }
  const std::string checked = fmt("{} with {}, and {} in the inbox", counted(found.pages, "page"),
                                  counted(found.records, "record"), counted(found.requests, "file"));
  TRY(present(context, reply, [&](const Json&) {
    for (const Problem& one : found.problems) print(sanitize_line(fmt("{}:{}: {}", one.path, one.line, one.message)));
    if (found.problems.empty()) print(fmt("No problems in {}.", checked));
  }));
  if (found.problems.empty()) return {};
  TRY(flush_output());
  return fail(Code::unreadable_file, fmt("Found {} in {}.", counted(found.problems.size(), "problem"), checked));
}

}  // namespace

std::vector<Command> file_commands() {
  return {{.name = "check",
           .summary = "Check a vault's files and inbox without a server, for a Git hook or CI",
           .operands = {"[FOLDER]"},
           .examples = "memoor check\nmemoor check . --json",
           .run = check}};
}

}  // namespace memoor::cli
