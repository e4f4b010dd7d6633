"""People on the test server. They send what Element sends, and share no code with the adapter."""

import asyncio
import io
from html import escape
from urllib.parse import quote
from uuid import uuid4

WAIT_SECONDS = 20


class Person:
    def __init__(self, session, url, name, account):
        self._session, self._url = session, url
        self._since = None
        self.name = name
        self.id, self.device, self.token = account["user_id"], account["device_id"], account["access_token"]

    async def call(self, method, *segments, version="v3", body=None, **query):
        address = f"{self._url}/_matrix/client/{version}/" + "/".join(quote(part, safe="") for part in segments)
        headers = {"Authorization": f"Bearer {self.token}"}
        body = None if method == "GET" else body or {}
        async with self._session.request(method, address, json=body, params=query, headers=headers) as answer:
            assert answer.ok, await answer.text()
            return await answer.json()

    async def create_room(self, *guests, encrypted=False, **options):
        encryption = {"type": "m.room.encryption", "content": {"algorithm": "m.megolm.v1.aes-sha2"}}
        body = {
            "invite": [guest.id for guest in guests],
            "initial_state": [encryption] * encrypted,
            **options,
        }
        return (await self.call("POST", "createRoom", body=body))["room_id"]

    async def invite(self, room, guest):
        await self.call("POST", "rooms", room, "invite", body={"user_id": guest.id})

    async def join(self, room):
        await self.call("POST", "rooms", room, "join")

    async def leave(self, room):
        await self.call("POST", "rooms", room, "leave")

    async def set_state(self, room, kind, content, key=""):
        await self.call("PUT", "rooms", room, "state", kind, key, body=content)

    async def promote(self, room, person, level):
        levels = await self.call("GET", "rooms", room, "state", "m.room.power_levels", "")
        levels["users"][person.id] = level
        await self.set_state(room, "m.room.power_levels", levels)

    async def send(self, room, content, kind="m.room.message"):
        return (await self.call("PUT", "rooms", room, "send", kind, uuid4().hex, body=content))["event_id"]

    async def say(self, room, text, *, to=(), naming=(), thread=None, reply_to=None, msgtype="m.text"):
        """Those in `to` are mentioned at the start, and those in `naming` where their names stand."""
        html = escape(text)
        for person in naming:
            html = html.replace(person.name, person.pill)
        content = {
            "msgtype": msgtype,
            "body": "".join(f"{person.name}: " for person in to) + text,
            "format": "org.matrix.custom.html",
            "formatted_body": "".join(f"{person.pill}: " for person in to) + html,
            "m.mentions": {"user_ids": [person.id for person in (*to, *naming)]},
        }
        if thread or reply_to:
            content["m.relates_to"] = {"m.in_reply_to": {"event_id": reply_to or thread}}
        if thread:
            content["m.relates_to"] |= {
                "rel_type": "m.thread",
                "event_id": thread,
                "is_falling_back": not reply_to,
            }
        return await self.send(room, content)

    @property
    def pill(self):
        return f'<a href="https://matrix.to/#/{self.id}">{self.name}</a>'

    async def edit(self, room, message, text, **extra):
        content = {
            "msgtype": "m.text",
            "body": f"* {text}",
            "m.new_content": {"msgtype": "m.text", "body": text, **extra},
            "m.relates_to": {"rel_type": "m.replace", "event_id": message},
        }
        return await self.send(room, content)

    async def react(self, room, message, emoji):
        relation = {"rel_type": "m.annotation", "event_id": message, "key": emoji}
        return await self.send(room, {"m.relates_to": relation}, "m.reaction")

    async def redact(self, room, event):
        await self.call("PUT", "rooms", room, "redact", event, uuid4().hex)

    async def attach(self, room, name, data):
        content = {"msgtype": "m.file", "body": name, "info": {"size": len(data)}}
        return await self.send(room, content | await self._upload(data))

    async def _upload(self, data):
        headers = {"Authorization": f"Bearer {self.token}"}
        async with self._session.post(f"{self._url}/_matrix/media/v3/upload", data=data, headers=headers) as answer:
            return {"url": (await answer.json())["content_uri"]}

    async def download(self, address):
        target = f"{self._url}/_matrix/client/v1/media/download/{address.removeprefix('mxc://')}"
        async with self._session.get(target, headers={"Authorization": f"Bearer {self.token}"}) as answer:
            assert answer.ok, await answer.text()
            return await answer.read()

    async def stored(self, room):
        """A room's events as the server holds them, oldest first."""
        return (await self.call("GET", "rooms", room, "messages", dir="b", limit=1000))["chunk"][::-1]

    async def events(self, room):
        return await self.stored(room)

    async def sees(self, room, sender):
        """Someone's messages by id, as this person's client shows them, with their edits applied."""
        shown = {}
        for event in await self.events(room):
            if event["sender"] == sender.id and event["type"] == "m.room.message" and event["content"]:
                relation = event["content"].get("m.relates_to", {})
                if relation.get("rel_type") != "m.replace":
                    shown[event["event_id"]] = {
                        **event["content"],
                        "thread": relation.get("event_id"),
                        "edits": [],
                    }
                elif original := shown.get(relation["event_id"]):
                    original |= event["content"]["m.new_content"]
                    original["edits"].append(event["event_id"])
        return shown

    async def pings(self):
        """The events that the server's push rules highlighted for this person."""
        found = await self.call("GET", "notifications", only="highlight", limit=100)
        return {notification["event"]["event_id"] for notification in found["notifications"]}

    async def notified(self):
        """The events that the server's push rules would send to this person's phone."""
        found = await self.call("GET", "notifications", limit=100)
        return {notification["event"]["event_id"] for notification in found["notifications"]}

    async def invitations(self):
        # A filter of its own keeps the server from answering out of its cache.
        only = f'{{"room":{{"timeline":{{"limit":1,"types":["{uuid4().hex}"]}},"state":{{"types":[]}}}}}}'
        return list((await self.call("GET", "sync", filter=only)).get("rooms", {}).get("invite", {}))

    async def until(self, look):
        """Look again whenever anything happens in this person's rooms, until there is something to see."""
        async with asyncio.timeout(WAIT_SECONDS):
            while not (found := await look()):
                await self._wait()
        return found

    async def _wait(self):
        since = {"since": self._since} if self._since else {}
        self._since = (await self.call("GET", "sync", timeout=1000, **since))["next_batch"]


class EncryptingPerson(Person):
    """Someone whose client is nio's own, with encryption on."""

    async def start(self):
        import nio
        from nio.store import SqliteMemoryStore

        self.client = nio.AsyncClient(self._url, config=nio.AsyncClientConfig(store=SqliteMemoryStore))
        self.client.restore_login(self.id, self.device, self.token)
        await self.client.keys_upload()

    async def _wait(self, milliseconds=1000):
        # An unused type in the filter keeps the server from answering out of its cache.
        await self.client.sync(milliseconds, {"presence": {"types": [uuid4().hex]}})
        if self.client.should_query_keys:
            await self.client.keys_query()

    async def send(self, room, content, kind="m.room.message"):
        await self._wait(0)
        return (await self.client.room_send(room, kind, content, ignore_unverified_devices=True)).event_id

    async def _upload(self, data):
        answer, keys = await self.client.upload(io.BytesIO(data), encrypt=True, filesize=len(data))
        return {"file": {"url": answer.content_uri, **keys}}

    async def events(self, room):
        import nio

        stored = await self.stored(room)
        await self._wait(0)
        parsed = [nio.Event.parse_event(event) for event in stored]
        return [
            ((isinstance(event, nio.MegolmEvent) and self.client.olm.decrypt_event(event, room)) or event).source
            for event in parsed
        ]
