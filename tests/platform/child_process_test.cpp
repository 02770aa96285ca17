#include "platform/child_process.hpp"

#include <csignal>
#include <future>

#include "helpers/testing.hpp"
#include "platform/this_process.hpp"
#include "support/text.hpp"

namespace memoor {
namespace {

using namespace std::chrono_literals;

ProcessResult run_script(const std::string& script, ProcessOptions options = {}) {
  options.command = {"sh", "-c", script};
  return must(run_process(options));
}

/// Runs a script, asks it to stop once it has printed something, and waits until all of its processes have ended.
ProcessResult stop_script(const std::string& script) {
  Pipe pipe = must(open_pipe());
  const std::stop_source stop;
  auto result =
      std::async(std::launch::async, run_script, script,
                 ProcessOptions{.output = pipe.write_end.get(), .new_session = true, .stop = stop.get_token()});
  EXPECT_TRUE(wait_until(Ready::to_read, pipe.read_end.get(), 60s));
  std::stop_source(stop).request_stop();
  result.wait();
  pipe.write_end = Descriptor();
  ProcessResult stopped = result.get();
  stopped.output = must(read_all(pipe.read_end.get(), "the pipe"));
  return stopped;
}

TEST(ChildProcess, CapturesLargeStreamsAndTheStatus) {
  const std::string input(3'000'000, 'x');
  const auto result = run_script("cat; echo oops >&2; exit 7", {.input = input});
  EXPECT_EQ(result.status, 7);
  EXPECT_TRUE(result.output == input);
  EXPECT_EQ(result.errors, "oops\n");
}

TEST(ChildProcess, PassesArgumentsWithoutAShell) {
  EXPECT_EQ(must(run_process({.command = {"printf", "[%s]", "$HOME; *", "", "a 'b'"}})).output, "[$HOME; *][][a 'b']");
}

TEST(ChildProcess, AddsAndRemovesVariables) {
  const auto result =
      run_script(R"(echo "$ADDED ${HOME-unset} $PATH")", {.environment = {{"ADDED", "a=b"}, {"HOME", std::nullopt}}});
  EXPECT_EQ(result.output, fmt("a=b unset {}\n", get_env("PATH").value_or("")));
}

TEST(ChildProcess, SaysWhyAProgramDidNotStart) {
  const TempFolder folder;
  must(write_file(folder / "not executable", "#!/bin/sh\n"));
  EXPECT_FALSE(find_program(folder / "not executable"));
  const auto result = must(run_process({.command = {"memoor-no-such-program"}}));
  EXPECT_EQ(result.start_error, std::errc::no_such_file_or_directory);
  EXPECT_FALSE(result.status);
}

TEST(ChildProcess, InheritsNoBlockedOrIgnoredSignal) {
  const auto previous = std::signal(SIGPIPE, SIG_DFL);
  std::async(std::launch::async, [] {
    const StopSignals blocked;
    EXPECT_EQ(run_script("kill -TERM $$; exit 0").status, 128);
    EXPECT_EQ(run_script("kill -PIPE $$; exit 0").status, 128);
  }).get();
  std::signal(SIGPIPE, previous);
}

TEST(ChildProcess, InheritsNoOtherOpenFile) {
  const Pipe pipe = must(open_pipe());
  EXPECT_EQ(run_script(fmt("test -p /dev/fd/{}", pipe.write_end.get())).status, 1);
}

TEST(ChildProcess, ReturnsWhileAGrandchildKeepsItsOutputAndLock) {
  const TempFolder folder;
  auto lock = must(try_lock_file(folder / "lock"));
  const auto result = run_script("sleep 600 & echo $!", {.inherited = &*lock});
  ASSERT_EQ(result.status, 0);
  lock.reset();
  EXPECT_FALSE(must(try_lock_file(folder / "lock")));
  ::kill(std::stoi(result.output), SIGKILL);
  EXPECT_TRUE(must(try_lock_file(folder / "lock", 60s)));
}

TEST(ChildProcess, EndsAtItsTimeout) {
  const auto result = must(run_process({.command = {"sleep", "600"}, .timeout = 1ms}));
  EXPECT_FALSE(result.status);
  EXPECT_FALSE(result.start_error);
}

TEST(ChildProcess, AsksItsWholeSessionToStop) {
  const auto result = stop_script("trap 'echo cleaned; exit' TERM; sh -c 'echo ready; exec sleep 600' & wait");
  EXPECT_FALSE(result.status);
  EXPECT_EQ(result.output, "ready\ncleaned\n");
}

TEST(ChildProcess, KillsASessionThatIgnoresTheRequest) {
  EXPECT_FALSE(stop_script("trap '' TERM; sleep 600 & echo ready; wait").status);
}

}  // namespace
}  // namespace memoor
