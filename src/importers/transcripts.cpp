// Imports coding agents' transcripts as kept turns.

#include <algorithm>

#include "api/checkout_header.hpp"
#include "importers/transcript_json.hpp"
#include "importers/transcript_reader.hpp"
#include "record/field_table.hpp"

namespace memoor::importers {
namespace {

/// Gemini CLI names the folder in a file above its `chats`.
std::string gemini_folder_of(const Path& transcript) {
  const auto root = read_file(transcript.parent_path().parent_path() / ".project_root", kMaxLineBytes);
  return std::string(trim(root.value_or("").value_or("")));
}

Result<> send_transcript(ImportJob& job, const File& file, AgentTranscript transcript) {
  const auto path = job.source().path_of(file);
  if (job.format() == Format::gemini_cli && path) transcript.folder = gemini_folder_of(*path);
  Json request = {{"agent", name_of(job.format())},
                  {"session", transcript.session.empty() ? file.base() : transcript.session},
                  {"folder", transcript.folder}};
  if (auto checkout = recorded_checkout(transcript.folder, transcript.remote)) {
    checkout->is_lookup |= job.is_dry_run();
    request["checkout"] = api::write_checkout(*checkout);
  }
  size_t bytes = 0;
  for (const sessions::RecordedTurn& turn : transcript.turns) {
    // This masks and shortens them before they leave the machine.
    const Json& sent = request["turns"].emplace_back(Json{{"time", format_instant(turn.time)},
                                                          {"prompt", sessions::kept_prompt(turn.prompt)},
                                                          {"reply", sessions::kept_text(turn.reply)}});
    bytes += dump(sent).size();
    if (bytes < kMaxTranscriptRequestBytes / 2 && &turn != &transcript.turns.back()) continue;
    TRY(job.add_turns(request));
    request.erase("turns");
    bytes = 0;
  }
  return {};
}

}  // namespace

Result<> read_transcripts(ImportJob& job, const Files& files) {
  // Only a few proposals are made in a day, and the newest corrections are the best ones.
  Files newest_first = files;
  std::ranges::stable_sort(newest_first, std::greater(), &File::modified);
  for (const File* file : newest_first) {
    auto transcript = job.open(*file).and_then(
        [&](const Reader& reader) { return read_transcript(job.format(), unpacked(*file, reader)); });
    if (!transcript) {
      TRY(job.skip(file->name, transcript.error()));
      continue;
    }
    if (file->size == 0 || transcript->is_subagent) continue;
    if (transcript->turns.empty()) {
      TRY(job.skip(
          file->name,
          msg("import.no_turns",
              "It has no turns. Either nothing was typed in that session, or the agent's format has changed.")));
      continue;
    }
    if (const auto& bad = transcript->bad_lines; !bad.empty()) {
      TRY(job.warn(fmt("{}:{}", file->name, bad.front()),
                   msg("import.lines_not_json", "Lines that are not JSON were passed over: {}.", bad.size())));
    }
    TRY(send_transcript(job, *file, *std::move(transcript)));
  }
  return {};
}

}  // namespace memoor::importers
