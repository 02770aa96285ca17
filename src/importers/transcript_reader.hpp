#pragma once

// Reads the turns in the transcripts that coding agents leave on the disk.

#include "importers/import_job.hpp"
#include "sessions/turn_keeper.hpp"

namespace memoor::importers {

struct AgentTranscript {
  /// The agent's own id for the session, and where it worked. Each may be empty.
  std::string session, folder, remote;
  /// Whether a model wrote its prompts.
  bool is_subagent = false;
  /// Oldest first, without the prompts that a program wrote.
  std::vector<sessions::RecordedTurn> turns;
  /// The numbers of the lines that are not JSON. An unfinished last line is not among them.
  std::vector<size_t> bad_lines;
};

/// Which agent wrote a transcript that starts like this, if any.
std::optional<Format> transcript_format(std::string_view start);

/// `format` is that of an agent. With `stops_at_folder` it reads only as far as it takes to learn the folder.
Result<AgentTranscript> read_transcript(Format format, const Reader& reader, bool stops_at_folder = false);

/// The file's bytes, unpacked if its name ends in `.zst`.
Reader unpacked(const File& file, Reader reader);

}  // namespace memoor::importers
