import pytest

HEADER = "ID,link,Irregular,Defective,Grade Of Reliability,Grade Of Preservation,Class"
KINDS = [
    "True,False,False,True,True,Sahih",
    "True,False,False,True,False,Hasan",
    "True,False,False,True,Poor,Daee'f",
    "True,False,Null,Daee'f,True,Daee'f",
    "True,False,False,Liar,Any,Maudo'",
]


@pytest.fixture
def table(tmp_path):
    """Four hadith of each kind, in the paper's spelling."""
    path = tmp_path / "table.csv"
    rows = [f"{number},{kind}" for number, kind in enumerate(KINDS * 4, 1)]
    path.write_text("\n".join([HEADER, *rows]) + "\n")
    return path
