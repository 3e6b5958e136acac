import json
import os
import random
import textwrap
from contextlib import suppress

import polars as pl
import pytest
import xlsxwriter

from silsilah import SilsilahError, hadith

A = "حدثنا قتيبة، عن مالك، عن نافع، عن ابن عمر أن رسول الله صلى الله عليه وسلم نهى عن النجش"
B = "أخبرنا مسدد قال حدثنا يحيى عن شعبة عن قتادة عن أنس عن النبي صلى الله عليه وسلم قال يسروا"
C = "Telah menceritakan kepada kami [Qutaibah] dari [Malik] dari [Nafi'], ia berkata: shalatlah."


@pytest.fixture
def read(tmp_path):
    def write_and_read(name, content, **options):
        (tmp_path / name).write_bytes(content.encode())
        return hadith.read(tmp_path / name, **options)

    return write_and_read


TABLES = {
    "clean": f"number,text\n1,{A}\n1200,{B}\n",
    "title, case and semicolons": f"\ufeffMy notes\r\n\r\nNo.;TEXT\r\n1;{A}\r\n;\r\n1200;{B}",
    "numbers as typed": f'number,text\n1.0,{A}\n"1,200",{B}\n',
    "Arabic headings and digits": f"الرقم,الحديث\n١,{A}\n١٢٠٠,{B}\n",
    "Indonesian headings": f"Nomor,Hadis\n1.,{A}\n#1200,{B}\n",
    "an id beside the text": f"id,no,hadith\n7,1,{A}\n8,1200,{B}\n",
}


@pytest.mark.parametrize("content", TABLES.values(), ids=TABLES.keys())
def test_tables_as_people_save_them(read, content):
    assert read("mine.csv", content)[:, :5].rows() == [
        ("mine.csv", 1, None, "arabic", A),
        ("mine.csv", 1200, None, "arabic", B),
    ]


@pytest.mark.parametrize("suffix", ["xlsx", "parquet", "json", "jsonl"])
def test_every_format_keeps_the_users_own_columns(tmp_path, suffix):
    table = pl.DataFrame(
        {"Book": ["Tirmidhi", "notes"], "number": [3, None], "text": [A, C], "note": ["x", "y"]}
    )
    writer = {"xlsx": "excel", "jsonl": "ndjson"}.get(suffix, suffix)
    getattr(table, f"write_{writer}")(tmp_path / f"t.{suffix}")
    assert hadith.read(tmp_path / f"t.{suffix}").rows() == [
        ("tirmidzi", 3, None, "arabic", A, "t/tirmidzi:3", "x"),
        ("notes", None, None, "bahasa", C, None, "y"),
    ]


def test_a_column_with_no_heading_loses_no_hadith(read):
    assert read("t.csv", f"{A}\n{B}\n")["text"].to_list() == [A, B]
    assert read("t.csv", A)["text"].to_list() == [A]


def test_a_row_with_no_text_is_kept(read):
    assert read("t.csv", f"number,text\n1,\n2,{A}")["text"].to_list() == ["", A]


def test_hadith_api_files_have_two_languages_and_themes(read):
    content = json.dumps([{"number": 7, "arab": A, "id": C}])
    assert read("bukhari.json", content)[:, :5].rows() == [("bukhari", 7, "Iman", "arabic", A)]
    assert read("mine.json", content, language="bahasa")[:, :5].rows() == [
        ("mine.json", 7, None, "bahasa", C)
    ]


def wrap_lines(text):
    return "\n".join(textwrap.wrap(text, 45))


PLAIN = {
    "a line each": ([A, B, C], "\n"),
    "Windows": ([A, B, A], "\r\n"),
    "a paragraph each": ([A, B, C], "\n \n\n"),
    "wrapped paragraphs": ([wrap_lines(A), wrap_lines(B), wrap_lines(C)], "\n\n"),
    "one wrapped hadith": ([wrap_lines(B)], ""),
    "chain and text on two lines": ([f"{A}\nوقال لا تناجشوا.", f"{B}\nولا تعسروا."], "\n"),
    "a narrator a line": (["حدثنا قتيبة\nعن مالك\nعن نافع\nعن ابن عمر قال", A], "\n\n"),
    "some with no chain": ([A, "الدين النصيحة.", B, "لا ضرر ولا ضرار", A], "\n"),
}


@pytest.mark.parametrize(("texts", "between"), PLAIN.values(), ids=PLAIN.keys())
def test_plain_text_is_cut_between_hadith(read, texts, between):
    texts_read = read("t.txt", between.join(texts) + "\n")
    assert texts_read["text"].to_list() == texts
    assert texts_read["number"].null_count() == len(texts)


def test_a_stray_empty_line_joins_no_hadith(read):
    assert read("t.txt", f"{A}\n{B}\n\n{C}\n{A}")["text"].to_list() == [A, B, C, A]


def test_numbered_plain_text_gives_numbers(read):
    assert read("t.txt", f"١٢ - {A}\n13. {B}")["number", "text"].rows() == [(12, A), (13, B)]


ERRORS = {
    "no text column": ("t.csv", "a,b\n1,2", 'columns are "a", "b".*"text"'),
    "an unclear number": ("t.csv", f"number,text\n1.200,{A}", 'line 2.*"1.200"'),
    "another language": ("t.csv", f"language,text\nurdu,{A}", 'line 2.*"urdu"'),
    "empty": ("t.txt", "\n", "holds no hadith"),
    "only a header": ("t.csv", "number,text\n", "holds no hadith"),
    "an empty list": ("t.json", "[]", "holds no hadith"),
    "broken JSON": ("t.json", '[\n{"text": }]', "line 2.*not valid JSON"),
    "other JSON": ("t.json", '{"text": 1}', "list of hadith"),
    "deep JSON": ("t.json", "[" * 100_000, "JSON"),
    "another format": ("t.docx", "", r"\.txt"),
}


@pytest.mark.parametrize(("name", "content", "message"), ERRORS.values(), ids=ERRORS.keys())
def test_an_error_is_named(read, name, content, message):
    with pytest.raises(SilsilahError, match=f"{name}.*{message}"):
        read(name, content)


def dump_json(document):
    return json.dumps(document, ensure_ascii=False)


OPENITI = (
    "######OpenITI#\n#META# 000.SortField :: x\n#META#Header#End#\n# مقدمة المؤلف\n"
    "### | باب البيوع\n"
    f"# 1 - {wrap_lines(A).replace('\n', '\n~~')} PageV01P002\n### || 2 -\n# {B[:29]}\n# {B[30:]}\n"
)
LAYOUTS = {
    "book.mARkdown": OPENITI,
    "0179Malik.Muwatta.Test-ara1": OPENITI,
    "book.inProgress": OPENITI,
    "hadith-db.txt": f"collection||x\nbook|1|البيوع\nhadith|1|<text>{A}</text>\nhadith|2|{B}\n",
    "numbered.txt": f"1 - {wrap_lines(A)}\n2 - {wrap_lines(B)}",
    "hadith-json.json": dump_json(
        {
            "chapters": [{"id": 4, "arabic": "البيوع"}],
            "hadiths": [
                {
                    "id": 70 + n,
                    "idInBook": n,
                    "chapterId": 4,
                    "arabic": text,
                    "english": {"narrator": "N:", "text": "T"},
                }
                for n, text in enumerate([A, B], 1)
            ],
        }
    ),
    "fawaz.json": dump_json(
        {
            "metadata": {"sections": {"3": "Sales"}},
            "hadiths": [
                {
                    "hadithnumber": 1,
                    "arabicnumber": 1,
                    "text": A,
                    "grades": [],
                    "reference": {"book": 3},
                },
                {
                    "hadithnumber": 2.0,
                    "arabicnumber": "2.01",
                    "text": B,
                    "grades": [{"grade": "Sahih"}],
                },
            ],
        }
    ),
    "no header.csv": f'"1"," {A}"\n"2"," {B}"\n',
    "commentary.csv": f'"1","{A}",""\n"2","{B}","قوله يسروا أي خذوا بما فيه التيسير"\n',
    "parallel.csv": f"Hadith_number,English_Hadith,Arabic_Hadith,Arabic_Isnad\n"
    f"1.0,So he said,{A},x y\n2,,{B},\n",
    "other heading.csv": f"No,Isi Lengkap\n1,{A}\n2,{B}\n",
    "table.txt": f"number\ttext\n1\t{A}\n2\t{B}\n",
}


@pytest.mark.parametrize("name", LAYOUTS)
def test_published_layouts(read, name):
    texts = read(name, LAYOUTS[name])
    assert texts["number"].to_list() == [1, 2]
    assert [" ".join(text.split()) for text in texts["text"]] == [A, B]


def test_other_fields_of_json_are_kept(read):
    row = read("t.json", LAYOUTS["hadith-json.json"]).row(0, named=True)
    assert (row["theme"], row["english"], row["id"]) == ("البيوع", "N: T", 71)
    assert read("t.json", LAYOUTS["hadith-json.json"], language="english")["text"][0] == "N: T"
    assert read("t.json", LAYOUTS["fawaz.json"])["theme", "grades"].rows() == [
        ("Sales", []),
        (None, ['{"grade": "Sahih"}']),
    ]


def test_labels_are_kept_and_never_look_like_standard_citations(read):
    labels = ["8a", "12-13", "272,273", "3604.02"]
    content = "number,text\n" + "".join(f'"{label}",{A}\n' for label in labels)
    texts = read("notes.csv", content)
    assert texts["number"].to_list() == [8, 12, 272, 3604]
    assert texts["citation"].to_list() == [f"notes:{label}" for label in labels]
    assert read("muslim.csv", content)["citation"][0] == "muslim.csv:8a"


@pytest.mark.parametrize("heading", ["", "Isi\n", "text\n"])
def test_one_unquoted_column_keeps_its_commas(read, heading):
    texts = [C, C.replace(",", ""), C + ", lalu, ia pergi"]
    assert read("t.csv", heading + "\n".join(texts))["text"].to_list() == texts
    assert read("t.csv", f"{heading}{C}\n{C}")["text"].to_list() == [C, C]


def test_text_column_settles_two_columns(read):
    with pytest.raises(SilsilahError, match=r'"first", "second".*text_column='):
        read("t.csv", f"first,second\n{A},{B}")
    assert read("t.csv", f"first,second\n{A},{B}", text_column="Second")["text"].item() == B
    assert read("t.csv", f"{A},{B}", text_column="2")["text"].item() == B


def test_encoding_is_named_and_used(tmp_path):
    (path := tmp_path / "t.csv").write_bytes(f"text\n{A}".encode("cp1256"))
    with pytest.raises(SilsilahError, match=r'line 2.*encoding="cp1256"'):
        hadith.read(path)
    assert hadith.read(path, encoding="cp1256")["text"].item() == A


def test_every_sheet_of_hadith_is_read_or_named(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "t.xlsx") as workbook:
        pl.DataFrame({"number": [1], "text": [A]}).write_excel(workbook, "One")
        pl.DataFrame({"Text": [B]}).write_excel(workbook, "Two")
    with pytest.raises(SilsilahError, match='"One", "Two"'):
        hadith.read(path)
    assert hadith.read(path, sheet="all")["text"].to_list() == [A, B]


def test_an_explicit_language_wins(read):
    assert read("t.txt", C, language="arabic")["language"].item() == "arabic"


def test_a_file_without_a_header_keeps_an_unusual_first_row(read):
    assert read("t.csv", f'"","{A}"\n"2","{B}"')["number", "text"].rows() == [(None, A), (2, B)]
    assert read("t.csv", f'# Exported today\n"1","x"\n"2","{B}"')["text"].to_list() == ["x", B]


@pytest.mark.parametrize("name", LAYOUTS)
def test_a_damaged_file_is_read_or_refused(tmp_path, name):
    generator = random.Random(name)
    fragments = [*'",;|\n\r\t#{}[]1 ', "", "null", "~~", "\0", "\\ud800", "9" * 30]
    for _ in range(int(os.environ.get("SILSILAH_TEST_SEEDS", "15"))):
        content = LAYOUTS[name]
        for _ in range(generator.randint(1, 4)):
            start = generator.randrange(len(content) + 1)
            stop = start + generator.choice([0, 1, 5, 200])
            content = content[:start] + generator.choice(fragments) + content[stop:]
        (tmp_path / name).write_text(content, newline="")
        with suppress(SilsilahError):
            assert hadith.read(tmp_path / name)["text"].null_count() == 0
