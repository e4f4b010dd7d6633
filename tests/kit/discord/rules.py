"""What Discord enforces and simcord does not, in front of simcord's own routes."""

import re
from datetime import timedelta

from discord import ApplicationFlags
from simcord.backend import serializers
from simcord.backend.access import channel_accessible
from simcord.backend.errors import BackendError
from simcord.http import router

MEMBERS = ApplicationFlags(gateway_guild_members_limited=True).value
CONTENT = ApplicationFlags(gateway_message_content_limited=True).value
_NONCE_LIFE = timedelta(minutes=3)


class Rules:
    def __init__(self, world):
        self.world, self.state = world, world.state
        # The privileged intents that are switched on in the developer portal.
        self.flags = MEMBERS | CONTENT
        self.closed_to_direct = set()
        self.opening_too_fast = False
        self.upload_bytes = 10 * 2**20
        self._nonces = {}

    def answer(self, method, path, body, query, files=()):
        def plain(**instead):
            return router.dispatch(self.state, method, path, json=body, params=query | instead, files=list(files))

        if files:
            self._may_upload(int(path.split("/")[2]), body, files)

        for pattern, rule in (
            (r"GET /oauth2/applications/@me", self._application),
            (r"GET /guilds/\d+/members", self._members),
            (r"GET /guilds/\d+/threads/active", self._active_threads),
            (r"GET /guilds/\d+", self._guild),
            (r"GET /channels/(\d+)/messages", self._history),
            (r"GET /channels/\d+/messages/\d+/reactions/.+", self._reactions),
            (r"GET /channels/\d+/threads/archived/public", self._archived_threads),
            (r"POST /channels/(\d+)/messages", self._send),
            (r"POST /channels/\d+/messages/(\d+)/threads", self._open_thread),
            (r"POST /channels/\d+/threads", self._forum_post),
            (r"PATCH /channels/(\d+)/messages/\d+", self._edit),
            (r"PATCH /channels/(\d+)", self._wake),
            (r"POST /users/@me/channels", self._open_direct),
            (r"POST /webhooks/\d+/(.+)", self._follow_up),
            (r"PUT /applications/\d+/commands", self._commands),
        ):
            if found := re.fullmatch(pattern, f"{method} {path}"):
                return rule(plain, body or query, *found.groups())
        return plain()

    def _may_upload(self, channel, body, files):
        room = self.state.get_channel(channel)
        _require([int(each["id"]) for each in body.get("message", body)["attachments"]] == list(range(len(files))))
        if any(len(file.fp.getvalue()) > self.upload_bytes for file in files):
            raise BackendError(413, 40005, "Request entity too large")
        if room.guild_id:
            self.state.require_permissions(room.guild_id, int(self.world.bot), channel, "attach_files")

    def _application(self, plain, _):
        return plain() | {"flags": self.flags}

    def _guild(self, plain, _):
        return {key: value for key, value in plain().items() if key not in ("members", "channels", "threads")}

    def _members(self, plain, query):
        if not self.flags & MEMBERS:
            raise BackendError(403, 50001, "Missing Access")
        _require(int(query["limit"]) <= 1000)
        return plain()

    def _active_threads(self, plain, _):
        listed = plain()
        seen = [t for t in listed["threads"] if channel_accessible(self.state, int(t["id"]), int(self.world.bot))]
        return listed | {"threads": seen}

    def _archived_threads(self, plain, query):
        def closed(thread):
            return thread["thread_metadata"]["archive_timestamp"]

        threads = [t for t in plain()["threads"] if closed(t) < query.get("before", "9")]
        limit = int(query["limit"])
        _require(limit <= 100)
        return {"threads": sorted(threads, key=closed)[::-1][:limit], "has_more": len(threads) > limit}

    def _history(self, plain, query, channel):
        _require(int(query["limit"]) <= 100)
        if self.state.get_channel(int(channel)).type == 15:
            raise BackendError(400, 50024, "Cannot execute action on this channel type")
        return plain()

    def _reactions(self, plain, query):
        _require(int(query["limit"]) <= 100)
        users = sorted(plain(), key=lambda user: int(user["id"]))
        return [user for user in users if int(user["id"]) > int(query.get("after", 0))][: int(query["limit"])]

    def _send(self, plain, body, channel):
        room, nonce = self.state.get_channel(int(channel)), body.get("nonce")
        _require(len(str(nonce)) <= 25)
        if room.type == 15:
            raise BackendError(400, 50008, "Cannot send messages in a non-text channel")
        if self.closed_to_direct & set(map(str, room.recipient_ids)):
            raise BackendError(403, 50007, "Cannot send messages to this user")
        self._refuse_if_locked(room)
        earlier, at = self._nonces.get(nonce, (None, None))
        if earlier and body.get("enforce_nonce") and self.world.time.now() - at < _NONCE_LIFE:
            return serializers.message_payload(self.state, self.state.get_message(room.id, earlier))
        message = plain()
        if nonce:
            self._nonces[nonce] = int(message["id"]), self.world.time.now()
        if room.is_thread:
            room.thread_metadata.archived = False
        return message

    def _open_direct(self, plain, _):
        if self.opening_too_fast:
            raise BackendError(400, 40003, "You are opening direct messages too fast")
        return plain()

    def _open_thread(self, plain, body, message):
        _require(1 <= len(body["name"].strip()) <= 100)
        if int(message) in self.state.channels:
            raise BackendError(400, 160004, "A thread has already been created for this message")
        return plain()

    def _forum_post(self, plain, _):
        """Its first message shares its id."""
        post = plain()
        thread = self.state.get_thread(int(post["id"]))
        first = self.state.messages[thread.id].pop(int(post["message"]["id"]))
        first.id = thread.last_message_id = thread.id
        self.state.messages[thread.id][first.id] = first
        return post | {"message": serializers.message_payload(self.state, first)}

    def _edit(self, plain, _, channel):
        room = self.state.get_channel(int(channel))
        if room.is_thread and room.thread_metadata.archived:
            raise BackendError(400, 50083, "Thread is archived")
        return plain()

    def _wake(self, _, body, channel):
        assert body == {"archived": False}
        self._refuse_if_locked(self.state.get_thread(int(channel)))
        return serializers.channel_payload(self.state, self.state.edit_channel(int(channel), {}, thread_metadata=body))

    def _follow_up(self, plain, _, token):
        try:
            record = self.state.interaction_by_token(token)
        except BackendError:
            raise BackendError(401, 50027, "Invalid Webhook Token") from None
        if not record.responded:
            raise BackendError(404, 10015, "Unknown Webhook")
        return plain()

    def _commands(self, plain, commands):
        for each in (c for command in commands if command["type"] == 1 for c in (command, *command["options"])):
            _require(re.fullmatch(r"[a-z0-9_-]{1,32}", each["name"]) and 1 <= len(each["description"]) <= 100)
        return plain()

    def _refuse_if_locked(self, room):
        if room.is_thread and room.thread_metadata.locked:
            raise BackendError(403, 160005, "Thread is locked")


def _require(holds):
    if not holds:
        raise BackendError(400, 50035, "Invalid Form Body")
