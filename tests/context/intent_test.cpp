#include "memory/context/intent.hpp"

#include "helpers/testing.hpp"

namespace memoor {
namespace {

using Pairs = std::initializer_list<std::pair<const char*, const char*>>;

TEST(SideRequests, AskForLabelsOfAConversation) {
  for (const auto& [system, turn] : Pairs{
           {"", "### Task:\nAnalyze the chat history to decide on searches."},
           {"", "Please write a 5-10 word title for the following conversation:\nhello"},
           {"", "Based on the chat history, give this conversation a name."},
           {"", "请为这段对话生成一个标题"},
           {"", "记住：封面用哑光纸\nAssistant: 好的\nGenerate a title."},
           {"Summarize the given conversation into a title of ten words.", "hello"},
       }) {
    EXPECT_TRUE(is_side_request(system, turn)) << turn;
  }
  for (const auto& [system, turn] : Pairs{
           {"", "Suggest a title for my talk about conversation design"},
           {"", "帮我给周报起个标题"},
           {"", "What did we decide in our conversation?"},
           {"", "Remember that you should write a title for this chat in Chinese"},
           {"At the end of the conversation, suggest follow-up questions.", "hello"},
       }) {
    EXPECT_FALSE(is_side_request(system, turn)) << turn;
  }
}

TEST(Queries, LeaveOutAttachmentsAndKeepCode) {
  const std::string page(9'000, 'x');
  EXPECT_EQ(query_of(std::vector<std::string>{page, "窑温多少？"}), "窑温多少？");
  EXPECT_EQ(query_of(std::vector<std::string>{"Fix this\n```\nEADDRINUSE\n```"}), "Fix this\n```\nEADDRINUSE\n```");
  const std::string query = query_of(std::vector<std::string>{"窑" + page + "温"});
  EXPECT_TRUE(query.starts_with("窑") && query.ends_with("温") && query.size() < 8'010);
}

}  // namespace
}  // namespace memoor
