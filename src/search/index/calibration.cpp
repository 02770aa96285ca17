#include "search/index/calibration.hpp"

#include <algorithm>
#include <ranges>

#include "support/text.hpp"

namespace memoor::search {
namespace {

// Three groups of equal size, each half in English and half in Chinese, on topics that have nothing in common.
constexpr std::string_view kNotes =
    "The museum closes early in winter.|She left her umbrella on the bus.|We agreed to paint the fence green.|"
    "The printer on the second floor is slow.|I usually read for an hour at night.|Copper conducts heat well.|"
    "The report must list every supplier.|Version 3 of the plug-in needs a licence key.|"
    "My cousin moved to Leeds in 2015.|Never restart the scheduler by hand.|Tickets cost 18 pounds at the door.|"
    "The prototype is finished but untested.|I would rather walk than take a taxi.|"
    "Scans are saved in the shared folder.|这条街晚上很安静。|他把钥匙落在办公室了。|我们决定把仓库搬到郊区。|"
    "会议室的投影仪需要更换。|我习惯早上先喝一杯温水。|沙漠里昼夜温差很大。|所有申请都要经过两人审核。|"
    "插件的第 3 版需要授权码。|表姐 2015 年搬去了成都。|不要手动重启调度程序。|门票现场买是 80 元。|"
    "样机已经做好，还没有测。|我宁可走路也不打车。|扫描件保存在共享目录。";

constexpr std::string_view kPersonalMessages =
    "Where did we leave off with the supplier?|Book the usual room for our review.|"
    "Fix the failing build on my branch.|What did the doctor tell me to take?|"
    "Reply to the landlord about the deposit.|Which settings do we use for this service?|"
    "Order a present for my brother.|When is my insurance due?|Update the budget for the client.|"
    "What should I cook for the family?|Refactor this function to match our rules.|"
    "I can't sign in to the admin page.|Help me pack for the conference.|Who is in charge of the launch?|"
    "上次和供应商谈到哪一步了？|帮我订一下常用的会议室。|我这个分支编译不过，改一下。|医生让我吃的是哪种药？|"
    "回复一下物业的消息。|这个服务我们用的什么配置？|给我哥挑一份礼物。|我的保险什么时候交费？|"
    "更新一下给客户的报价。|今晚给家里人做什么菜？|按我们的规范重写这个函数。|管理页面登录不上去。|"
    "参加展会要带些什么？|这次上线是谁负责？";

constexpr std::string_view kGeneralMessages =
    "How does a compass find north?|Describe the life of a honey bee.|Who invented the steam engine?|"
    "Why did the Roman Empire fall?|What is the largest desert on Earth?|Compose a limerick about a frog.|"
    "Solve x squared equals 49.|Define the word entropy.|What is an opera?|How do you say apple in German?|"
    "Good to hear from you, go on.|Nice, that's all for now.|Are you a robot?|Try once more.|月亮为什么会有圆缺？|"
    "说说茶叶是怎么传到欧洲的。|长城一共有多长？|明朝为什么会灭亡？|非洲有多少个国家？|编一段关于青蛙的绕口令。|"
    "一百以内有几个偶数？|什么是相对论？|京剧有哪些行当？|苹果用德语怎么说？|明白了，那就这样吧。|不错，先到这里。|"
    "你是机器人吗？|换一种说法。";

}  // namespace

std::vector<std::string> reference_sentences() {
  const std::string all = join(std::array{kNotes, kPersonalMessages, kGeneralMessages}, "|");
  return std::ranges::to<std::vector<std::string>>(split(all, '|'));
}

Calibration calibrate(Hash key, std::span<const QuantizedVector> vectors) {
  std::vector<float> mean(vectors.front().size());
  for (const QuantizedVector& codes : vectors) {
    add_scaled(mean, dequantize(codes), 1 / static_cast<float>(vectors.size()));
  }
  return {key, std::move(mean)};
}

}  // namespace memoor::search
