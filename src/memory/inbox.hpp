#pragma once

#include <map>
#include <mutex>
#include <set>

#include "memory/core.hpp"

namespace memoor {

/// Turns the files in `transactions/inbox/` into proposals, and files them away once those are decided. A proposal
/// whose file is changed or removed is withdrawn. For any thread but the writer's.
class Inbox {
 public:
  explicit Inbox(Core& core);

  /// Deals with what is new or decided, for a second or two at most. With an empty inbox it only lists the folder.
  void look();

  /// One for each file that could not be dealt with.
  std::vector<Problem> problems() const;

 private:
  using Clock = std::chrono::steady_clock;

  struct Item {
    git::Signature signature = 0;
    /// The one that the file stands for, and the proposal that it waits for. They differ if it only repeats that.
    std::string transaction, awaited;
    std::optional<Problem> problem;
    /// After a problem the file is tried again, less and less often.
    std::chrono::seconds delay{1};
    Clock::time_point retry;
  };

  Result<> go_through(const std::vector<std::string>& paths);
  Result<bool> is_due(const Item& item);
  std::optional<Problem> take(const std::string& path, Item& item);
  Result<> withdraw_orphans();

  Core& core_;
  std::timed_mutex looking_;
  std::map<std::string, Item> items_;
  /// The proposals whose files this device has seen. They are kept in `record_`, to outlast a restart.
  std::set<std::string> proposed_;
  Path record_;

  mutable std::mutex mutex_;
  std::vector<Problem> problems_;
};

}  // namespace memoor
