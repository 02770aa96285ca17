#include "importers/memory_follower.hpp"

#include "importers/import_json.hpp"
#include "importers/instructions.hpp"
#include "record/submission.hpp"
#include "support/bad_characters.hpp"
#include "support/crypto.hpp"
#include "support/log.hpp"

namespace memoor::importers {
namespace {

constexpr size_t kMaxMemoryFileBytes = size_t{1} << 20;

std::vector<Path> entries_of(const Path& folder) {
  std::vector<Path> entries;
  std::error_code error;
  for (std::filesystem::directory_iterator at(folder, error), end; !error && at != end; at.increment(error))
    entries.push_back(at->path());
  return entries;
}

/// A text that changes when the file does.
std::string signature_of(const FileStatus& status) {
  return fmt("{} {} {}", status.size, status.modified.tv_sec, status.modified.tv_nsec);
}

/// Codex's `MEMORY.md` in the folder itself, or the notes in the `memory` of each of Claude Code's projects. Each comes
/// with its signature.
std::map<std::string, std::string> memory_files_in(const Path& folder) {
  std::vector<Path> paths = {folder / "MEMORY.md"};
  for (const Path& project : entries_of(folder)) paths.append_range(entries_of(project / "memory"));
  std::map<std::string, std::string> files;
  for (const Path& path : paths) {
    const auto status = file_status(path, Symlinks::no_follow);
    if (!status || status->type != std::filesystem::file_type::regular || path.extension() != ".md") continue;
    files[path] = signature_of(*status);
  }
  return files;
}

}  // namespace

Result<> MemoryFollower::load() {
  if (state_.is_null()) state_ = TRY(parse_json(TRY(read_file(file_)).value_or("{}")));
  return {};
}

Result<Followed> MemoryFollower::follow(const access::Client& caller, const std::string& client, const Path& folder) {
  TRY(access::require_role(caller, access::Role::owner, "follow a folder"));
  const std::string name = TRY(parts_.registry.named(client)).listed_name();
  {
    const Lock lock(mutex_);
    TRY(load());
    state_[name]["folder"] = folder.string();
    TRY(write_file(file_, dump(state_)));
  }
  return catch_up();
}

Result<> MemoryFollower::read_file_again(const access::Client& client, const Path& file, Json& known,
                                         Followed& followed) const {
  const std::string source = fmt("import:{}", file.filename().string());
  const std::string text = TRY(read_file(file, kMaxMemoryFileBytes)).value_or("");
  if (is_unreadable(text)) return fail(Code::invalid_request, msg("import.file_not_utf8", "The file is not UTF-8."));
  std::vector<SplitNote> notes = notes_of_file(file, repair_text(text));
  const auto checkout = notes.empty() ? std::nullopt : checkout_of_instructions(file);
  const access::Client writer = checkout ? TRY(parts_.projects.place(client, *checkout)) : client;
  const auto& [scope, repository, package] = writer.workplace;
  const Json project = checkout ? Json{{"scope", scope}, {"repository", repository}, {"package", package}} : Json();
  Json request = {{"memories", Json::array()}, {"reason", "Read from a coding agent's file"}};
  for (SplitNote& note : notes) {
    Json& memory = request["memories"].emplace_back(in_project(std::move(note.memory), project));
    memory["source"] = source;
    // An import brings back no text that was archived. One that the agent itself had dropped gets a new id.
    const std::string digest = text_key(text_of(memory, "content"));
    const size_t returns = count_of(member(known, "dropped"), digest);
    if (returns > 0) memory["id"] = "i-" + sha256(fmt("{} {} {}", file.string(), digest, returns)).substr(0, 12);
  }
  std::vector<std::string> ids;
  if (!notes.empty()) {
    const ImportReceipt receipt = TRY(parts_.importer.import_items(writer, read_import_request(writer, request)));
    for (size_t at = 0; at < notes.size(); ++at) {
      const ImportReceipt::Item& item = receipt.results.at(at);
      const std::string where = fmt("{}:{}", file.string(), notes[at].line);
      if (item.cause) followed.problems.push_back(fmt("{} was skipped. {}", where, item.cause->message));
      if (item.personal)
        followed.problems.push_back(fmt("{} is kept private, for a {} detail.", where, name_of(item.personal->topic)));
      if (!item.cause) ids.push_back(item.id);
      followed.added += item.outcome == ImportOutcome::added ? 1 : 0;
    }
  }
  // A health or money detail has become private, and the client must still be able to withdraw it.
  access::Client archiver = client;
  archiver.privacy = std::max(client.privacy, Privacy::sensitive);
  // A copy, since adding a member to `known` moves the others.
  const Json old_ids = member(known, "ids");
  for (const Json& id : old_ids) {
    if (std::ranges::contains(ids, id.get<std::string>())) continue;
    const auto old = parts_.reads.get(archiver, id.get<std::string>());
    // A record that someone has changed since is no longer only the agent's.
    if (!old || old->record.source != source || old->record.updated_at || is_retired(old->record.status)) continue;
    TRY(parts_.writes.submit(archiver, make_submission({{Operation::archive, old->record.domain, old->record.id,
                                                         old->revision, "", source, "Its file no longer has it"}})));
    ++followed.archived;
    const std::string digest = text_key(old->record.content);
    known["dropped"][digest] = count_of(member(known, "dropped"), digest) + 1;
  }
  known["ids"] = ids;
  return {};
}

bool MemoryFollower::update(const access::Client& client, const std::string& path, const std::string& signature,
                            Json& files, Followed& followed) const {
  if (text_of(member(files, path), "signature") == signature) return false;
  const auto read = read_file_again(client, path, files[path], followed);
  if (!read) followed.problems.push_back(fmt("{} was skipped. {}", path, read.error().message));
  // A fault of the server's is worth another try.
  if (read || http_status(read.error().code) < 500) files[path]["signature"] = signature;
  return true;
}

Result<Followed> MemoryFollower::read_once(const access::Client& caller, const Path& file) {
  TRY(access::require_role(caller, access::Role::owner, "read a file"));
  TRY(parts_.registry.refuse_if_paused());
  Followed followed;
  const Lock lock(mutex_);
  TRY(load());
  // The file is read even if it has not changed, since its import may have been undone.
  Json& files = state_[access::local_owner().name]["files"];
  files[file.string()]["signature"] = "";
  update(caller, file, signature_of(TRY(file_status(file))), files, followed);
  TRY(write_file(file_, dump(state_)));
  return followed;
}

Result<Followed> MemoryFollower::catch_up() {
  Followed followed;
  const Lock lock(mutex_);
  TRY(load());
  bool has_changed = false;
  for (auto one = state_.begin(); one != state_.end() && !parts_.registry.paused(); ++one) {
    const Path folder = text_of(*one, "folder");
    const auto client = parts_.registry.named(one.key());
    std::error_code ignored;
    // A folder that is missing may be on a disk that is not mounted, so its notes stay.
    if (!client || !client->is_live(now()) || !is_directory(folder, ignored)) continue;
    std::map<std::string, std::string> files = memory_files_in(folder);
    Json& known = (*one)["files"];
    for (auto old = known.begin(); old != known.end(); ++old) {
      if (is_directory(Path(old.key()).parent_path(), ignored)) files.try_emplace(old.key());
    }
    for (const auto& [path, signature] : files) {
      has_changed |= update(*client, path, signature, known, followed);
    }
  }
  if (has_changed) TRY(write_file(file_, dump(state_)));
  if (!followed.problems.empty()) {
    log(LogLevel::warning,
        fmt("Notes in an agent's memory folder were skipped or kept private: {}. `memoor import` on that folder "
            "says why.",
            followed.problems.size()));
  }
  return followed;
}

}  // namespace memoor::importers
