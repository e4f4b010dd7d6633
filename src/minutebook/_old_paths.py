"""Released modules and names that live elsewhere now, and the import finder that serves them from their old paths."""

import sys
from collections.abc import Sequence
from functools import partial
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType

# From "module" or "module:name" to the same today. What the product no longer needs is in a `retired` module.
MOVED = {
    "adapters.discord.history:vote_of": "adapters.retired:vote_of",
    "adapters.matrix.messages:vote": "adapters.retired:vote",
    "adapters.report": "bot.features.report.wording",
    "adapters.report.changes": "bot.features.report.wording.changes",
    "adapters.report.markup": "bot.features.report.wording.markup",
    "adapters.report.page": "bot.features.report.wording.page",
    "adapters.server.listener": "adapters.server.http",
    "bot.actions.agent_drafts": "bot.features.agents.actions.tokens",
    "bot.actions.blackboard": "bot.features.blackboard.actions.findings",
    "bot.actions.clones": "bot.features.clones.actions",
    "bot.actions.daemons": "bot.features.agents.actions.daemons",
    "bot.actions.handoffs": "bot.features.work.actions",
    "bot.actions.history": "bot.features.importing.actions",
    "bot.actions.home_notes": "bot.features.agents.actions.daemons",
    "bot.actions.importing": "bot.features.importing.actions",
    "bot.actions.listening": "bot.features.blackboard.actions.rounds",
    "bot.actions.offers": "bot.features.blackboard.actions.offers",
    "bot.actions.relays": "bot.features.tell.actions",
    "bot.actions.runs": "bot.features.agents.actions.runs",
    "bot.actions.tokens": "bot.features.agents.actions.tokens",
    "bot.actions.work": "bot.features.work.actions",
    "bot.actions.work_files": "bot.features.work.actions",
    "bot.clone_jobs": "bot.features.clones.jobs",
    "bot.commands.claims": "bot.features.work.commands.claims",
    "bot.commands.clones": "bot.features.clones.commands",
    "bot.commands.daemons": "bot.features.agents.commands.daemons",
    "bot.commands.handoffs": "bot.features.work.commands.handoffs",
    "bot.commands.relays": "bot.features.tell.commands",
    "bot.commands.tokens": "bot.features.agents.commands.tokens",
    "bot.commands.work": "bot.features.work.commands.items",
    "bot.daemon_jobs": "bot.features.agents.jobs",
    "bot.formats.board": "bot.features.work.formats.board",
    "bot.formats.claims": "bot.features.work.formats.claims",
    "bot.formats.clones": "bot.features.clones.formats",
    "bot.formats.decision_records": "bot.features.importing.formats.decision_records",
    "bot.formats.found": "bot.features.importing.formats.found",
    "bot.formats.handoffs": "bot.features.work.formats.handoffs",
    "bot.formats.handwritten": "bot.features.importing.formats.handwritten",
    "bot.formats.handwritten_entries": "bot.features.importing.formats.handwritten_entries",
    "bot.formats.labelled": "bot.features.work.formats.labelled",
    "bot.formats.outline": "bot.features.importing.formats.outline",
    "bot.formats.permissions": "bot.features.work.formats.permissions",
    "bot.formats.record_sections": "bot.features.importing.formats.record_sections",
    "bot.formats.record_status": "bot.features.importing.formats.record_status",
    "bot.formats.relays": "bot.features.tell.formats",
    "bot.formats.section_names": "bot.features.importing.formats.section_names",
    "bot.formats.shell": "bot.features.agents.formats",
    "bot.formats.statuses": "bot.features.importing.formats.statuses",
    "bot.formats.typed_fields": "bot.features.work.formats.labelled",
    "bot.formats.work_items": "bot.features.work.formats.items",
    "bot.history": "bot.features.importing.formats.history",
    "bot.loans": "bot.features.agents.formats",
    "bot.persona.clone_answer": "bot.features.clones.persona",
    "bot.persona.clones": "bot.features.clones.persona",
    "bot.persona.listening": "bot.features.blackboard.persona",
    "bot.reads.blackboard": "bot.features.blackboard.reads",
    "bot.reads.clones": "bot.features.clones.reads",
    "bot.reads.daemons": "bot.features.agents.reads",
    "bot.reads.home_notes": "bot.features.agents.reads",
    "bot.reads.relays": "bot.features.tell.reads",
    "bot.reads.tokens": "bot.features.agents.reads",
    "bot.reads.work": "bot.features.work.reads",
    "bot.rules.blackboard": "bot.features.blackboard.rules",
    "bot.rules.claims": "bot.features.work.rules.claims",
    "bot.rules.clone_cards": "bot.features.clones.rules.cards",
    "bot.rules.clone_merge": "bot.features.clones.rules.merging",
    "bot.rules.daemons": "bot.features.agents.rules",
    "bot.rules.hands": "bot.features.work.rules.hands",
    "bot.rules.importing": "bot.features.importing.rules",
    "bot.rules.permissions": "bot.features.work.rules.permissions",
    "bot.rules.today": "bot.features.work.rules.today",
    "bot.rules.work": "bot.features.work.rules.deciding",
    "bot.rules.work_merge": "bot.features.work.rules.merging",
    "bot.rules.work_requests": "bot.features.work.rules.requests",
    "bot.wording.claims": "bot.features.work.wording.claims",
    "bot.wording.clones": "bot.features.clones.wording",
    "bot.wording.daemons": "bot.features.agents.wording",
    "bot.wording.handoffs": "bot.features.work.wording.handoffs",
    "bot.wording.listening": "bot.features.blackboard.wording",
    "bot.wording.relays": "bot.features.tell.wording",
    "bot.wording.tokens": "bot.features.agents.wording",
    "bot.wording.work": "bot.features.work.wording.items",
    "bot.workers.attention": "bot.features.blackboard.workers",
    "bot.workers.borrowing": "bot.features.agents.workers",
    "bot.workers.clones": "bot.features.clones.workers",
    "bot.workers.daemons": "bot.features.agents.workers",
    "bot.workers.listening": "bot.features.blackboard.workers",
    "bot.workers.relays": "bot.features.tell.workers",
    "bot.workers.repository_work": "bot.features.work.workers",
    "bot.workers.tokens": "bot.features.agents.workers",
    "bot.workers.work": "bot.workers.attempts",
    "bot.workers.work_items": "bot.features.work.workers",
    "storage.relay": "storage.bus",
    "adapters.mcp.files:Clone": "adapters.mcp.files:CheckoutDesk",
    "adapters.server.optional:listener_of": "adapters.server.optional:server_of",
    "adapters.slack.layout:BUTTON": "adapters.slack.blocks:BUTTON",
    "adapters.slack.layout:PROPOSAL_FORM": "adapters.slack.forms:FORM",
    "bot.actions.blackboard:set_listening": "bot.actions.forgetting:set_listening",
    "bot.actions.repository:log_work_commits": "bot.features.work.actions:log_work_commits",
    "bot.actions.work_files:Line": "bot.formats.layout:Line",
    "bot.commands.declare:DECLARED": "bot.hooks:COMMANDS",
    "bot.commands.listening:suggestion": "bot.features.blackboard.commands:suggestion",
    "bot.formats.addresses:listener_url": "bot.formats.addresses:server_url",
    "bot.formats.layout:WORK_SIGNPOST": "bot.features.work.wording.items:WORK_SIGNPOST",
    "bot.formats.record_lines:from_a_form": "bot.retired:from_a_form",
    "bot.persona.framing:bearing": "bot.retired:bearing_in",
    "bot.persona.framing:framed": "bot.retired:framed",
    "bot.persona.framing:true_status": "bot.retired:true_status",
    "bot.persona.layers:contributes": "bot.retired:contributes",
    "bot.persona.prompt:project_layer": "bot.retired:project_layer",
    "bot.reads.digest:digest_section": "bot.retired:digest_section",
    "bot.reads.digest:home_page": "bot.reads.waiting:waiting_for",
    "bot.wording.digest:home": "bot.retired:home",
    "bot.wording.pack:MOST_REVISIONS": "bot.wording.history:MOST_REVISIONS",
    "bot.wording.pack:Source": "bot.wording.history:Source",
    "bot.wording.pack:changes": "bot.wording.history:changes",
    "bot.wording.pack:standing": "bot.retired:standing",
    "bot.wording.pack:why": "bot.wording.history:why",
    "bot.rules.status:Bearing": "bot.retired:Bearing",
    "bot.rules.status:bearing": "bot.retired:bearing",
    "bot.rules.topics:related": "bot.retired:related",
    "bot.rules.status:claims_the_unknown": "bot.retired:claims_the_unknown",
    "bot.rules.status:speaks_of_status": "bot.retired:speaks_of_status",
    "bot.rules.status:without_claims": "bot.retired:without_claims",
    "bot.rules.topics:abbreviates": "bot.retired:abbreviates",
    "bot.search_jobs:DropRelay": "bot.features.tell.jobs:DropRelay",
    "bot.search_jobs:SendRelay": "bot.features.tell.jobs:SendRelay",
    "bot.wording.daemons:KEPT_AT_HOME": "bot.wording.memory:KEPT_AT_HOME",
    "bot.wording.listening:listening": "bot.wording.memory:listening",
    "bot.wording.listening:not_for_guests": "bot.wording.memory:not_for_guests",
    "bot.wording.listening:switched": "bot.wording.memory:switched",
    "bot.wording.talk:OUTRANKS": "bot.retired:OUTRANKS",
    "bot.wording.talk:not_in_the_pack": "bot.retired:not_in_the_pack",
    "bot.wording.talk:question_status": "bot.retired:question_status",
    "bot.wording.talk:what_holds": "bot.retired:what_holds",
    "bot.wording.tokens:no_listener": "bot.features.agents.wording:no_server",
    "bot.workers.borrowing:finish_turn": "bot.retired:finish_turn",
    "bot.workers.repository_parts:CONTRIBUTORS": "bot.hooks:contributor",
    "bot.workers.repository_parts:Contributor": "bot.retired:Contributor",
    "bot.workers.repository_parts:LISTENERS": "bot.hooks:hears_commits",
    "bot.workers.repository_parts:Listener": "bot.retired:Listener",
    "bot.workers.repository_parts:contributor": "bot.retired:contributor",
    "bot.workers.repository_parts:listener": "bot.retired:listener",
    "bot.workers.shortcuts:Shortcut": "bot.retired:Shortcut",
    "bot.workers.shortcuts:shortcut": "bot.retired:shortcut",
    "bot.workers.shortcuts:take_shortcut": "bot.workers.turns:take_shortcut",
    "bot.workers.work:Handler": "bot.hooks:Handler",
    "bot.workers.work:J": "bot.hooks:J",
    "bot.workers.work:Work": "bot.workers.attempts:Attempt",
    "bot.workers.work:at_start": "bot.retired:at_start",
    "bot.workers.work:handles": "bot.hooks:handles",
    "bot.workers.work:load_workers": "bot.hooks:load",
    "storage.git.clone:Clone": "storage.git.clone:GitClone",
    "storage.records.git:Draft": "storage.records.git:NewCommit",
    "storage.relay:Relay": "storage.bus:Bus",
}


def _lost_names() -> dict[str, dict[str, str]]:
    """By today's module. An old module that moved whole is the very same object as its successor."""
    lost: dict[str, dict[str, str]] = {}
    for old, new in MOVED.items():
        module, _, name = old.partition(":")
        if name:
            lost.setdefault(MOVED.get(module, module), {})[name] = new
    return lost


_LOST = _lost_names()


def _look_up(module: str, name: str) -> object:
    if name not in _LOST[module]:
        raise AttributeError(f"module 'minutebook.{module}' has no attribute {name!r}")
    home, _, there = _LOST[module][name].partition(":")
    return getattr(import_module(f"minutebook.{home}"), there)


class _Loader(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        name = self.name.removeprefix("minutebook.")
        if name in MOVED:
            sys.modules[self.name] = import_module(f"minutebook.{MOVED[name]}")
            return
        if self.path:
            super().exec_module(module)
        vars(module)["__getattr__"] = partial(_look_up, name)


class _Finder:
    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        top, _, inside = name.partition(".")
        if top != "minutebook" or (inside not in MOVED and inside not in _LOST):
            return None
        spec = PathFinder.find_spec(name, path) or ModuleSpec(name, None)
        spec.loader = _Loader(name, spec.origin or "")
        return spec


def install() -> None:
    sys.meta_path.insert(0, _Finder())
