"""Instructions belong only where there is no button."""

import re

# A button names the project and seals the text, as in `team/P4.1.ab12`, where a person types `P4`.
_EXACT = re.compile(r"[\w-]+/(\w+)[\w.-]*")


def _as_typed(command):
    """Without the address, and without what stands for the person's own words."""
    command = re.sub(r"^@Alex |:? (TEXT|REASON)$", "", command)
    return _EXACT.sub(r"\1", command)


def repeated(reply):
    """The commands that a reply spells out beside its own buttons for them."""
    pressed = {_as_typed(each.command) for each in reply.buttons}
    # A button that is sealed with one word, as in `mend policy team/ab12`.
    pressed |= {re.sub(r" (\S+/[0-9a-f]+|v\d+)$", "", each.command) for each in reply.buttons}
    drawn = "\n".join(each.text for each in reply.drawn(buttons=True))
    return [each for each in re.findall(r"`([^`\n]+)`", drawn) if _as_typed(each) in pressed]
