#pragma once

#include <deque>
#include <thread>

#include "tidy/drafter.hpp"
#include "tidy/inspector.hpp"

namespace memoor {
namespace tidy {

/// Conversations that wait to be sorted. They are never written down. Any thread may call it.
class Talks {
 public:
  struct Held {
    Talk talk;
    Instant heard;
    int failures = 0;
  };

  /// Keeps the newest turns that have not been sorted.
  void hold(Talk talk);
  /// Hands over the one that has been quiet the longest, if that is since this time.
  std::optional<Held> take(Instant quiet_since);
  /// For one that the model failed on. It gets a few more tries.
  void put_back(Held held);

 private:
  std::mutex mutex_;
  std::deque<Held> held_;
  /// The last key of each that was handed over.
  std::deque<std::string> taken_;
};

}  // namespace tidy

/// Runs tidying, on request and on schedule. It changes no record.
class Tidier {
 public:
  Tidier(Core& core, const Path& file);
  ~Tidier();

  tidy::Ledger& ledger() { return ledger_; }
  tidy::Talks& talks() { return talks_; }
  void note_recall(tidy::Digests hits);

  /// Waits until the catalog has all that is in the files.
  Result<> await_vault();
  /// Surveys the vault, and keeps what it finds in the ledger.
  Result<> look(const std::stop_token& stop = {});
  /// Has the chat model, if there is one, sort the conversations that have been quiet this long and draft some notes.
  Findings::Drafts draft(std::chrono::seconds quiet, const std::stop_token& stop = {});

 private:
  using Deadline = std::chrono::steady_clock::time_point;

  void work(const std::stop_token& stop);
  Result<> tick(const std::stop_token& stop);
  Result<> save_recalls();
  Result<> sort_talks(std::chrono::seconds quiet, Deadline deadline, Findings::Drafts& drafts,
                      const std::stop_token& stop);
  Result<> draft_notes(Deadline deadline, Findings::Drafts& drafts, const std::stop_token& stop);

  Core& core_;
  tidy::Ledger ledger_;
  tidy::Talks talks_;
  std::mutex looking_, drafting_, counting_;
  std::vector<tidy::Digests> recalls_;
  std::jthread thread_;
};

}  // namespace memoor
