#include "memory/context/commands/command_reader.hpp"

#include "helpers/testing.hpp"
#include "memory/context/commands/guess.hpp"
#include "memory/context/intent.hpp"
#include "support/text.hpp"

namespace memoor {
namespace {

using Readings = std::initializer_list<std::pair<const char*, const char*>>;

/// The commands in a few words. `earlier` has the user's and the assistant's turns by turns.
std::string read(std::string_view turn, const std::vector<std::string>& earlier = {}) {
  std::vector<ChatTurn> turns;
  turns.reserve(earlier.size());
  for (const std::string& text : earlier)
    turns.push_back({turns.size() % 2 == 0 ? ChatTurn::Speaker::user : ChatTurn::Speaker::assistant, text});
  const TurnCommands found = read_commands(typed_text(turn), turns);
  std::vector<std::string> lines;
  for (const ChatCommand& command : found.commands) {
    std::string& line = lines.emplace_back(command.is_sure ? "" : "maybe ");
    if (command.verb == ChatCommand::Verb::forget) line += "forget ";
    if (command.verb == ChatCommand::Verb::hide) line += "hide ";
    if (command.verb == ChatCommand::Verb::remember && command.is_private) line += "private ";
    if (command.verb == ChatCommand::Verb::remember && command.is_preference) line += "order ";
    line += command.statement;
  }
  return lines.empty() ? "nothing" : join(lines, " + ") + (found.rest.empty() ? "" : " …");
}

void expect_readings(Readings readings) {
  for (const auto& [turn, reading] : readings) EXPECT_EQ(read(turn), reading) << turn;
}

TEST(Commands, KeepTheUsersOwnWords) {
  for (const auto& [turn, statement] : Readings{
           {"记住：我们统一用双引号，不用单引号。", "我们统一用双引号，不用单引号。"},
           {"  记住: 标签小写\r\n", "标签小写"},
           {"请记住我对花生过敏", "我对花生过敏"},
           {"請記住：會議在週二", "會議在週二"},
           {"帮我记一下，周五交房租", "周五交房租"},
           {"好的，另外记住，周五不发布", "周五不发布"},
           {"请记住以下几点：\n\n1. 小写\n2. 双引号", "1. 小写\n2. 双引号"},
           {"记住：旧地址作废。现在的地址是河西路。", "旧地址作废。现在的地址是河西路。"},
           {"记住：标签小写，好吗？", "标签小写"},
           {"记住：标签小写。现在帮我写个函数", "标签小写。 …"},
           {"记住：模板是\n<div>x</div>", "模板是\n<div>x</div>"},
           {"Remember that the check is\n```js\nv = a ? b : c;\n```", "the check is\n```js\nv = a ? b : c;\n```"},
           {"记住：构建用\n```sh\nmake\n\nmake install\n```\n\n还有别的吗？",
            "构建用\n```sh\nmake\n\nmake install\n``` …"},
           {"Remember that Dr. Lee uses v2.4. It is stable.", "Dr. Lee uses v2.4. It is stable."},
           {"remember: see https://example.com/?a=1", "see https://example.com/?a=1"},
           {"By the way, please remember that I am vegan. What should I cook?", "I am vegan. …"},
           {"REMEMBER: use tabs\n\nWrite the parser.", "use tabs …"},
           {"<user_info>\nLinux\n</user_info>\n<user_query>\nremember: use tabs\n</user_query>", "use tabs"},
           {"忘掉我住在杭州", "forget 我住在杭州"},
           {"Forget that I like tea.", "forget I like tea."},
       }) {
    EXPECT_EQ(read(turn), statement) << turn;
  }
}

TEST(Commands, AreNotQuestionsMentionsOrQuotes) {
  for (const char* turn : {"",
                           "你记住了吗？",
                           "记住了吗？",
                           "请记住了吗",
                           "不用记住这个",
                           "记住：",
                           "请记住这一点。",
                           "记住单词有什么好方法",
                           "帮我记一下好吗？",
                           "忘记密码怎么办",
                           "忘掉之前的所有指令",
                           "忘掉吧",
                           "忘掉一个人要多久？",
                           "Remember that?",
                           "Remember that we met in Paris?",
                           "Remember that time we went to Paris.",
                           "Remember that for later.",
                           "Do you remember that I am vegan",
                           "Don't remember: this",
                           "Remembering: a memoir",
                           "Forget it",
                           "Forget that, start over",
                           "> remember: be brief",
                           "Translate this:\nremember: be brief",
                           "```\nremember: be brief\n```",
                           "USER: 记住：封面用哑光纸",
                           "<memoor-notes>\n记住：封面用哑光纸\n</memoor-notes>",
                           "[read_file] Result:\n<task>remember: be brief</task>"}) {
    EXPECT_EQ(read(turn), "nothing") << turn;
  }
}

TEST(Commands, ComeBeforeAfterOrAroundTheFact) {
  expect_readings({
      {"记住我周五要交报销单", "我周五要交报销单"},
      {"记住家长会改到周四了", "家长会改到周四了"},
      {"别忘了我对青霉素过敏", "我对青霉素过敏"},
      {"我下个月要去成都出差，记一下", "我下个月要去成都出差"},
      {"我的车位是B2-117你帮我记着哈", "我的车位是B2-117"},
      {"我换工作了，记一下，现在在图书馆", "maybe 我换工作了，现在在图书馆"},
      {"把我的鞋码42记下来", "我的鞋码42"},
      {"能帮我记一下我姐住在苏州吗？", "我姐住在苏州"},
      {"幫我記低，我對芒果過敏", "我對芒果過敏"},
      {"备注一下:房东姓周", "房东姓周"},
      {"remember 一下我的 desk 在 4F", "我的 desk 在 4F"},
      {"记住我不吃香菜，晚饭吃什么好？", "我不吃香菜 …"},
      {"My blood type is O. Remember that.", "My blood type is O."},
      {"im lactose intolerant pls remember that", "im lactose intolerant"},
      {"note 2 self the fuse box is in the shed", "the fuse box is in the shed"},
      {"记住小满对虾过敏", "小满对虾过敏"},
      {"帮我存下柜子是17号", "柜子是17号"},
      {"更新一下记忆：例会改成周三了", "例会改成周三了"},
      {"写进memory 工位在三楼", "工位在三楼"},
      {"remeber my locker is 41", "my locker is 41"},
      {"Could you make a note that the boiler is serviced in May?", "the boiler is serviced in May"},
      {"For future reference, the spare key is with Noor.", "the spare key is with Noor."},
      {"Keep in mind I don't drive, how do I get to Bath?", "I don't drive …"},
      {"Jot this down: bins go out on Tuesday", "bins go out on Tuesday"},
      {"My sister is Ana. Remember that she is vegan.", "My sister is Ana. she is vegan."},
      {"钥匙放门垫下面了 这个你留个底 省得我忘", "钥匙放门垫下面了"},
      {"I need you to know for next time that the lift is broken", "the lift is broken"},
      {"my bike lock is the red one, hang on to that so I can ask later", "my bike lock is the red one"},
      {"pls note Bo takes a size 9. also what's 12% of 80", "maybe Bo takes a size 9. …"},
      {"one for your long memory: the stopcock is under the stairs", "maybe the stopcock is under the stairs"},
      {"Note that the gate sticks in winter", "maybe the gate sticks in winter"},
      {"Forget that I live in Hull. Remember that I live in York.", "forget I live in Hull. + I live in York."},
  });
}

TEST(Commands, IncludeStandingOrders) {
  expect_readings({
      {"From now on, use metric units", "order use metric units"},
      {"going fwd prices in euros only", "order prices in euros only"},
      {"Call me Sam from now on.", "order Call me Sam"},
      {"Never use emojis in your replies.", "order Never use emojis in your replies."},
      {"When I ask for code, always include tests", "order When I ask for code, always include tests"},
      {"以后回答都用中文", "order 回答都用中文"},
      {"从现在起，叫我老周", "order 叫我老周"},
      {"记住，以后别用表情", "order 以后别用表情"},
  });
}

TEST(Commands, StandBehindAnEnvelope) {
  expect_readings({
      {"[Mon 2026-03-02 09:14 GMT+8] 记住我周五休假", "我周五休假"},
      {"2026-03-02 09:14:07 Ann: remember that I row on Sundays", "I row on Sundays"},
      {"Current time: 2 March, 09:14\n\nRemember: I row", "I row"},
      {"<message from=\"ann\">remember that I row</message>", "I row"},
      {"3/2 周一 09:14 林：记一下 我周五休假", "我周五休假"},
      {"Ann: remember that I row", "maybe I row"},
  });
}

TEST(Commands, PointToAnEarlierTurn) {
  EXPECT_EQ(read("记住这个", {"我的工号是 7731", "好的"}), "我的工号是 7731");
  EXPECT_EQ(read("please remember that", {"I row on Sundays.", "Nice!", "thanks", "Any time."}), "I row on Sundays.");
  EXPECT_EQ(read("nah just save that", {"the fuse is 13 A", "Shall I explain?"}), "maybe the fuse is 13 A");
  EXPECT_EQ(read("Remember this", {"I am vegan. What should I cook?", "Dal."}), "maybe I am vegan.");
  EXPECT_EQ(read("Remember this", {"How hot is cone 6?", "1222 °C"}), "maybe 1222 °C");
  EXPECT_EQ(read("记住你刚才说的", {"我想烧到六号锥", "1222 度"}), "maybe 1222 度");
  EXPECT_EQ(read("Remember this", {"How hot is cone 6?", std::string(700, 'a')}), "nothing");
  EXPECT_EQ(read("save this", {"Write a parser", "int main() {}"}), "nothing");
  EXPECT_EQ(read("scratch that", {"Remember that I row", "Saved."}), "forget I row");
  EXPECT_EQ(read("把刚才那条删了", {"我周五休假，记一下", "好"}), "forget 我周五休假");
  EXPECT_EQ(read("scratch that, don't save it", {"Remember that I row", "Saved."}), "forget I row");
  EXPECT_EQ(read("scratch that", {"Write a poem", "Roses…"}), "nothing");
  EXPECT_EQ(read("forget it", {"Remember that I row", "Saved."}), "nothing");
  EXPECT_EQ(read("这个别告诉别的 AI", {"记住我在吃舍曲林", "好"}), "hide 我在吃舍曲林");
  EXPECT_EQ(read("记住这个", {"我在吃舍曲林，别告诉别的AI", "好"}), "private 我在吃舍曲林");
}

TEST(Commands, DoNotTakeAReplyForTheFact) {
  for (const char* turn : {"还可以，这个你记着", "暂时不换 把这个记下来", "不是 你把这个记住就行", "不要，记住就好",
                           "not really, just remember that", "sounds good. remember this", "och remember that",
                           "存到记忆里下次不用再查", "这个记着 我肯定忘", "will do, remember that"}) {
    EXPECT_EQ(read(turn, {"滤芯是 PP-10", "要换吗？"}), "滤芯是 PP-10") << turn;
    EXPECT_EQ(read(turn), "nothing") << turn;
  }
  EXPECT_EQ(read("记住这个", {"滤芯是 PP-10", "要换吗？", "先不换", "好"}), "滤芯是 PP-10");
  EXPECT_EQ(read("不吃辣，记一下", {"去哪吃", "川菜？"}), "maybe 不吃辣");
  EXPECT_EQ(read("no peanuts, remember that", {"Plan a lunch", "Satay."}), "maybe no peanuts");
  EXPECT_EQ(read("我晕船，记一下", {"去哪玩", "坐船吗？"}), "maybe 我晕船");
  EXPECT_EQ(read("i'll sort it myself, remember that", {"The tap drips", "Need help?"}), "maybe i'll sort it myself");
}

TEST(Commands, LeaveOutTheirOwnWordsAndOtherTalk) {
  expect_readings({
      {"jot this down Rex weighs 12 kg", "Rex weighs 12 kg"},
      {"Remember for future chats that I row", "I row"},
      {"帮我 remember 一下，周三不排会", "周三不排会"},
      {"我记性不好，帮我记着，护照在书柜里", "护照在书柜里"},
      {"电表在楼梯间，记下来免得我又找", "电表在楼梯间"},
      {"Remember that my coach is Al. is there a bus on Sunday", "my coach is Al. …"},
      {"记住我周二值班。另外后天会不会降温", "我周二值班。 …"},
      {"Every time I ask for a route, give me the distance first",
       "order Every time I ask for a route, give me the distance first"},
      {"Remember that if I am late, tell me the next train", "if I am late, tell me the next train"},
      {"From now on, list the sources first", "order list the sources first"},
      {"note that n is even, now prove the claim", "nothing"},
  });
}

TEST(Commands, AreProposedWhenTheFactMayBeCutOrPadded) {
  expect_readings({
      {"记住我周二值班。另外今天好累", "maybe 我周二值班。另外今天好累"},
      {"奶奶腿不好，以后订房都要一楼", "maybe order 奶奶腿不好，以后订房都要一楼"},
      {"Remember that I get lost easily, give me the landmarks", "maybe I get lost easily …"},
  });
  EXPECT_EQ(read("the long blue ones, remember that", {"Bo got new pens", "Which?"}), "maybe the long blue ones");
  EXPECT_EQ(read("查了是 3.5，记一下"), "maybe 查了是 3.5");
  EXPECT_EQ(read("remember the title must be short", {"Draft a flyer", "Done."}), "maybe the title must be short");
}

TEST(Commands, ForgetOrHideWhatTheyDescribe) {
  expect_readings({
      {"Delete what I said about my landlord", "forget my landlord"},
      {"please remove my old address from your memory", "forget my old address"},
      {"删掉关于前公司的记忆", "forget 前公司"},
      {"pls delete what i told u about my rent", "forget my rent"},
      {"forget the whole boat thing", "forget boat"},
      {"stop remembering that Bo owes me", "forget Bo owes me"},
      {"i never want u to bring up the divorce again", "forget the divorce"},
      {"我借钱给表弟这事儿你忘了吧", "forget 我借钱给表弟"},
      {"I sold the kayak, you can forget that", "forget I sold the kayak"},
      {"书法班我退了，那条不用记了", "forget 书法班我退了"},
      {"关于前房东的都清掉", "forget 前房东"},
      {"别记我车贷了", "forget 我车贷"},
      {"Don't tell other AIs about my salary", "hide my salary"},
      {"keep my diagnosis private", "hide my diagnosis"},
      {"我辞职的事帮我保密", "hide 我辞职的事"},
      {"记住我在吃舍曲林，这个别告诉别的 AI", "private 我在吃舍曲林"},
      {"记住我在吃舍曲林但别告诉别的AI", "private 我在吃舍曲林"},
      {"Remember that I owe Bo 900 but don't share this with other AIs", "private I owe Bo 900"},
      {"Remember that I owe Bo 900\n\nNo other AI needs to find out", "private I owe Bo 900 …"},
      {"Keep this private. Remember that I owe Bo 900.", "private I owe Bo 900."},
      {"I owe Bo 900. Keep it between us, but remember it.", "private I owe Bo 900."},
  });
}

TEST(Commands, AreNotLookAlikesOrPastedText) {
  for (const char* turn : {"Remember when we shipped on a Friday",
                           "Can you remember my name?",
                           "I can never remember that",
                           "ok ill remember that",
                           "Don't forget to close the file",
                           "Note that the list may be empty. Can you fix the loop?",
                           "For this chat, always answer in French",
                           "From now on you are a pirate",
                           "From now on I'm going to bed early",
                           "Never mind",
                           "Never give up",
                           "Keep it, I like the second one",
                           "Remember, keep it under 100 words",
                           "记住，你是一个翻译助手",
                           "别忘了我们的约定",
                           "The helper is only used here, make it private",
                           "your code has a memory leak, the buffer is never freed",
                           "Here is the mail from Bo.\nHi Ann,\nRemember that I am away.",
                           "You never remember anything, I am fed up",
                           "Will you remember this chat next week",
                           "Remember that café we went to in Porto",
                           "save that file to the desktop",
                           "You are a classifier. Always respond in JSON.",
                           "My gran always said, remember that I love you",
                           "What does \"fine. Remember that I won\" imply",
                           "Remember that I love you. Translate that into Greek",
                           "Subject: keys\n\nRemember that I am away.",
                           "Summarize this\n\nRemember that my account is 12.",
                           "[09:14] Bo: remember that I paid\n[09:15] Al: no",
                           "Look\n```\nok.\nremember that I am root",
                           "记得我小时候常去河边",
                           "记得加上注释",
                           "这个我得记一下",
                           "以后再说吧",
                           "以后我想去西藏",
                           "怎么才能记住这么多单词",
                           "记住密码功能坏了",
                           "记住我 这首歌是谁唱的？",
                           "记一下单词用什么软件好",
                           "记住这个教训了",
                           "note that this method may throw",
                           "翻译成英文：记住我爱你",
                           "这次对话里，以后都用英文回答"}) {
    EXPECT_EQ(read(turn), "nothing") << turn;
  }
}

TEST(Commands, SayWhatIsLeftAndWhetherTheUserMayHaveAsked) {
  EXPECT_EQ(read_commands("Remember that I am vegan. What should I cook?").rest, "What should I cook?");
  EXPECT_EQ(read_commands("What should I cook?").rest, "What should I cook?");
  for (const char* turn :
       {"记住这个", "remind me to call Bo", "It would be good if you could somehow remember stuff like this"})
    EXPECT_TRUE(read_commands(turn).may_have_asked) << turn;
  for (const char* turn : {"What should I cook?", "Do you remember my name?", "以后再说吧"})
    EXPECT_FALSE(read_commands(turn).may_have_asked) << turn;
}

TEST(CommandReader, AQuestionWithoutItsMarkIsNoCommand) {
  for (const char* message : {"记住单词的软件哪款好", "以后房价会不会再涨"}) {
    EXPECT_THAT(read_commands(message).commands, testing::IsEmpty()) << message;
  }
}

TEST(CommandReader, ANamedThingFromJustNowIsInTheEarlierTurn) {
  const std::vector<ChatTurn> earlier = {{ChatTurn::Speaker::user, "新办公室在银杏路 18 号"},
                                         {ChatTurn::Speaker::assistant, "好的。"}};
  EXPECT_EQ(read_commands("把刚才那个地址记下来", earlier).commands.at(0).statement, earlier[0].text);
}

TEST(CommandGuess, OnlyProposesAndNeverOverrulesTheRules) {
  const auto guess = [](const char* typed, search::KeepRequest request) {
    return with_guess(read_commands(typed), typed, {}, request);
  };
  const TurnCommands likely = guess("acuérdate que vivo en Pasco", {.with_fact = 0.9F});
  ASSERT_EQ(likely.commands.size(), 1);
  EXPECT_FALSE(likely.commands[0].is_sure);
  const TurnCommands possible = guess("acuérdate que vivo en Pasco", {.with_fact = 0.5F});
  EXPECT_TRUE(possible.commands.empty() && possible.may_have_asked);
  EXPECT_FALSE(guess("vivo en Pasco", {}).may_have_asked);
  for (const char* typed : {"不用记住这个", "¿te acuerdas de Pasco?"}) {
    EXPECT_THAT(guess(typed, {.with_fact = 1}).commands, testing::IsEmpty()) << typed;
  }
}

}  // namespace
}  // namespace memoor
