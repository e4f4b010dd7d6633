"""Work items, hand-off cards and claims on paths.

`formats.board.Board` reads the files, and `rules.deciding.decide` works out a change to them with no database.
`actions.perform` makes one as an agent, and asks nobody first. `rules.hands` holds a tool to a card.
"""
