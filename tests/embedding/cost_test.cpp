// Bounds the default model's memory and threads, and prints the figures of docs/design/performance.md.
// Times are not asserted.

#include <thread>

#include "embedding/embedder.hpp"
#include "helpers/testing.hpp"
#include "support/parallel.hpp"
#include "support/text.hpp"

namespace memoor::embedding {
namespace {

constexpr const char* kStatusFile = "/proc/self/status";

int status(const std::string& field) {
  const std::string text = *must(read_file(kStatusFile));
  return std::stoi(text.substr(text.find("\n" + field + ":") + field.size() + 2));
}

int megabytes(const std::string& field) { return status(field) / 1024; }

void measure(std::string_view what, size_t count, const std::function<void()>& work) {
  const auto start = std::chrono::steady_clock::now();
  const std::clock_t cpu_start = std::clock();
  work();
  const std::chrono::duration<double, std::milli> wall = std::chrono::steady_clock::now() - start;
  const double cpu = 1000.0 * static_cast<double>(std::clock() - cpu_start) / CLOCKS_PER_SEC;
  const auto times = static_cast<double>(count);
  std::cout << fmt("{}: {:.2f} ms each, {:.2f} ms of CPU; {} MB resident, {} MB of it not from files; peak {} MB\n",
                   what, wall.count() / times, cpu / times, megabytes("VmRSS"), megabytes("RssAnon"),
                   megabytes("VmHWM"));
}

TEST(Cost, OfTheDefaultModel) {
  if (get_env("MEMOOR_TEST_SANITIZED") || !exists(Path(kStatusFile))) GTEST_SKIP() << "cannot measure memory here";
  const int memory = megabytes("RssAnon");
  const int threads = status("Threads");
  const auto embedder = must(make_embedder({}));
  measure("load", 1, [&] { must(embedder->load({})); });

  const std::vector<std::string> question = {"这个项目做组件时有什么要求？"};
  const auto ask = [&] {
    for (int i = 0; i < 50; ++i) must(embedder->embed(question, Urgency::interactive, {}));
  };
  measure("question", 50, ask);
  EXPECT_LE(status("Threads"), threads + static_cast<int>(parallel_threads()) - 1);

  const std::string record =
      "The second batch of cups left the studio on Friday, a week later than planned. "
      "第二批杯子周五已经发出，比原计划晚了一周，客户已经知道。";
  const auto fill = [&](size_t count, size_t length, const std::stop_token& stop = {}) {
    const std::vector texts(count, join(std::vector(length, record), " "));
    return embedder->embed(texts, Urgency::background, stop);
  };
  measure("record", 128, [&] { must(fill(128, 1)); });
  measure("four records as one", 32, [&] { must(fill(32, 4)); });
  measure("longest text", 8, [&] { must(fill(8, 20)); });
  {
    const std::jthread backlog([&](const std::stop_token& stop) { std::ignore = fill(1'000, 1, stop); });
    measure("question during a backlog", 50, ask);
  }

  EXPECT_LT(megabytes("RssAnon") - memory, 50);
}

}  // namespace
}  // namespace memoor::embedding
