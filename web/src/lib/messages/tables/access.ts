// Messages about clients, tokens and sign-ins.

import type { Table } from "../table.ts";

export default {
  "client.add_again": "重新添加即可获得新令牌。",
  "client.ask_owner": "请让记忆库的所有者来做，或请其调整这个客户端的权限。",
  "client.bad_expiry": ["The expiry must be a date that is still to come.", "到期时间必须晚于现在。"],
  "client.bad_name": [
    "A client needs a name of up to 64 letters, digits, spaces and the signs ._@()+-",
    "客户端需要一个名称：最多 64 个字符，可用文字、数字、空格和 ._@()+- 这些符号。",
  ],
  "client.default_scope_outside": [
    "The default scope must be one of the scopes that this client may use.",
    "默认范围必须是这个客户端可访问的范围之一。",
  ],
  "client.expired": "客户端 {0} 已过期。",
  "client.extend_expiry": "请先延后它的到期时间。",
  "client.give_sensitive_at_most": [
    "They never leave this computer. Give it “Sensitive” at most.",
    "这些记忆不会离开这台电脑。最多可以开放到“敏感”。",
  ],
  "client.give_write_at_most": ["Give it “Add and change” at most.", "最多可以给它“可新增和修改”权限。"],
  "client.list_them": ["", ""],
  "client.name_after_program": [
    "Name it after the program that will use it, such as claude-desktop.",
    "可以用要接入的程序来命名，例如 claude-desktop。",
  ],
  "client.name_taken": "已经有名为 {0} 的客户端了。",
  "reads.old_version": "不能单独隐藏旧版本，请隐藏当前的记忆。",
  "reads.no_entry": ["This entry is too old, and has been deleted.{~0}", "这条记录已过保存期限，已被删除。{~0}"],
  "client.not_found": "没有名为 {0} 的客户端。",
  "client.oauth_no_upload": [
    "An app that connects by signing in cannot be given memories that are never uploaded.",
    "通过授权登录接入的应用不能读取“禁止上传”的记忆。",
  ],
  "client.oauth_owner": [
    "An app that connects by signing in cannot be an owner.",
    "通过授权登录接入的应用不能成为所有者。",
  ],
  "client.owner_has_no_limits": "所有者能看到全部内容，不能设置限制。",
  "client.reserved_name": "{0} 是 Memoor 自己使用的名称。",
  "client.revoked": "客户端 {0} 已被撤销。",
  "client.role_too_low": [
    "That takes the right “{0:role}”, and this client has “{2:role}”.{~1}",
    "这需要“{0:role}”权限，而这个客户端只有“{2:role}”权限。{~1}",
  ],
  "client.rotate_or_rename": [
    "Choose another name, or open that client to give it a new token.",
    "请换一个名称，或打开那个客户端生成新令牌。",
  ],
  "client.use_write_role": ["For a client with limits, choose “Add and change”.", "如需限制，请选择“可新增和修改”。"],
  "oauth.address_changed": "这个客户端连接之后，服务器的地址变了。",
  "oauth.bad_grant_type": [
    "The app asked for a way to sign in that Memoor does not offer.",
    "这个应用要求的登录方式，Memoor 不支持。",
  ],
  "oauth.bad_redirect_uris": ["The app gave no safe address to return to.", "这个应用没有提供安全的返回地址。"],
  "oauth.bad_registration": ["The app's request to register was malformed.", "这个应用的登记请求格式有误。"],
  "oauth.bad_resource": [
    "The app uses an address other than {0}{1}. If its address is the right one, start Memoor with that as `--public-url`.",
    "这个应用使用的地址不是 {0}{1}。如果它用的地址才是对的，请在启动 Memoor 时用 `--public-url` 指定。",
  ],
  "oauth.bad_response_type": [
    "The app asked for a way to sign in that Memoor does not offer.",
    "这个应用要求的登录方式，Memoor 不支持。",
  ],
  "oauth.client_revoked": "这个客户端已被所有者撤销，或已过期。",
  "oauth.code_reused": [
    "One approval was used twice, so the client is revoked to be safe.",
    "同一次授权被使用了两次，为安全起见已撤销这个客户端。",
  ],
  "oauth.denied": "所有者拒绝了连接。",
  "oauth.missing_parameter": ["The app's sign-in request was incomplete.{~0}", "这个应用的登录请求不完整。{~0}"],
  "oauth.not_a_form": ["The app's sign-in request was malformed.", "这个应用的登录请求格式有误。"],
  "oauth.pkce_required": [
    "The app did not use PKCE, the safe way to sign in that Memoor requires.",
    "这个应用没有使用 Memoor 要求的安全登录方式（PKCE）。",
  ],
  "oauth.refresh_token": ["Connect again in the app.", "请在应用里重新连接。"],
  "oauth.repeated_parameter": ["The app's sign-in request was malformed.{~0}", "这个应用的登录请求格式有误。{~0}"],
  "oauth.request_gone": "这次连接请求已过期，或已经处理过。",
  "oauth.stale_refresh_token": [
    "The app's sign-in was replaced or has expired. Connect again.",
    "这个应用的登录已被替换或已过期。请重新连接。",
  ],
  "oauth.start_again": "请在那个应用里重新发起连接。",
  "oauth.state_too_long": ["The app's sign-in request was too long.{~0}", "这个应用的登录请求太长。{~0}"],
  "oauth.unknown_access_token": ["The app's sign-in is unknown, or has expired.", "这个应用的登录无效或已过期。"],
  "oauth.unknown_client_id": ["The app is not registered here.", "这个应用没有在这里登记。"],
  "oauth.unknown_code": [
    "The app did not finish signing in in time. Connect again.",
    "这个应用没有及时完成登录。请重新连接。",
  ],
  "oauth.unknown_grant": [
    "The app's approval is unknown, or has ended. Connect again.",
    "这个应用的授权无效或已结束。请重新连接。",
  ],
  "oauth.unregistered_app": "这个应用没有在这里登记。请在应用里删除连接后重新添加。",
  "oauth.unregistered_redirect": [
    "The app asked to return to an address that it had not registered.",
    "这个应用要求返回一个它没有登记过的地址。",
  ],
  "oauth.wrong_redirect": [
    "The app changed its return address while signing in. Connect again.",
    "这个应用在登录途中更换了返回地址。请重新连接。",
  ],
  "oauth.wrong_resource": ["The app's sign-in is only for {0}.", "这个应用的登录只适用于 {0}。"],
  "oauth.wrong_secret": [
    "The app could not prove who it is. Remove its connection and add it again.",
    "这个应用没能证明自己的身份。请在应用里删除连接后重新添加。",
  ],
  "oauth.wrong_verifier": [
    "The app could not prove that it began this sign-in. Connect again.",
    "这个应用没能证明登录是它发起的。请重新连接。",
  ],
  "sign_in.bad_link": "这个登录链接无效：可能已用过、已过期，或生成它的一方已无权访问。",
  "sign_in.foreign_page": "只有 Memoor 自己的页面才能使用浏览器登录。",
  "sign_in.get_new_link": "运行 `memoor login` 可获得新链接，也可以在已登录的页面上生成。",
  "sign_in.list_them": ["", ""],
  "sign_in.no_server": "服务器没有运行，没有可登录的页面。",
  "sign_in.not_found": ["That sign-in is already gone.", "这个登录已不存在。"],
  "sign_in.required": "这个浏览器尚未登录。",
  "sign_in.start_server": "请运行 `memoor serve` 启动它，它会给出链接。",
  "token.ask_for_new": ["The owner can make a new one under Clients.", "所有者可以在“客户端”页面生成新令牌。"],
  "token.expired": "这个令牌已过期。",
  "token.misplaced": "令牌没有放在这个接口要求的位置。",
  "token.required": ["You need to sign in.", "需要先登录。"],
  "token.required_from_other_site": "从其他网站的页面访问需要令牌。",
  "token.required_through_proxy": ["You need to sign in when you come through a proxy.", "通过代理访问需要先登录。"],
  "token.revoked": "这个令牌已被撤销。",
  "token.send_bearer": ["Sign in again.", "请重新登录。"],
  "token.unknown": "这里没有这个令牌。",
} satisfies Table;
