"""Rosters as teachers type and save them, and as platforms export them."""

from pathlib import Path

import pytest

from arena.contest.roster import Person, name_key, read_roster, squashed_names
from arena.errors import ArenaError
from arena.spreadsheet import MOST_MEGABYTES, MOST_ROWS

PLAIN = "id,name,team\n007,Stüdent One,Red\n008,Student Two,\n"
PEOPLE = [Person("007", "Stüdent One", team="Red"), Person("008", "Student Two")]


def read(folder: Path, content: str | bytes, name: str = "roster.csv") -> list[Person]:
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return read_roster(folder / name)


@pytest.mark.parametrize(
    "content",
    [
        PLAIN,
        *(PLAIN.encode(name) for name in ("utf-8-sig", "utf-16", "utf-32")),
        *(PLAIN.replace("\n", ending) for ending in ("\r\n", "\r", "\n\n,,\n")),
        *(PLAIN.replace(",", separator) for separator in (";", "\t", ", ", " , ")),
        "sep=;\n" + PLAIN.replace(",", ";"),
        "Games, spring term\nName;A Teacher\n\n" + PLAIN.replace(",", ";"),
        PLAIN.replace("id,name,team", " ID ,Name,TEAM"),
        PLAIN.replace("008", "id,name,team\n008"),
        PLAIN.replace("007", '="007"').replace("008", "'008"),
        PLAIN.replace("ü", "u\u0308").replace(" Two", "\u00a0Two\u200b"),
        PLAIN.replace("Two,", "Two,-"),
        PLAIN.replace("Two,", "Two"),
    ],
)
def test_a_roster_is_the_same_however_it_is_saved(tmp_path: Path, content: str | bytes) -> None:
    assert read(tmp_path, content) == PEOPLE


def test_a_header_alone_is_nobody(tmp_path: Path) -> None:
    assert read(tmp_path, "id,name\n") == []


def test_a_team_has_one_spelling_and_one_alias_and_may_hold_namesakes(tmp_path: Path) -> None:
    content = "id,name,team,alias\n1,Student One,Team A,\n2,Student One,teama,Owl\n3,Three,,Fox\n"
    assert read(tmp_path, content) == [
        Person("1", "Student One", team="Team A", alias="Owl"),
        Person("2", "Student One", team="Team A", alias="Owl"),
        Person("3", "Three", alias="Fox"),
    ]


def test_full_width_letters_name_the_same_team(tmp_path: Path) -> None:
    people = read(tmp_path, "id,name,Team No.\n1,One,A1\n2,Two,\uff21\uff11")
    assert [person.team for person in people] == ["A1", "A1"]


def test_a_sheet_may_be_padded_to_its_last_row(tmp_path: Path) -> None:
    assert read(tmp_path, PLAIN + ",,\n" * 2**20) == PEOPLE


def test_a_name_column_may_hold_half_of_the_name(tmp_path: Path) -> None:
    content = "id,name,surname\n1,Student,One\n2,Student Two,Two\n"
    assert [person.name for person in read(tmp_path, content)] == ["Student One", "Student Two"]


def test_canvas_marks(tmp_path: Path) -> None:
    content = (
        "Student,ID,SIS User ID,SIS Login ID,Section,Bot (55)\n"
        ",,,,,Manual Posting\n"
        "    Points Possible,,,,,10.00\n"
        '"One, Student",101,007,one@example.org,A,9.00\n'
        '"Two, Student",102,,two,A,\n'
        f'"Student, Test",103,,{"ab" * 20},A,\n'
    )
    assert read(tmp_path, content) == [
        Person(
            "007", "Student One", "one@example.org", canvas_id="101", other_ids=("one@example.org",)
        ),
        Person("two", "Student Two", canvas_id="102"),
    ]


@pytest.mark.parametrize(
    ("content", "person"),
    [
        (
            "LastName,FirstName,ID,SIS Login ID\n    Points Possible,,,\nOne,Student,101,one",
            Person("one", "Student One", canvas_id="101"),
        ),
        (
            "nombre,canvas_user_id,user_id,login_id,secciones,group_name,canvas_group_id,group_id\n"
            '"One, Student",101,007,one,A,Red,5,',
            Person("007", "Student One", team="Red", canvas_id="101", other_ids=("one",)),
        ),
        (
            '"First name",Surname,"ID number",Institution,"Email address"\n'
            "Student,One,007,,one@example.org",
            Person("007", "Student One", "one@example.org"),
        ),
        (
            "First name,Last name,Email address,Team\nStudent,One,one@example.org,Red",
            Person("one@example.org", "Student One", "one@example.org", "Red"),
        ),
        (
            "Identifier,Full name,ID number,Group\nParticipant 123,Student One,007,Default group",
            Person("007", "Student One", moodle_id="123"),
        ),
        (
            "identifier,github_username,github_id,name,group_name\n007,student-one,9,,Red",
            Person("007", "007", team="Red", github="student-one"),
        ),
        (
            "Last Name\tFirst Name\tUsername\tStudent ID\tLast Access\nOne\tStudent\tone\t007\t",
            Person("007", "Student One", other_ids=("one",)),
        ),
        (
            "OrgDefinedId,Username,Last Name,First Name,End-of-Line Indicator\n"
            "#007,#one,One,Student,#",
            Person("007", "Student One", other_ids=("one",)),
        ),
    ],
)
def test_a_platforms_export(tmp_path: Path, content: str, person: Person) -> None:
    assert read(tmp_path, content.encode("utf-16"), "export.xls") == [person]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("name,team\nOne,Red", "line 1: there is no id column among 'name, team'"),
        ("Title\nid,team\n1,Red", "line 2: there is no name column"),
        ("1,One\n2,Two", "header row such as: id,name,team"),
        ("id,name,Name\n1,One,Two", "two columns are called 'name'"),
        ("id,name\na1,One\n\nA1,Two", "line 4: the id 'A1' is also on line 2"),
        ("id,name,github\n1,One,x\n2,Two,X", "line 3: the GitHub name 'X' is also on line 2"),
        ("id,name,email\n,One,one@example.org", "line 2: 'One' has no id"),
        ("id,name\n1,", "line 2: '1' has no name"),
        ("id,name\n1.23E+11,One", "line 2: a spreadsheet has rounded an id"),
        ("id;name\n1,23E+11;One", "line 2: a spreadsheet has rounded an id"),
        ("id,name,team\n1,One,#REF!", "line 2: '#REF!' is a spreadsheet's error"),
        ("id,name\n1,One, Student", "line 2: there are 3 cells under 2 headings"),
        ("id,name,team\n1,One, Student,", "line 2: there are 4 cells under 3 headings"),
        ('id,name\n1,"One\n2,Two', "line 2: a quotation mark is never closed"),
        ('id,name\n1,"One\n2,"Two', "line 2: .* runs over several lines"),
        ("id,name\n1,\x1b[2JOne", "line 2: .* holds a control character"),
        ("id,name,team,alias\n1,A,Red,Owl\n2,B,red,Fox", "line 3: .*'Fox' here and 'Owl' on"),
        ("id,name,team,alias\n1,A,Red,Owl\n2,B,Blue,OWL", "line 3: .* taken by 'Red' on line 2"),
        ("id,name,alias\n1,A,Owl\n2,B,Owl", "line 3: .* taken by 'A' on line 2"),
        ("PK\3\4", "cannot be read as a workbook"),
    ],
)
def test_a_fault_is_named(tmp_path: Path, content: str, message: str) -> None:
    with pytest.raises(ArenaError, match=message):
        read(tmp_path, content)


def test_a_folder_and_a_missing_file_are_named(tmp_path: Path) -> None:
    (tmp_path / "class.numbers").mkdir()
    with pytest.raises(ArenaError, match="Name a CSV file or a workbook"):
        read_roster(tmp_path / "class.numbers")
    with pytest.raises(ArenaError, match=r"Cannot read .*gone\.csv"):
        read_roster(tmp_path / "gone.csv")


def test_a_column_of_groups_gives_teams_only_on_the_organisers_word(tmp_path):
    path, remarks = tmp_path / "roster.csv", []
    path.write_text("id,name,Groups\n1,A,Lab 1\n2,B,Lab 1")
    assert [each.team for each in read_roster(path, remark=remarks.append)] == ["", ""]
    assert 'team_column = "Groups"' in remarks[0]
    assert [each.team for each in read_roster(path, team_column="groups")] == ["Lab 1"] * 2
    with pytest.raises(ArenaError, match="no Squad column"):
        read_roster(path, team_column="Squad")
    path.write_text('id,name,Groups\n1,A,"Lab 1, Red"')
    with pytest.raises(ArenaError, match=r"line 2: .* add a column called team"):
        read_roster(path, team_column="Groups")


def test_moodles_words_for_no_group_are_no_team(tmp_path):
    rows = [
        "Identifier,Full name,Status,Group",
        "Participant 1,Student One,Submitted,Owls",
        'Participant 2,Student Two,,"Not a member of any group, so unable to make submissions."',
    ]
    assert [each.team for each in read(tmp_path, "\n".join(rows))] == ["Owls", ""]


def test_an_encoding_is_never_guessed(sh):
    sh.write("class.csv", "id,name\r\ns1,Student Łódź\r\n".encode("cp1250"))
    refusal = sh.refusal("contest init --roster class.csv", status=1)
    assert "line 2" in refusal and "Student £ódŸ" in refusal
    assert "add --encoding windows-1252" in refusal
    assert "No encoding" in sh.refusal("contest init --roster class.csv --encoding polish")
    sh("contest init --roster class.csv --baseline random --encoding windows-1250")
    assert "Student Łódź" in sh("contest grades").stdout


def test_a_workbook_is_read_as_it_is(tmp_path):
    book = pytest.importorskip("openpyxl").Workbook()
    for row in (
        ["Spring"],
        [],
        ["id", "name", "team"],
        [1234567, "Łódź, Student", 3],
        ["007", "B"],
    ):
        book.active.append(row)
    book.create_sheet("Empty")
    book.save(path := tmp_path / "class.xlsx")
    assert read_roster(path) == [Person("1234567", "Łódź, Student", team="3"), Person("007", "B")]
    book.active.merge_cells("C4:C5")
    book.save(path)
    assert [each.team for each in read_roster(path)] == ["3", "3"]
    book.active["C4"] = "#REF!"
    book.save(path)
    with pytest.raises(ArenaError, match="line 4: '#REF!' is a spreadsheet's error"):
        read_roster(path)
    book["Empty"].append(["id", "name"])
    book.save(path)
    with pytest.raises(ArenaError, match="several sheets: Sheet, Empty"):
        read_roster(path)


def test_the_limits(tmp_path: Path) -> None:
    with pytest.raises(ArenaError, match="more than 20,000 rows"):
        read(tmp_path, "id,name\n" + "1,One\n" * (MOST_ROWS + 1))
    with pytest.raises(ArenaError, match="larger than 16 MB"):
        read(tmp_path, b"x" * ((MOST_MEGABYTES << 20) + 1))


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Óne, Stüdent", "student one"),
        ("Student-Two O’Test", "OTEST, Student Two"),
        ("Støre Straße", "STRASSE STORE"),
    ],
)
def test_one_name_has_one_key(one: str, other: str) -> None:
    assert name_key(one) == name_key(other)


def test_other_names_have_other_keys() -> None:
    names = ["Student 1", "Student 2", "学生 一", "学生 二", "किम", "कम"]
    assert len({name_key(name) for name in names}) == len(names)


def test_the_ways_that_canvas_squashes_a_name() -> None:
    assert squashed_names("Óne, Student") == {
        *("ónestudent", "onestudent", "nestudent", "studentóne", "studentone", "studentne")
    }
    assert "vantwostudentb" in squashed_names("Student B. van Two")
    assert squashed_names("") == set()
