"""Each kind of construction, on hadith read from the books. The readings are model-labelled."""

import pytest

from silsilah import hadith

# kind: (hadith, how many routes it has, some of them in Arabic, and the same in Bahasa).
# `A < B` means that A received it from B. Bahasa is None where the translation lacks the hadith.
CASES = {
    "his father, from the lineage": (
        "muslim:4065",
        2,
        "main: سريج بن يونس < عباد بن عباد < هشام بن عروة < عروة < عائشة",
        "main: Suraij bin Yunus < Abbad bin Abbad < Hisyam bin Urwah < Urwah < Aisyah",
    ),
    "his father, with no lineage": (
        "bukhari:6071",
        2,
        "عبد العزيز < والد عبد العزيز < سهل",
        "Abdul Aziz < ayah Abdul Aziz < Sahl",
    ),
    "Ubayy is no father": (
        "nasai:905",
        1,
        "أبو هريرة < أبي بن كعب",
        "Abu Hurairah < Ubay bin Ka'ab",
    ),
    "several at one level": (
        "tirmidzi:650",
        13,
        "الأعمش < مسلم البطين < عطاء < ابن عباس",
        "A'masy < Muslim Bathin < Atha < Ibnu Abbas",
    ),
    "gloss": (
        "nasai:510",
        1,
        "يوسف بن واضح < قدامة بن شهاب < برد",
        "Yusuf bin Wadhih < Qudamah bin Syihab < Burad",
    ),
    "a second chain after the text": (
        "ibnu-majah:2926",
        2,
        "main: علي بن محمد < عبد الله بن إدريس < يزيد بن أبي زياد < مجاهد < عائشة",
        "main: Ali bin Muhammad < Abdullah bin Idris < Yazid bin Abu Ziyad < Mujahid < Aisyah",
    ),
    "with this chain": (
        "muslim:465",
        3,
        "inherited: هارون بن سعيد الأيلي < ابن وهب < معاوية بن صالح < عبد الله بن أبي قيس < عائشة",
        "inherited: Harun bin Sa'id Aili < Ibnu Wahb < Mu'awiyah bin Shalih < Abdullah",
    ),
    "a name that begins with waw": (
        "tirmidzi:701",
        2,
        "هناد < وكيع < سفيان < حبيب",
        "Hannad < Waki' < Sufyan < Habib",
    ),
    "the verb after the name": (
        "muslim:828",
        2,
        "عمرو < بكير < عاصم بن عمر بن قتادة < عبيد الله الخولاني < عثمان بن عفان",
        "Amru < Bukair < Ashim bin Umar bin Qatadah < Ubaidullah Khaulani < Utsman bin Affan",
    ),
    "the switch, with no word at the join": (
        "nasai:113",
        2,
        "يحيى بن سليم < إسماعيل بن كثير أبو هاشم < عاصم بن لقيط < لقيط",
        "Yahya bin Sulaim < Isma'il bin Katsir Abu Hasyim < Ashim bin Laqith < Laqith",
    ),
    "Malik's transmitter": ("malik:414", 2, "main: زيد بن رباح <", "main: Zaid bin Rabah <"),
    "the Yahya after Malik": ("malik:250", None, "main: يحيى بن سعيد <", "main: Yahya bin Sa'id <"),
    "the one who is asked": (
        "muslim:465",
        3,
        "ليث < معاوية بن صالح < عبد الله بن أبي قيس < عائشة",
        "Laits < Mu'awiyah bin Shalih < Abdullah bin Abu Qais < Aisyah",
    ),
    "a route inside a story": (
        "bukhari:6071",
        2,
        "والد عبد العزيز < النعمان بن أبي عياش < أبو سعيد",
        "ayah Abdul Aziz < Nu'man bin Abu Ayyasy < Abu Sa'id",
    ),
    "on this subject": ("tirmidzi:183", 2, "main: هناد < عبدة <", "main: Hannad < Abdah <"),
    "branches that rejoin": (
        "muslim:3040",
        5,
        "الليث < عقيل < الزهري < أبو سلمة بن عبد الرحمن < أبو هريرة",
        "Laits < Uqail < Zuhri < Abu Salamah bin Abdurrahman < Abu Hurairah",
    ),
    "unnamed": (
        "nasai:2236",
        2,
        "أبو قلابة < رجل (nasai 2236) < أبو أمية",
        "Abu Qilabah < seseorang (nasai 2236) < Abu Umayyah",
    ),
    "his grandfather": (
        "tirmidzi:1181",
        2,
        "يحيى بن أبي أنيسة < عمرو بن شعيب < شعيب < عبد الله بن عمرو",
        "Yahya bin Abu Unaisah < Amru bin Syu'aib < Syu'aib < Abdullah bin Amru",
    ),
    "a link said twice": (
        "muslim:605",
        3,
        "main: ابن بشار < محمد بن جعفر < شعبة < قتادة < أنس",
        "main: Ibnu Basysyar < Muhammad bin Ja'far < Syu'bah < Qatadah < Anas",
    ),
    "his mother": (
        "ibnu-majah:322",
        1,
        "ابن أبي مليكة < والدة ابن أبي مليكة < عائشة",
        "Ibnu Abu Mulaikah < ibu Ibnu Abu Mulaikah < Aisyah",
    ),
    "my uncle Yala": (
        "ibnu-majah:128",
        3,
        "علي بن محمد < يعلى < إسماعيل",
        "Ali bin Muhammad < Ya'la < Isma'il",
    ),
    "a route cited in comment": (
        "tirmidzi:1181",
        2,
        "suspended: الحجاج بن أرطاة < عمرو بن شعيب < شعيب <",
        "suspended: Hajjaj bin Arthah < Amru bin Syu'aib < Syu'aib <",
    ),
    "biography is no route": ("tirmidzi:2514", 1, "main: سويد <", "main: Suwaid <"),
    "no head to the chain": (
        "bukhari:908",
        1,
        "inherited: إبراهيم بن موسى < هشام < ابن جريج < عطاء < جابر بن عبد الله",
        "inherited: Ibrahim bin Musa < Hisyam < Ibnu Juraij < Atha < Jabir bin Abdullah",
    ),
    "no chain of its own": (
        "ahmad:7790",
        1,
        "inherited: عبد الرزاق بن همام < معمر < همام بن منبه < أبو هريرة",
        None,
    ),
    "Ahmad's transmitter": ("ahmad:21058", 1, "main: أبو اليمان < شعيب <", None),
    "the son's addition": ("ahmad:397", 1, "addition: عبيد الله بن عمر < عثمان بن عمر <", None),
    "reading to the teacher": (
        "nasai:2568",
        2,
        "main: الحارث بن مسكين < ابن القاسم < مالك",
        "main: Harits bin Miskin < Ibnu Qasim < Malik",
    ),
    "a gap that the text does not show": (
        "ibnu-majah:3553",
        1,
        "خالد بن معدان < عبادة بن الصامت",
        "Khalid bin Madan < Ubadah bin Shamit",
    ),
    "a man in the story is no link": (
        "malik:832",
        1,
        "main: يحيى بن سعيد < عمر بن الخطاب",
        "main: Yahya bin Sa'id < Umar bin Khaththab",
    ),
    "raised to the Prophet": ("tirmidzi:1143", 2, "المسيب < أبو هريرة", "Musayyab < Abu Hurairah"),
    "abbreviations": ("ahmad:18789", 3, "main: بهز < همام < قتادة < أنس < أبو موسى الأشعري", None),
    "follow-up": (
        "bukhari:1501",
        2,
        "suspended: الليث < كثير بن فرقد < نافع < ابن عمر",
        "suspended: Laits < Katsir bin Farqad < Nafi' < Ibnu Umar",
    ),
    "follow-up, completed": (
        "bukhari:1009",
        2,
        "suspended: إبراهيم بن طهمان < أيوب < عكرمة < ابن عباس",
        "suspended: Ibrahim bin Thahman < Ayyub < Ikrimah < Ibnu Abbas",
    ),
    "and others": ("tirmidzi:2764", 2, "بشار < يحيى بن سعيد", "Basysyar < Yahya bin Sa'id"),
    "and another": ("nasai:2264", 1, "عمرو < أبو الأسود", "Amru < Abu Aswad"),
    "by letter": ("bukhari:601", 1, "هشام < يحيى بن أبي كثير", "Hisyam < Yahya bin Abu Katsir"),
    "found in writing": ("ahmad:2122", 1, "main: مهدي بن جعفر الرملي < الوليد بن مسلم", None),
    "A or B": ("tirmidzi:437", 2, "doubtful: أبو جعفر", "doubtful: Abu Ja'far"),
    "the head comes last": (
        "tirmidzi:1985",
        2,
        "main: الحسن بن علي الخلال < عبد الرزاق < معمر < أيوب < عمرو بن دينار",
        "main: Hasan bin Ali Khallal < Abdurrazzaq < Ma'mar < Ayyub < Amru bin Dinar",
    ),
    "a later transmitter's chain": (
        "ibnu-majah:407",
        None,
        "addition: أبو حاتم < أبو نعيم",
        "addition: Abu Hatim < Abu Nu'aim",
    ),
    "a later transmitter of Muslim": (
        "muslim:4098",
        4,
        "addition: الحسن بن بشر < أبو أسامة < هشام < فاطمة < أسماء",
        None,
    ),
    "a shared father": (
        "nasai:3513",
        4,
        "ابن شهاب < حمزة بن عبد الله بن عمر < عبد الله بن عمر",
        "Ibnu Syihab < Hamzah bin Abdullah bin Umar < Abdullah bin Umar",
    ),
    "he said to me": ("bukhari:3761", 1, "main: خليفة < يزيد", "main: Khalifah < Yazid"),
    "a switch with no mark": (
        "nasai:3513",
        4,
        "main: الحارث بن مسكين < ابن القاسم < مالك < ابن شهاب",
        "main: Harits bin Miskin < Qasim < Malik < Ibnu Syihab",
    ),
    "the wife is a link": (
        "nasai:2375",
        1,
        "هنيدة بن خالد < زوجة هنيدة بن خالد < بعض أزواج النبي",
        "Hunaidah bin Khalid < istri Hunaidah bin Khalid < sebagian istri",
    ),
    "a narrator whom the translator left unbracketed": (
        "malik:30",
        1,
        "main: أبو الزناد < الأعرج < أبو هريرة",
        "main: Abu Zinad < A'raj < Abu Hurairah",
    ),
}
ARABIC = {kind: (reference, count, route) for kind, (reference, count, route, _) in CASES.items()}
BAHASA = {
    kind: (reference, count, route) for kind, (reference, count, _, route) in CASES.items() if route
}


def assert_has_route(routes, count, route):
    assert any(route in candidate for candidate in routes), routes
    assert count in (None, len(routes)), routes


@pytest.mark.parametrize(("reference", "count", "route"), ARABIC.values(), ids=ARABIC)
def test_in_arabic(reference, count, route, parse_reference, format_routes):
    assert_has_route(format_routes(parse_reference(reference)), count, route)


@pytest.mark.usefixtures("shared")
@pytest.mark.parametrize(("reference", "count", "route"), BAHASA.values(), ids=BAHASA)
def test_in_bahasa(reference, count, route, parse_reference, format_routes):
    assert_has_route(format_routes(parse_reference(reference, "bahasa")), count, route)


@pytest.mark.parametrize(
    ("reference", "name", "term"),
    [
        ("muslim:828", "بكير", "told"),
        ("muslim:828", "عثمان بن عفان", "heard"),
        ("muslim:465", "عائشة", "asked"),
        ("muslim:350", "مالك", "read"),
        ("nasai:2568", "الحارث بن مسكين", "read"),
        ("ahmad:21058", "شعيب", "informed"),
        ("bukhari:601", "يحيى بن أبي كثير", "written"),
        ("bukhari:1009", "إبراهيم بن طهمان", "cited"),
        ("tirmidzi:701", "سفيان", "from"),
    ],
)
def test_the_term_says_how_it_was_received(reference, name, term, parse_reference):
    assert set(parse_reference(reference).filter(name=name)["term"]) == {term}


def test_a_route_that_was_not_traced_further_stops_short(parse_reference, format_routes):
    harun, abd_al_karim = format_routes(parse_reference("nasai:3177"))
    assert harun.endswith("هارون بن رئاب < عبد الله بن عبيد بن عمير")
    assert abd_al_karim.endswith("عبد الكريم < عبد الله بن عبيد بن عمير < ابن عباس")


def test_an_unnamed_companion_is_marked(parse_reference):
    earliest = parse_reference("nasai:4921").filter(position=1)
    assert earliest.select("kind", "relation").unique().rows() == [("unnamed", "companion")]


@pytest.mark.parametrize(
    ("reference", "stops_at"),
    [("tirmidzi:1143", "prophet"), ("ahmad:18443", "companion"), ("ahmad:7790", "prophet")],
)
def test_raised_to_the_prophet_or_not(reference, stops_at, load_with_context):
    assert hadith.split(load_with_context(reference))["stops_at"][-1] == stops_at
