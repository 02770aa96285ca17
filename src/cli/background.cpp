#include "cli/background.hpp"

#include <cstdio>

#include "cli/reply.hpp"
#include "cli/terminal.hpp"
#include "platform/child_process.hpp"
#include "platform/this_process.hpp"
#include "support/format.hpp"

namespace memoor::cli {

Result<> start_in_background(const std::string& program, const Path& home, const OwnerInfo& wanted, const Path& log) {
  std::vector<std::string> command = {
      executable_path().value_or(program), std::string(kOwnCommand), "--home", home, "--vault", wanted.vault};
  if (wanted.skips_model) command.emplace_back(kSkipModelFlag);
  const Descriptor log_file = TRY(create_log_file(log));
  Pipe answer = TRY(open_pipe());
  // The child calls `daemonize`, so this returns at once and leaves no zombie. The daemon then answers on the pipe.
  const auto child = TRY(run_process({.command = command, .output = answer.write_end.get(), .errors = log_file.get()}));
  if (child.start_error) return file_error("run", command.front(), child.start_error);
  answer.write_end = Descriptor();
  const auto outcome = parse_json(TRY(read_all(answer.read_end.get(), "the new process's answer")));
  if (!outcome) {
    return fail(Code::internal, "The process that was to open the vault ended without a word.",
                fmt("See {}, or run `memoor serve` to watch it start.", log.string()));
  }
  if (outcome->contains("error")) return std::unexpected(error_in(*outcome));
  return {};
}

void report_startup(const Result<>& outcome) {
  print(dump(outcome ? Json::object() : to_json(outcome.error())));
  std::fflush(stdout);
  discard_standard_output();
  // The command that started this process may have ended, which is not an error here.
  std::clearerr(stdout);
}

}  // namespace memoor::cli
