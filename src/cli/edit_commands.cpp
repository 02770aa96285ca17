// `memoor edit`, `memoor pin` and `memoor unpin`.

#include "cli/commands.hpp"
#include "cli/interruption.hpp"
#include "platform/child_process.hpp"
#include "record/record.hpp"
#include "support/crypto.hpp"

namespace memoor::cli {
namespace {

/// A text in a private folder, which also takes the editor's swap and backup files. The folder is deleted with this
/// object, unless it is kept.
class EditedFile {
 public:
  EditedFile() = default;
  EditedFile(const EditedFile&) = delete;
  ~EditedFile() {
    std::error_code ignored;
    if (!is_kept_) remove_all(path_.parent_path(), ignored);
  }

  Result<> create(std::string_view text) const {
    TRY(make_folders(path_.parent_path()));
    return write_file(path_, text, Sync::no);
  }
  const Path& path() const { return path_; }
  void keep() { is_kept_ = true; }

 private:
  Path path_ = Path(get_env("TMPDIR").value_or("/tmp")) / fmt("memoor-edit-{}", random_name(12)) / "memory.md";
  bool is_kept_ = false;
};

Result<std::string> choose_editor() {
  if (auto named = get_env("VISUAL").or_else([] { return get_env("EDITOR"); })) return *std::move(named);
  if (is_terminal(kStandardInput) && find_program("vi")) return "vi";
  return fail(Code::invalid_request, "No editor is set.",
              "Set EDITOR, such as `nano` or `code -w`, or use `memoor change`.");
}

/// As in Git, the shell reads the editor's name, so that it can have arguments and quotes.
Result<> run_editor(const std::string& editor, const Path& file) {
  const ProcessResult result =
      TRY(run_process({.command = {"/bin/sh", "-c", editor + " \"$@\"", editor, file},
                       .output = is_terminal(kStandardOutput) ? kStandardOutput : kStandardError,
                       .errors = kStandardError,
                       .shares_input = true}));
  if (result.status == 0) return {};
  return fail(Code::invalid_request, fmt("The editor {} failed, so nothing was saved.", quote(editor)));
}

/// A change to other fields, such as a pin, does not get in the way of new text.
Result<Json> save_text(const Context& context, const Json& opened, const std::string& text) {
  Json request = context.arguments.request();
  request["content"] = text;
  auto receipt = patch_memory(context, opened, request);
  if (receipt || receipt.error().code != Code::revision_conflict) return receipt;
  const Json current = TRY(context.connection.get(route_of_memory(text_of(opened, "id"))));
  if (member(current, "content") == member(opened, "content")) return patch_memory(context, current, request);
  receipt.error().message = "The memory's text was changed while you edited it, so nothing was saved.";
  receipt.error().hint = {};
  return receipt;
}

Result<> edit_text(const Context& context, const Json& opened) {
  const std::string editor = TRY(choose_editor()), before = text_of(opened, "content");
  const Interruption interruption;
  EditedFile file;
  TRY(file.create(before + "\n"));
  const Result<> edited = run_editor(editor, file.path());
  const auto text = read_input(file.path());
  if (text && normalize_content(*text) == normalize_content(before)) {
    TRY(edited);
    return present(context, opened, [](const Json&) {
      eprint("Nothing was changed. An editor that opens a window must be told to wait, as in `code -w`.");
    });
  }
  auto receipt = edited.and_then([&] { return Result<std::string>(text); }).and_then([&](const std::string& typed) {
    return save_text(context, opened, typed);
  });
  std::error_code ignored;
  const bool is_unsaved = !receipt || context.arguments.has("--dry-run");
  if (is_unsaved && (text ? !trim(*text).empty() : exists(file.path(), ignored))) {
    file.keep();
    const std::string advice = fmt("Your text is kept in {0}. To save it: memoor change {1} --correct - < {0}",
                                   shell_quote(file.path().string()), shell_quote(text_of(opened, "id")));
    if (receipt) eprint(sanitize_line(advice));
    if (!receipt) receipt.error().hint = std::string(trim(fmt("{} {}", receipt.error().hint, advice)));
  }
  return present_receipts(context, TRY(std::move(receipt)), Diffs::shown);
}

Result<> edit(const Context& context) {
  const Json current = TRY(context.connection.get(TRY(memory_route(context))));
  Json request = context.arguments.request();
  if (request.size() == request.count("reason") + request.count("dry_run")) return edit_text(context, current);
  for (const char* date : {"effective_at", "expire_at"}) {
    if (member(request, date).is_string() && text_of(request, date).empty()) request[date] = nullptr;
  }
  return present_receipts(context, TRY(patch_memory(context, current, request)), Diffs::shown);
}

template <bool kPinned>
Result<> set_pinned(const Context& context) {
  const Json current = TRY(context.connection.get(TRY(memory_route(context))));
  Json request = context.arguments.request();
  request["pinned"] = kPinned;
  return present_receipts(context, TRY(patch_memory(context, current, request)), diffs_if_dry_run(context));
}

}  // namespace

std::vector<Command> edit_commands() {
  return {
      {.name = "edit",
       .summary = "Correct a memory's text in your editor, or set the fields that options name",
       .operands = {"ID"},
       .options = {{"--title", "TEXT", "A title; an empty value removes it, as it does tags and dates", "title"},
                   {"--scope", "SCOPE", "global, user or project:NAME", "scope"},
                   {"--domain", "NAME", "Where it belongs; see `memoor domains`", "domain"},
                   {"--kind", "KIND", "fact or preference", "kind"},
                   {"--tags", "TAG,...", "All its tags", "tags"},
                   {"--aliases", "NAME,...", "All its other names", "aliases"},
                   {"--importance", "0..1", "Its weight in search", "importance"},
                   {"--privacy", "LEVEL", "public, internal, sensitive or no-upload", "privacy"},
                   {"--confidence", "LEVEL", "inferred, stated or verified", "confidence"},
                   {"--status", "STATUS", "current, proposed, unverified or executed", "status"},
                   {"--effective-at", "DATE", "When it begins to hold", "effective_at"},
                   {"--expire-at", "DATE", "When it stops holding", "expire_at"},
                   {"--ttl", "SPAN", "Let it expire this long from now, such as 30d", "ttl"},
                   kReasonOption,
                   kDryRunOption},
       .examples = "memoor edit 7k2p\nEDITOR=\"code -w\" memoor edit alpha-deadline\n"
                   "memoor edit 7k2p --tags travel,visa --expire-at \"\"",
       .run = edit},
      {.name = "pin",
       .summary = "Put a memory in the profile, and never expire or replace it automatically",
       .operands = {"ID"},
       .options = {kReasonOption, kDryRunOption},
       .examples = "memoor pin 7k2p",
       .run = set_pinned<true>},
      {.name = "unpin",
       .summary = "Take a memory's pin away",
       .operands = {"ID"},
       .options = {kReasonOption, kDryRunOption},
       .examples = "memoor unpin 7k2p",
       .run = set_pinned<false>},
  };
}

}  // namespace memoor::cli
