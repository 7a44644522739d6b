"""Work lists as terminal systems and spreadsheets export them: read right, or refused by row."""

import datetime
import zipfile
from importlib.resources import files

import openpyxl
import pytest

import moo_dispatch as md
from moo_dispatch.reading.scenarios import read_inputs
from moo_dispatch.reading.spelling import Spelling

TERMINAL = files("moo_dispatch.planning") / "template.toml"
HEADER = ["Crane", "Block", "Type", "Vessel", "Vessel Bay"]
ROWS = [["K1", f"Y{n % 2}", "LOAD", "ADA", 4] for n in range(3)] + [["K2", "Y2", "D", "BEA", 8]] * 2


@pytest.fixture
def read(tmp_path):
    def read(text, terminal=None, **spelling):
        (tmp_path / "list.csv").write_text(text, encoding="utf-8")
        return read_inputs(terminal, tmp_path / "list.csv", Spelling(**spelling))

    return read


def blocks(reading):
    return [reading.scenario.terminal.blocks[at].name for at in reading.scenario.work.block]


@pytest.mark.parametrize(
    "rows",
    [
        ["K,A,L,", 'K,A,L,"heavy', "K,B,D,", "K,B,D,"],
        ["K,A,L,", 'K,A,L,"heavy', "K,B,D"],
        ["K,A,L,cold", 'K,A,L,"', "K,B,D,", 'K,B,D,"'],
        ["K,A,L,cold", 'K,A,L,"', 'K,B,D,"'],
        ["K,A,L,", 'K,A,L,"heavy', *["K,B,D,"] * 20_000],
    ],
)
def test_a_stray_quote_never_swallows_rows(rows, read):
    with pytest.raises(md.InputError, match="row 3: a quotation mark"):
        read("\n".join(["crane,block,type,note", *rows]))


def test_remarks_may_run_over_lines_and_hold_quotes(read):
    text = 'crane,block,type,note\nK,A,L,"cold,\nheavy"\nK,B,L,40" high\nK,C,L,"last'
    assert blocks(read(text)) == ["A", "B", "C"]


def test_seaports_do_not_stand_in_for_cranes_and_blocks(read):
    text = "Gantry,Stack,Type,Source,Destination\nK1,A,D,Oslo,Riga\nK2,B,D,Oslo,Riga"
    reading = read(text, columns={"crane": "Gantry", "block": "Stack"})
    assert "2 tasks, 2 cranes, 2 blocks" in reading.found
    assert "not used: 'Source', 'Destination'" in reading.found
    assert blocks(read(text.replace("Gantry,Stack", "Crane,Block"))) == ["A", "B"]
    with pytest.raises(md.InputError, match=r"row 2: its crane is 'K1'.*block=HEADING"):
        read(text, columns={"crane": "Gantry"})


def test_a_sequence_may_start_again_for_each_vessel_and_may_be_text(read):
    header = "crane,type,vessel,sequence,block\n"
    text = header + "K,L,ZED,2,b\nK,L,ADA,1,c\nK,L,ZED,1,a\nK,L,ADA,2,d"
    assert blocks(read(text)) == ["a", "b", "c", "d"]
    assert blocks(read(header + "K,L,A,K_10,c\nK,L,A,k_9,b\nK,L,A,K_01,a")) == ["a", "b", "c"]
    with pytest.raises(md.InputError, match="row 6: its sequence '2' is also row 5's"):
        read(text + "\nK,L,ADA,2,e")


def test_the_end_that_is_a_crane_gives_the_type(read):
    text = "Origin,Destination\nQC1,B1\nA2,QC1"
    assert read(text, TERMINAL).scenario.work.is_load == (False, True)
    with pytest.raises(md.InputError, match=r"row 4: .*neither end"):
        read(text + "\nA1,A2", TERMINAL)


@pytest.mark.parametrize("terminal", [None, TERMINAL])
def test_yard_positions_are_refused_until_their_form_is_named(terminal, read):
    text = "crane,block,type\nQC1,B2-07-1,L\nQC1,B2-30-4,L"
    with pytest.raises(md.InputError, match=r"row 2: .*--positions 'block-bay'"):
        read(text, terminal)
    for written, form in ((text, "block-bay"), (text.replace("-", ""), "block2bay2")):
        reading = read(written, terminal, positions=form)
        assert (blocks(reading), reading.scenario.work.block_bay) == (["B2", "B2"], (7, 30))


def test_stowage_numbers_are_read_by_the_option_that_the_refusal_names(read):
    text = "crane,block,type,vessel bay\nQC1,A1,L,01\nQC1,A1,L,\nQC1,A1,L,03\nQC1,A1,L,54"
    with pytest.raises(md.InputError, match=r"row 5: .*--stowage-bays"):
        read(text, TERMINAL)
    assert read(text, TERMINAL, stowage_bays=True).scenario.work.vessel_bay == (1, 1, 1, 14)


def test_other_kinds_of_move_are_skipped_on_request_and_counted(read):
    text = "crane,block,type\nK,A,L\n,A,Gate\nK,A,Shift\n,B,Gate"
    with pytest.raises(md.InputError, match=r"row 3: .*--skip-codes 'Gate,Shift'"):
        read(text)
    found = read(text, skip_codes=("gate", "shift")).found
    assert "1 task, 1 crane, 1 block, 1 vessel. Rows skipped: 2 'Gate', 1 'Shift'." in found


@pytest.mark.parametrize(
    ("cell", "why"),
    [("#REF!", "error"), ("3-Feb", "date"), ('""""', "ditto"), ("", "vessel is empty")],
)
def test_what_a_spreadsheet_left_in_a_cell_is_no_name(cell, why, read):
    with pytest.raises(md.InputError, match=f"row 3: .*{why}"):
        read(f"crane,block,type,vessel\nK,A,L,ADA\nK,A,L,{cell}")


def test_a_scenarios_headings_need_not_be_in_every_file(read, tmp_path):
    (own := tmp_path / "own.toml").write_text(
        "format_version = 1\n[work_list.columns]\nblock = 'Stack'\ntruck = 'TT'"
    )
    for header in ("crane,stack,type", "crane,block,type"):
        assert blocks(read(f"{header}\nK,A,L", own)) == ["A"]
    own.write_text(own.read_text().replace("truck", "lorry"))
    with pytest.raises(md.InputError, match=r"own\.toml: work_list: unknown field 'lorry'"):
        read("", own)


def test_options_for_a_work_list_are_refused_without_one(cli):
    code, _, message = cli("evaluate", "dedicated", "--columns", "crane=CHE")
    assert (code, "--columns is for a --work-list" in message) == (2, True)


@pytest.fixture
def workbook(tmp_path):
    def read(change=lambda _: None):
        book = openpyxl.Workbook()
        for row in [HEADER, *ROWS]:
            book.active.append(row)
        change(book.active)
        book.save(tmp_path / "list.xlsx")
        return md.scenario(work_list=tmp_path / "list.xlsx").work

    return read


def hidden_copy(sheet):
    sheet.parent.copy_worksheet(sheet).sheet_state = "hidden"


@pytest.mark.parametrize(
    "change",
    [
        lambda sheet: [sheet.merge_cells(cells) for cells in ("D2:D4", "E2:E4", "A5:A6")],
        lambda sheet: sheet.cell(2, 2, "Y0_x000D_"),
        lambda sheet: sheet.cell(3, 7, "=1+1"),
        lambda sheet: sheet.parent.create_sheet("Blank").append(HEADER),
        hidden_copy,
    ],
)
def test_an_untidy_workbook_reads_as_a_plain_one(change, workbook):
    assert workbook(change) == workbook()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda sheet: sheet.cell(3, 2, "#N/A"), "row 3: its block '#N/A'"),
        (lambda sheet: sheet.cell(3, 5, "#DIV/0!"), "row 3: its vessel bay '#DIV/0!'"),
        (lambda sheet: sheet.cell(3, 2, datetime.date(2030, 3, 4)), "row 3: .* is a date"),
        (lambda sheet: sheet.cell(3, 5, "=2*2"), "row 3: .* no saved value"),
        (lambda sheet: sheet.append([f"={c}2" for c in "ABCDE"]), "row 7: .* no saved value"),
        (lambda sheet: sheet.parent.copy_worksheet(sheet), "hide all but one"),
        (lambda sheet: sheet.cell(1_000_000, 16_000, "x"), "stray cells"),
    ],
)
def test_a_workbook_that_would_be_misread_is_refused(change, message, workbook):
    with pytest.raises(md.InputError, match=message):
        workbook(change)


def test_an_open_document_reads_as_a_workbook_does(workbook, tmp_path):
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    cells = ("".join(map(cell.format, row)) for row in [HEADER, *ROWS])
    rows = "".join(map("<table:table-row>{}</table:table-row>".format, cells))
    with zipfile.ZipFile(tmp_path / "list.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr("content.xml", f'<table:table table:name="S">{rows}</table:table>')
    assert md.scenario(work_list=tmp_path / "list.ods").work == workbook()
    (tmp_path / "list.xls").write_text("crane,block,type")
    with pytest.raises(md.InputError, match="can't be read as a workbook"):
        md.scenario(work_list=tmp_path / "list.xls")
