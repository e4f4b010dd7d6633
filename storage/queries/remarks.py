from minutebook.storage.queries.rows import Rows
from minutebook.storage.records.remarks import Cue, Remark
from minutebook.storage.tables.remarks import CueRow, RemarkRow


class Remarks(Rows[Remark], row=RemarkRow, record=Remark):
    pass


class Cues(Rows[Cue], row=CueRow, record=Cue):
    pass
