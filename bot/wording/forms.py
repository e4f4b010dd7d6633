"""Forms, filled in with what would be typed."""

from collections.abc import Mapping
from dataclasses import replace

from minutebook.bot.formats.record_lines import IN_A_FORM, Label, as_typed
from minutebook.bot.formats.wishes import Verb, Wish, read_wishes
from minutebook.bot.reply import Form, Input, Reply
from minutebook.bot.rules.changes import answered, removes
from minutebook.bot.wording.text import fenced, paragraphs, typed
from minutebook.storage.records.pack import Item, ItemChange, Kind, PurposeChange
from minutebook.storage.records.review import Draft
from minutebook.storage.records.talk import Errand

NOT_UNDERSTOOD = "I can't read this. Write it as one plain sentence."
SEARCH = Form("Search", "search", (Input("", "What are you looking for?", required=True),), "Search")


def new_proposal(text: str = "", values: Mapping[Label, str] | None = None) -> Form:
    example = "One sentence that will still be clear next year"
    first = Input("", "What should the team agree?", text, example, required=True, multiline=True)
    values = values or {}
    inputs = (
        Input(
            label.value,
            label.capitalize(),
            values.get(label, ""),
            IN_A_FORM.get(label, ""),
            multiline=label is Label.WHY or "\n" in values.get(label, ""),
        )
        for label in Label
        if label in IN_A_FORM or label in values
    )
    return Form("Propose a decision", "propose", (first, *inputs), "Propose")


def editing(draft: Draft) -> Form | None:
    """None for a draft that no text would give back, such as a removal or a change of the rules."""
    worded = [each for each in draft.changes if not removes(each)]
    new = [
        each.item
        for each in worded
        if isinstance(each, ItemChange) and not each.before and each.item.kind is Kind.DECISION
    ]
    replaced = {f"D{number}" for item in new for number in item.record.replaces}
    whole = len(new) + len(replaced) == len(draft.changes) and not answered(draft.changes)
    match worded:
        case [ItemChange(after=Item(kind=Kind.DECISION) as item)]:
            inputs = new_proposal(item.text, as_typed(item.record)).inputs
        case [ItemChange(after=Item(text=text)) | PurposeChange(after=text)]:
            inputs = (Input("", "Text", text, required=True, multiline=True),)
        case [_, _, *_] if whole:
            text = "\n".join(_typed(new_proposal(each.text, as_typed(each.record))) for each in new)
            inputs = (Input("", "The decisions, one a line", text, required=True, multiline=True),)
        case _:
            return None
    return Form("Edit the draft", f"redraft {draft.id}:", inputs, "Submit")


def revising(errand: Errand) -> Form | None:
    """Only for a card that would propose one new decision."""
    name, _, text = errand.commands[0].partition(" ")
    match read_wishes(text) if name == "propose" and len(errand.commands) == 1 else None:
        case [Wish(Verb.DECIDE, words, _, lines)]:
            values = {label: "\n".join(value for name, value in lines if name is label) for label, _ in lines}
            return replace(new_proposal(words, values), command=f"revise {errand.id}:")
    return None


def _typed(form: Form) -> str:
    return replace(form, command="").filled({})


def to_copy(form: Form) -> Reply:
    return Reply(paragraphs(f"Change this text, and send it as {typed(f'{form.command} TEXT')}.", fenced(_typed(form))))


def cannot_edit(draft: Draft) -> Reply:
    return Reply(f"This draft has no text to edit. Say {typed(f'discard {draft.id}')}, and propose what you want.")
