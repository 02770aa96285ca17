#include "platform/folder_watcher.hpp"

#ifdef MEMOOR_PORTABLE
#include <uv.h>
#else
#include <sys/inotify.h>
#include <unistd.h>
#endif

#include <array>
#include <map>

namespace memoor {

#ifdef MEMOOR_PORTABLE
/// libuv. It delivers events late on macOS, and does not say when the system has dropped some.
class FolderWatcher::Backend {
 public:
  static constexpr bool kIsReliable = false;

  explicit Backend(Path top) : top_(std::move(top)), loop_error_(-uv_loop_init(&loop_)) { loop_.data = this; }

  ~Backend() {
    if (loop_error_ != 0) return;
    watches_.clear();
    uv_run(&loop_, UV_RUN_DEFAULT);
    uv_loop_close(&loop_);
  }

  /// Gives 0 or an `errno` value.
  int watch(const std::string& folder) {
    if (loop_error_ != 0) return loop_error_;
    // Forgets the folders that no longer exist. The caller watches the others again.
    if (folder.empty()) watches_.erase(watches_.upper_bound(""), watches_.end());
    auto& [name, handle] = *watches_.try_emplace(folder).first;
    if (kIsRecursive && (!folder.empty() || (handle && uv_is_active(as_handle(handle.get())) != 0))) return 0;
    // The name may belong to another folder by now, so an older watch is replaced.
    handle.reset(new uv_fs_event_t{});
    uv_fs_event_init(&loop_, handle.get());
    handle->data = const_cast<std::string*>(&name);
    return -uv_fs_event_start(handle.get(), on_event, (top_ / folder).c_str(),
                              kIsRecursive ? UV_FS_EVENT_RECURSIVE : 0);
  }

  Changes take() {
    if (loop_error_ == 0) uv_run(&loop_, UV_RUN_NOWAIT);
    if (std::exchange(event_count_, 0) > kMaxTrustedEvents) changes_.folders.insert("");
    return std::exchange(changes_, {});
  }

 private:
#ifdef __APPLE__
  static constexpr bool kIsRecursive = true;
#else
  static constexpr bool kIsRecursive = false;
#endif
  /// In a larger burst the system may have dropped events.
  static constexpr size_t kMaxTrustedEvents = 1'000;

  static uv_handle_t* as_handle(uv_fs_event_t* watch) { return reinterpret_cast<uv_handle_t*>(watch); }

  struct Close {
    void operator()(uv_fs_event_t* watch) const {
      uv_close(as_handle(watch), [](uv_handle_t* closed) { delete reinterpret_cast<uv_fs_event_t*>(closed); });
    }
  };

  static void on_event(uv_fs_event_t* watch, const char* name, int /*events*/, int status) {
    Backend& self = *static_cast<Backend*>(watch->loop->data);
    const std::string path = status == 0 && name != nullptr ? Path(*static_cast<std::string*>(watch->data)) / name : "";
    ++self.event_count_;
    // An event does not say what kind of thing changed, and a file may have replaced a folder.
    std::error_code ignored;
    if (self.watches_.contains(path) || is_directory(symlink_status(self.top_ / path, ignored))) {
      self.changes_.folders.insert(path);
    }
    self.changes_.files.insert(path);
  }

  Path top_;
  uv_loop_t loop_{};
  int loop_error_;
  /// Every watched folder. With a recursive watch, only the top has a handle.
  std::map<std::string, std::unique_ptr<uv_fs_event_t, Close>> watches_;
  Changes changes_;
  size_t event_count_ = 0;
};
#else
class FolderWatcher::Backend {
 public:
  static constexpr bool kIsReliable = true;

  explicit Backend(Path top) : top_(std::move(top)), queue_(::inotify_init1(IN_NONBLOCK | IN_CLOEXEC)) {}

  /// Gives 0 or an `errno` value.
  int watch(const std::string& folder) {
    constexpr uint32_t kEvents = IN_MODIFY | IN_ATTRIB | IN_CREATE | IN_DELETE | IN_MOVE | IN_ONLYDIR;
    const int number = ::inotify_add_watch(queue_.get(), (top_ / folder).c_str(), kEvents);
    if (number < 0) return errno;
    folders_[number] = folder;
    return 0;
  }

  Changes take() {
    Changes changes;
    alignas(inotify_event) std::array<char, 16'384> buffer;
    for (ssize_t size = 0; (size = ::read(queue_.get(), buffer.data(), buffer.size())) > 0;) {
      for (ssize_t at = 0; at < size;) {
        const auto* event = reinterpret_cast<const inotify_event*>(buffer.data() + at);
        at += static_cast<ssize_t>(sizeof(inotify_event) + event->len);
        if ((event->mask & IN_Q_OVERFLOW) != 0) changes.folders.insert("");
        if ((event->mask & IN_IGNORED) != 0) folders_.erase(event->wd);
        const auto folder = folders_.find(event->wd);
        if (folder == folders_.end() || event->len == 0) continue;
        ((event->mask & IN_ISDIR) != 0 ? changes.folders : changes.files).insert(Path(folder->second) / event->name);
      }
    }
    return changes;
  }

 private:
  Path top_;
  Descriptor queue_;
  std::map<int, std::string> folders_;
};
#endif

FolderWatcher::FolderWatcher(Path top) : backend_(new Backend(std::move(top)), [](Backend* old) { delete old; }) {}

void FolderWatcher::watch(const std::string& folder) {
  const auto now = std::chrono::steady_clock::now();
  if (!Backend::kIsReliable) next_scan_ = std::min(next_scan_, now + std::chrono::minutes(1));
  const int error = backend_->watch(folder);
  // While the system refuses more watches, frequent scans take their place.
  if (error != 0 && error != ENOENT && error != EACCES)
    next_scan_ = std::min(next_scan_, now + std::chrono::seconds(2));
}

FolderWatcher::Changes FolderWatcher::take(Coverage coverage) {
  Changes changes = backend_->take();
  if (std::chrono::steady_clock::now() > next_scan_ || (coverage == Coverage::complete && !Backend::kIsReliable)) {
    next_scan_ = std::chrono::steady_clock::time_point::max();
    changes.folders.insert("");
  }
  return changes;
}

}  // namespace memoor
