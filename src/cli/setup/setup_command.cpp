// `memoor setup`: connects the AI clients on this machine, and brings in what they already know.

#include <iostream>
#include <ranges>

#include "cli/connect/app_setup.hpp"
#include "cli/model.hpp"
#include "cli/setup/agent_files.hpp"
#include "importers/import.hpp"

namespace memoor::cli {
namespace {

using namespace std::chrono_literals;

constexpr size_t kNoteColumns = 90;

/// With `~` for the home folder.
std::string short_path(const Path& path) {
  const std::string home = get_env("HOME").value_or("") + "/", whole = path;
  return sanitize_line(home.size() > 1 && whole.starts_with(home) ? "~/" + whole.substr(home.size()) : whole);
}

void heading(std::string_view text) { print("\n" + styled(Style::bold, text)); }

class Wizard {
 public:
  explicit Wizard(const Context& context) : context_(context) {}

  Result<> run() {
    const Arguments& arguments = context_.arguments;
    // The model comes first, so that the process which the preview starts has it.
    const embedding::Options& model = context_.settings.service.embedding;
    if (!arguments.has("--dry-run") && !context_.connection.is_served() && model_is_missing(model)) {
      if (const auto fetched = download_model(model); !fetched) warn(message_with_hint(fetched.error()));
    }
    TRY(preview_apps());
    const bool has_knowledge = !arguments.has("--no-import") && preview_knowledge();
    if (arguments.has("--dry-run")) {
      eprint("\nNothing was connected or imported. Run it without --dry-run to go ahead.");
      return {};
    }
    const bool connects = !apps_.empty() && TRY(agrees("Connect these clients?"));
    const bool imports = has_knowledge ? TRY(agrees("Import what they know?")) : !arguments.has("--no-import");
    print();
    if (connects) std::ranges::for_each(apps_, [this](const App* app) { connect(*app); });
    if (imports) import_all();
    if (connects || (imports && has_knowledge)) TRY(prove_recall());
    print_next_steps();
    return failures_ == 0 ? Result<>()
                          : fail(Code::invalid_request, fmt("{} failed, as said above.", counted(failures_, "step")),
                                 "Mend that, and run `memoor setup` again.");
  }

 private:
  struct Connected {
    const App* app;
    std::string token;
  };

  Result<bool> agrees(std::string_view question) const {
    if (context_.arguments.has("--yes")) return true;
    const std::string answer = ascii_lower(TRY(ask_to_confirm(fmt("\n{} [Y/n]", question), "Nothing was changed")));
    // An empty answer at the end of the input is no consent.
    return (answer.empty() && std::cin.good()) || answer.starts_with('y');
  }

  void note_failure(std::string_view what, const Error& error) {
    ++failures_;
    warn(fmt("{}: {}", what, sanitize_line(message_with_hint(error))));
  }

  Result<> preview_apps() {
    const Json keeping = TRY(context_.connection.get("/v1/sessions/keeping"));
    if (apps_.empty()) {
      print("No AI client was found on this machine. `memoor connect --help` shows those that can be set up.");
      return {};
    }
    heading("Clients to connect");
    bool has_hooks = false;
    for (const App* app : apps_) {
      const Launch launch = TRY(Launch::plan(context_, *app));
      has_hooks |= launch.takes_hooks();
      print(fmt("  {:16}{}", app->title,
                launch.takes_hooks() ? "recall on each prompt, handoff, memory tools" : "memory tools"));
    }
    if (has_hooks) print(fmt("{} `memoor sessions off` stops that in a project.", describe_keeping(keeping)));
    return {};
  }

  /// Gives the report. What is skipped is printed, unless this is a dry run.
  Result<Json> import(const Path& path, const Json& options) const {
    const bool is_quiet = member(options, "dry_run") == true;
    Progress progress;
    const auto on_event = [&](const Json& event) -> Result<> {
      const std::string kind = text_of(event, "event");
      if (kind == "progress") progress.show(short_path(path), count_of(event, "done"), count_of(event, "total"));
      if (kind == "progress" || is_quiet) return {};
      progress.clear();
      eprint(fmt("  {}: {}", short_path(path / text_of(event, "where")), cell(event, "cause")));
      return {};
    };
    const auto source = TRY(importers::Source::open(path, path.filename(), true));
    Json report = TRY(importers::run_import(source, options, import_callbacks(context_.connection, on_event)));
    if (report.contains("error")) return std::unexpected(error_in(report));
    return report;
  }

  size_t count_new_notes(const Path& file) const {
    return count_of(import(file, {{"format", "instructions"}, {"dry_run", true}}).value_or(Json()), "added");
  }

  /// Gives whether there is any.
  bool preview_knowledge() const {
    if (files_.instructions.empty() && files_.memory_notes.empty() && files_.transcripts.empty()) return false;
    heading("What they already know");
    const auto row = [](const std::string& what, const std::string& where) { print(fmt("  {:16}{}", what, where)); };
    size_t known = 0;
    for (const Path& file : files_.instructions) {
      const size_t count = count_new_notes(file);
      known += count == 0 ? 1 : 0;
      if (count > 0) row(counted(count, "new note"), short_path(file));
    }
    if (known > 0) row("nothing new", counted(known, "file") + " of instructions");
    std::map<Path, size_t> by_folder;
    for (const Path& file : files_.memory_notes) by_folder[file.parent_path()] += count_new_notes(file);
    for (const auto& [folder, count] : by_folder)
      row(counted(count, "new note"), short_path(folder) + ", followed from now on");
    for (const auto& [app, folder] : files_.transcripts) row("past work", short_path(folder));
    return true;
  }

  void connect(const App& app) {
    const auto token = Launch::plan(context_, app).and_then([&](const Launch& launch) {
      AppSetup setup(context_, app, launch, {.writes = true, .hooks = launch.takes_hooks()});
      return setup.connect().transform([&](const Json&) { return setup.known_token(); });
    });
    if (!token)
      return note_failure(fmt("{} was not connected (see `memoor connect {} --help`)", app.title, app.name),
                          token.error());
    connected_.push_back({&app, *token});
    print(fmt("{} {}.", styled(Style::green, "Connected"), app.title));
  }

  void import_all() {
    size_t notes = 0, archived = 0, turns = 0, proposals = 0;
    const auto read_notes = [&](const Path& path, const Json& request) {
      const auto read = context_.connection.post("/local/follow", request);
      if (!read) return note_failure(short_path(path), read.error());
      notes += count_of(*read, "added");
      archived += count_of(*read, "archived");
      for (const Json& problem : member(*read, "problems")) eprint("  " + short_path(problem.get<std::string>()));
    };
    for (const Path& file : files_.instructions) read_notes(file, {{"file", file.string()}});
    for (const auto& [app, folder] : files_.memories) {
      if (std::ranges::contains(connected_, app, &Connected::app)) {
        read_notes(folder, {{"client", app->name}, {"folder", folder.string()}});
        continue;
      }
      for (const Path& file : files_.memory_notes) {
        if (file.string().starts_with(folder.string())) read_notes(file, {{"file", file.string()}});
      }
    }
    for (const auto& [app, folder] : files_.transcripts) {
      const auto report = import(folder, {{"format", app->name}});
      if (!report) note_failure(short_path(folder), report.error());
      const Json kept = member(report.value_or(Json()), "turns");
      turns += count_of(kept, "added");
      proposals += count_of(kept, "proposals");
    }
    if (notes > 0) print(fmt("{} {}.", styled(Style::green, "Imported"), counted(notes, "note")));
    if (archived > 0) print(fmt("Archived {} that the files no longer have.", counted(archived, "note")));
    if (turns > 0) print(fmt("{} {} of past work.", styled(Style::green, "Imported"), counted(turns, "turn")));
    if (proposals > 0)
      print(fmt("Corrections in it gave {}, which `memoor review` shows.", counted(proposals, "proposal")));
  }

  /// A short open memory. An empty vault gets one about this set-up.
  Result<Json> sample_memory() const {
    const auto newest = [&] {
      return context_.connection.get("/v1/memory", {{"privacy", "internal"}, {"user_id", kDefaultUser}, {"limit", 50}});
    };
    if (member(TRY(newest()), "memories").empty()) {
      TRY(context_.connection.write("POST", "/v1/memory",
                                    {{"content", fmt("Memoor was set up on {}.", format_date(now()))},
                                     {"source", "memoor setup"},
                                     {"in_profile", "never"}}));
    }
    const Json memories = member(TRY(newest()), "memories");
    const auto fitness = [](const Json& memory) {
      const std::string text = text_of(memory, "content");
      return std::pair(text_of(memory, "domain") != kSessionsDomain && !text.contains('\n'),
                       std::min(display_width(text), kNoteColumns / 2));
    };
    return memories.empty() ? Json() : *std::ranges::max_element(memories, {}, fitness);
  }

  /// Asks with a client's own token, so that this shows what that client gets.
  Result<> prove_recall() {
    const Json memory = TRY(sample_memory());
    TRY(wait_for_index(context_.connection, 20s));
    Connection asking(context_.arguments, context_.settings);
    if (!connected_.empty()) asking.act_as(connected_.front().token);
    const std::string text = text_of(memory, "content");
    std::string question(truncate_tokens(text, std::max<size_t>(6, estimate_tokens(text) / 2)));
    if (question.size() < text.size() && question.contains(' ')) question.resize(question.rfind(' '));
    const Json recall =
        TRY(asking.post("/v1/remember", {{"query", question}, {"scope", member(memory, "scope")}, {"limit", 1}}));
    if (member(recall, "memories").empty()) {
      note_failure("The test recall",
                   {Code::not_found, "It found nothing.", "`memoor doctor` and `memoor client list` may say why."});
      return {};
    }
    heading(fmt("A search{} for {} recalls", connected_.empty() ? "" : fmt(" by {}", connected_.front().app->title),
                sanitize_line(quote(question))));
    print("  " + shorten(cell(member(recall, "memories").front(), "content"), kNoteColumns));
    return {};
  }

  void print_next_steps() const {
    if (connected_.empty()) return;
    heading("Next");
    for (const Connected& one : connected_) print(fmt("  {}", one.app->last_step));
    print("  Then tell one \"Remember that ...\", and ask another. `memoor disconnect CLIENT` undoes a set-up.");
  }

  const Context& context_;
  const std::vector<const App*> apps_ = installed_apps(context_);
  const AgentFiles files_ = find_agent_files();
  std::vector<Connected> connected_;
  size_t failures_ = 0;
};

Result<> setup(const Context& context) {
  TRY(require_local(context));
  return Wizard(context).run();
}

}  // namespace

Command setup_command() {
  return {.name = "setup",
          .takes_json = false,
          .summary = "Connect the AI clients on this machine, and import what they already know",
          .options = {{"--yes", "", "Do not ask"},
                      {"--dry-run", "", "Only show what it would do"},
                      {"--no-import", "", "Only connect the clients"}},
          .examples = "memoor setup\nmemoor setup --yes",
          .run = setup};
}

}  // namespace memoor::cli
