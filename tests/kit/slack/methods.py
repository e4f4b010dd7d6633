"""The Web API's methods. Each takes the workspace and the call's arguments."""

from decimal import Decimal

from tests.kit.slack.limits import check_blocks, check_text, require

# By name: the function, the scope (where * is the channel's kind), and the calls allowed in a minute.
METHODS = {}
_KINDS = {"public_channel": "channels", "private_channel": "groups", "mpim": "mpim", "im": "im"}


def method(name, scope=None, rate=50):
    def register(function):
        METHODS[name] = (function, scope, rate)
        return function

    return register


def _channel(slack, args, *, inside=True):
    channel = slack.channels.get(args.get("channel"))
    require(channel and (slack.bot in channel["members"] or not channel["is_private"]), "channel_not_found")
    require(slack.bot in channel["members"] or not inside, "not_in_channel")
    return channel


def _shown(channel):
    return {name: value for name, value in channel.items() if name not in ("members", "kind")}


def _message(slack, args, field="ts"):
    message = slack.messages.get((_channel(slack, args)["id"], args.get(field)))
    require(message, "message_not_found")
    return message


def _content(args, most):
    require(args.get("text") or args.get("blocks"), "no_text")
    require(len(args.get("text", "")) <= most, "msg_too_long")
    check_blocks(args.get("blocks") or [], 50)
    return {"text": ""} | {name: args[name] for name in ("text", "blocks", "metadata") if name in args}


def _page(slack, args, field, items):
    start = int(args.get("cursor") or 0)
    end = start + min(int(args.get("limit", 100)), slack.page_size)
    return {
        field: items[start:end],
        "response_metadata": {"next_cursor": str(end) if end < len(items) else ""},
    }


def _read(slack, args, messages, first=()):
    oldest = Decimal(args.get("oldest", 0))
    page = _page(slack, args, "messages", [message for message in messages if Decimal(message["ts"]) > oldest])
    hidden = ("reacted",) if args.get("include_all_metadata") in ("1", "true") else ("reacted", "metadata")
    shown = [{k: v for k, v in message.items() if k not in hidden} for message in (*first, *page["messages"])]
    return page | {"messages": shown}


@method("auth.test", rate=600)
def _auth(slack, args):
    return {"url": f"{slack.url}/", "team_id": slack.team, "user_id": slack.bot, "bot_id": slack.bot_id}


@method("apps.connections.open", rate=10)
def _connect(slack, args):
    slack.sockets.tickets.add(ticket := slack.new_id("ticket"))
    return {"url": f"{slack.url.replace('http', 'ws')}/link/{ticket}"}


@method("chat.postMessage", "chat:write", 60)
def _post(slack, args):
    channel, thread = _channel(slack, args)["id"], args.get("thread_ts")
    require(not thread or (channel, thread) in slack.messages, "thread_not_found")
    slack.statuses.pop((channel, thread), None)
    return {"channel": channel, "ts": slack.say(channel, slack.bot, thread=thread, **_content(args, 40_000))}


@method("chat.update", "chat:write")
def _update(slack, args):
    require(_message(slack, args)["user"] == slack.bot, "cant_update_message")
    content = _content(args, 4000)
    if args.get("parse") != "none":
        content["text"] = content["text"].replace("<", "&lt;").replace(">", "&gt;")
    slack.change(args["channel"], args["ts"], **content)
    return {"ts": args["ts"]}


@method("chat.delete", "chat:write")
def _delete(slack, args):
    require(_message(slack, args)["user"] == slack.bot, "cant_delete_message")
    slack.delete(args["channel"], args["ts"])
    return {}


@method("chat.postEphemeral", "chat:write", 100)
def _whisper(slack, args):
    require(args["user"] in _channel(slack, args)["members"], "user_not_in_channel")
    message = _content(args, 40_000) | {"ts": slack.stamp()}
    # One sent to a thread that has no replies is accepted, and shown nowhere.
    if not args.get("thread_ts") or slack.places[args["channel"], args["thread_ts"]]:
        slack.whispers[args["user"]].append(message)
    return {"message_ts": message["ts"]}


@method("conversations.history", "*:history")
def _history(slack, args):
    return _read(slack, args, reversed(slack.places[_channel(slack, args)["id"], None].values()))


@method("conversations.replies", "*:history")
def _replies(slack, args):
    place = (_channel(slack, args)["id"], args.get("ts"))
    require(place in slack.messages, "thread_not_found")
    return _read(slack, args, slack.places[place].values(), [slack.messages[place]])


@method("conversations.info", "*:read")
def _info(slack, args):
    channel = _channel(slack, args, inside=False)
    return {"channel": _shown(channel) | {"is_member": slack.bot in channel["members"]}}


@method("conversations.members", "*:read", 100)
def _members(slack, args):
    return _page(slack, args, "members", _channel(slack, args, inside=False)["members"])


@method("conversations.open", "im:write")
def _open(slack, args):
    require(args["users"] in slack.users, "user_not_found")
    require(not slack.users[args["users"]].get("deleted"), "user_disabled")
    return {"channel": {"id": slack.direct(args["users"])}}


@method("users.conversations", rate=20)
def _conversations(slack, args):
    kinds = [_KINDS[name] for name in args.get("types", "public_channel").split(",")]
    require(all(f"{kind}:read" in slack.scopes for kind in kinds), "missing_scope")
    found = [_shown(c) for c in slack.channels.values() if c["kind"] in kinds and slack.bot in c["members"]]
    return _page(slack, args, "channels", found)


@method("users.info", "users:read", 100)
def _user(slack, args):
    require(args["user"] in slack.users, "user_not_found")
    return {"user": slack.users[args["user"]]}


@method("users.list", "users:read", 20)
def _users(slack, args):
    return _page(slack, args, "members", [user for user in slack.users.values() if user["team_id"] == slack.team])


@method("usergroups.list", "usergroups:read", 20)
def _groups(slack, args):
    return {"usergroups": list(slack.groups.values())}


@method("usergroups.users.list", "usergroups:read", 20)
def _group(slack, args):
    require(args["usergroup"] in slack.groups, "no_such_subteam")
    return {"users": slack.groups[args["usergroup"]]["users"]}


@method("reactions.get", "reactions:read")
def _reactions(slack, args):
    reacted = _message(slack, args, "timestamp").get("reacted", {})
    return {"message": {"reactions": [{"name": name, "users": users} for name, users in reacted.items() if users]}}


@method("files.info", "files:read", 100)
def _file(slack, args):
    require(args["file"] in slack.files, "file_not_found")
    return {"file": slack.files[args["file"]][0]}


@method("files.getUploadURLExternal", "files:write", 100)
def _slot(slack, args):
    require(args.get("filename") and int(args.get("length", 0)) > 1, "invalid_arguments")
    slack.uploads[file := slack.new_id("F")] = {"name": args["filename"], "size": int(args["length"])}
    return {"file_id": file, "upload_url": f"{slack.url}/upload/{file}"}


@method("files.completeUploadExternal", "files:write", 100)
def _share(slack, args):
    channel = _channel(slack, {"channel": args.get("channel_id")})["id"]
    [file] = [slack.uploads.pop(each["id"], {}) for each in args["files"]]
    require(len(file.get("content", "")) == file.get("size"), "file_not_found")
    slack.say(channel, slack.bot, "", args.get("thread_ts"), files=slack.upload(file["name"], file["content"])["files"])
    return {}


@method("assistant.threads.setStatus", "chat:write", 600)
def _status(slack, args):
    require(slack.has_status_line, "method_deprecated")
    place = _channel(slack, {"channel": args.get("channel_id")})["id"], args.get("thread_ts")
    require(place in slack.messages, "invalid_thread_ts")
    slack.statuses[place] = args["status"]
    return {}


@method("views.open", rate=100)
def _form(slack, args):
    user, issued = slack.triggers.pop(args.get("trigger_id"), (None, 0))
    require(user and slack.now() - issued <= 3, "expired_trigger_id")
    view = args["view"]
    for name in ("title", "submit", "close"):
        check_text(view[name], 24)
    require(len(view["private_metadata"]) <= 3000, "invalid_arguments")
    check_blocks(view["blocks"], 100)
    slack.forms[user] = view
    return {}


@method("views.publish", rate=100)
def _home(slack, args):
    check_blocks(args["view"]["blocks"], 100)
    slack.homes[args["user_id"]] = args["view"]
    return {}
