#include "cli/commands.hpp"
#include "cli/model.hpp"
#include "doctor/diagnostics.hpp"
#include "git/signing.hpp"
#include "home/home_checks.hpp"
#include "http/server.hpp"
#include "server/trial.hpp"
#include "support/crypto.hpp"
#include "support/text.hpp"
#include "support/version.hpp"

namespace memoor::cli {
namespace {

using Verdict = Result<std::string>;

/// Whether Memoor can do its main work despite a fault.
enum class Fault { warning, failure };

class Report {
 public:
  explicit Report(const Context& context) : prints_(!context.arguments.has("--json")) {}

  bool add(std::string_view name, Fault fault, const Verdict& verdict) {
    const bool fails = !verdict && fault == Fault::failure;
    const std::string_view result = verdict ? "ok" : fails ? "failed" : "warning";
    const std::string message = verdict ? *verdict : verdict.error().message;
    const std::string fix = verdict ? "" : verdict.error().hint;
    failures_ += fails ? 1 : 0;
    checks_.push_back({{"name", name}, {"result", result}, {"message", message}, {"fix", fix}});
    if (prints_) {
      const Style style = verdict ? Style::green : fails ? Style::red : Style::yellow;
      print(fmt("{} {:10} {}", styled(style, fmt("{:7}", result)), name, sanitize_line(message)));
      if (!fix.empty()) print(fmt("{:18} Fix: {}", "", sanitize_line(fix)));
      std::ignore = flush_output();
    }
    return verdict.has_value();
  }

  const Json& checks() const { return checks_; }
  size_t failures() const { return failures_; }

 private:
  bool prints_;
  Json checks_ = Json::array();
  size_t failures_ = 0;
};

Verdict check_model(const embedding::Options& options) {
  if (options.model == "none") return "It is turned off, so only keywords match.";
  if (!options.url.empty()) return "A service does the embedding.";
  if (model_is_missing(options)) {
    return fail(Code::not_found, "It is not downloaded yet, so only keywords match.", "Run `memoor model fetch`.");
  }
  return fmt("It loads from {}.", TRY(download_model(options)));
}

/// In the home if there is one, since its file system is the one that matters.
Verdict try_scratch_vault(const Path& home, const embedding::Options& options) {
  std::error_code ignored;
  const Path parent = is_directory(home, ignored) ? home : std::filesystem::temp_directory_path(ignored);
  const Path folder = parent / ("memoor-trial-" + random_name(8));
  const auto tried = run_trial(folder, options);
  remove_all(folder, ignored);
  TRY(tried);
  return fmt("A memory was saved in a scratch vault, read back from its file and from Git, and recalled by {}.",
             options.model == "none" ? "keyword" : "keyword and meaning");
}

Verdict check_server(const Context& context) {
  const api::ListenOptions& options = context.settings.server;
  std::error_code ignored;
  if (!exists(context.settings.service.home.run_folder(), ignored) || !context.connection.is_served()) {
    TRY(api::check_options(options));
    TRY(http::check_can_listen(options.host, options.port.value_or(0)));
    return "None is running. `memoor serve` or `memoor service install` starts one.";
  }
  const Json status = TRY(context.connection.get("/v1/status"));
  if (member(status, "writes_paused") == true) {
    return fail(Code::writes_paused, "It is running, with writes paused.", "Run `memoor resume`.");
  }
  const Json& index = member(status, "index");
  if (member(index, "state") == "degraded" && context.settings.service.embedding.model != "none") {
    return fail(Code::unavailable, fmt("Its index is degraded. {}", text_of(index, "detail")),
                "Mend the cause, and restart the server if it does not recover by itself.");
  }
  return fmt("It is running, with {}.", counted(count_of(status, "records"), "record"));
}

Result<> doctor(const Context& context) {
  TRY(require_local(context));
  const ServiceOptions& options = context.settings.service;
  Report report(context);
  report.add("home", Fault::failure, check_room(options.home.top()));
  report.add("privacy", Fault::warning, check_privacy(options.home));
  const auto is_there = check_vault_is_there(options.vault, options.home);
  report.add("vault", Fault::failure, is_there.and_then([&] { return check_room(options.vault); }));
  const Verdict git = check_git_program();
  const auto readable = [] { return fmt("Memoor {} reads this vault and this home.", version()); };
  if (report.add("formats", Fault::failure, check_formats(options.vault, options.home).transform(readable))) {
    report.add("state", Fault::failure, check_state(options.home));
    if (is_there) {
      report.add("repository", Fault::failure, check_repository(options.vault));
      if (git::asks_for_signatures(options.vault)) {
        report.add("signing", Fault::warning,
                   fail(Code::unavailable, git::kUnsignedNotice,
                        "If the remote requires signatures, exempt this repository from that rule. `git config "
                        "commit.gpgsign false` in the vault ends this warning."));
      }
      if (git) report.add("history", Fault::failure, check_history(options.vault, options.home));
      report.add("files", Fault::warning, check_files(options.vault));
    }
  }
  report.add("git", Fault::warning, git);
  const Fault without_model = model_is_missing(options.embedding) ? Fault::warning : Fault::failure;
  const bool has_model = report.add("model", without_model, check_model(options.embedding));
  report.add(
      "trial", Fault::failure,
      try_scratch_vault(options.home.top(), has_model ? options.embedding : embedding::Options{.model = "none"}));
  report.add("server", Fault::warning, check_server(context));

  TRY(present(context, {{"checks", report.checks()}}, [](const Json&) {}));
  if (report.failures() == 0) return {};
  TRY(flush_output());
  return fail(Code::unavailable, fmt("{} failed.", counted(report.failures(), "check")));
}

}  // namespace

Command doctor_command() {
  return {.name = "doctor",
          .summary = "Prove that saving and recall work here, and name the fix for any fault",
          .examples = "memoor doctor",
          .run = doctor};
}

}  // namespace memoor::cli
