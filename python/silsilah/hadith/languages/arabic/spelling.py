"""Which Arabic words are names, and the standard spelling of each."""

from functools import lru_cache

from silsilah.hadith.text import normalize_arabic_string

# Common personal names. A name that is not here is still read after a term of transmission;
# the list recognises names elsewhere, and restores the hamza and final ya that normalizing removes.
_GIVEN_NAMES = """
آدم أبان إبراهيم أبزى أحمد إدريس أرقم أزهر أسامة أسباط إسحاق أسد إسرائيل أسعد أسلم أسماء إسماعيل
أسود أسيد أشعث أصبغ أفلح أمامة أمية أنس أنيس أوس أوفى إياد إياس أيمن أيوب بجالة بحير بديل بريد بريدة
بريرة بسر بسرة بشار بشر بشير بقية بكار بكر بكير بلال بندار بهز تميم ثابت ثعلبة ثمامة ثوبان ثور جابر
جبلة جبير جرير جعفر جميل جنادة جندب جويرية حاتم حارث حارثة حازم حاطب حبان حبيب حبيبة حجاج حجين حذيفة
حرملة حريث حريز حسان حسين حصين حطان حفص حفصة حكيم حماد حمران حمزة حمنة حميد حنش حنظلة حيان حيوة
خارجة خالد خباب خبيب خثيم خزيمة خصيف خلاد خلاس خليفة خولة خيثمة داود دحية ذكوان راشد رافع رباح ربعي
ربيع ربيعة رجاء رشدين رفاعة روح رويفع زائدة زاذان زبيد زر زرارة زرعة زفر زكريا زمعة زهدم زهير زياد
زيد زينب سالم سبرة سبيعة سراقة سريج سعد سعيد سفيان سفينة سلمان سلمة سلمى سليم سليمان سماك سمرة سنان
سهل سهيل سودة سويد سيار شبابة شبيب شجاع شداد شرحبيل شريح شريك شعبة شعيب شقيق شيبان شيبة صالح صخر
صعصعة صفوان صفية صهيب ضمرة طارق طاوس طلحة عائذ عائشة عاصم عامر عباد عبادة عباس عباية عبدان عبدة عبيد
عبيدة عتاب عتبان عتبة عثمان عدي عراك عرفجة عروة عطاء عطية عفان عقبة عقيل عكرمة علقمة علي عمار عمارة
عمر عمران عمرة عمرو عمير عنبسة عوف عون عياش عياض عيسى غالب غندر غيلان فاطمة فراس فروة فضالة فضيل
فليح قبيصة قتادة قتيبة قدامة قرة قزعة قيس كبشة كثير كريب كعب كلثوم كليب كهمس لقيط ليث ليلى مؤمل مالك
مبارك مجالد مجاهد محارب محمد محمود مخرمة مخلد مرثد مروان مسدد مسروق مسعر مسعود مسلم مسلمة مصعب مطرف
معاذ معاذة معاوية معبد معتمر معدان معقل معلى معمر معن مغيرة مقاتل مقسم مكحول منصور مهاجر مهدي موسى
ميسرة ميمون ميمونة نافع نصر نعيم نوح نوفل هارون هاشم هانئ هشام هشيم هلال همام هناد هند يحيى يزيد
يسار يعقوب يعلى يوسف يونس وائل وابصة واثلة واسع واصل واقد واهب وبرة وثاب وحشي وساج وداعة وديعة وراد
وردان ورقاء ورقة وضاح وعلة وقاء وقاص وقدان وكيع وهب وهبان وهيب الأحنف الأسود الأشعث الأعرج الأعمش
الأغر الأوزاعي البراء الثوري الجريري الحارث الحجاج الحسن الحسين الحصين الحكم الحميدي الدراوردي
الربيع الزبيدي الزبير الزهري السائب الشعبي الشيباني الضحاك العباس العرباض العلاء الفضل القاسم
القعقاع الليث المثنى المستورد المسور المطلب المعتمر المغيرة المفضل المقبري المقداد المقدام المنذر
المنهال النضر النعمان الهيثم الوليد الصديق
"""
_OTHER_WORDS = """
الأعلى الضحى المعلى المصفى المرجى الإسكندراني الإسكاف الإفريقي الإيامي مولى آل رزام التوأم التوأمة
إخواننا امرأة الإمام رأى أصحابنا
"""
# The usual form of names that are written with or without the article.
_OPTIONAL_ARTICLE = """
الأسود أشعث الحارث الحجاج الحسن الحسين حصين الربيع عباس الفضل فضيل القاسم الليث المبارك المثنى
المعتمر معلى المغيرة المفضل المنهال النضر النعمان الهيثم الوليد
"""
_VARIANTS = {
    "اسحق": "إسحاق",
    "اسمعيل": "إسماعيل",
    "ابرهيم": "إبراهيم",
    "هرون": "هارون",
    "سليمن": "سليمان",
    "الرحمان": "الرحمن",
    "زكرياء": "زكريا",
    "داوود": "داود",
    "داؤد": "داود",
    "طاووس": "طاوس",
    "العاصي": "العاص",
    "الهادي": "الهاد",
    "هاني": "هانئ",
    "هريره": "هريرة",
    "عايشة": "عائشة",
    "ابنة": "بنت",
    "ابني": "بن",
    "ابنا": "بن",
    "اخي": "أخو",
    "اخا": "أخو",
    "ذي": "ذو",
    "ذا": "ذو",
    "عمرا": "عمرو",  # Umar is a diptote, so it has no such accusative
    "ابيّ": "أبي",
    "رجلا": "رجل",
    "رجالا": "رجال",
    "ناسا": "ناس",
    "شيخا": "شيخ",
}

RELATIVES = {
    "father": "ابيه اباه ابوه ابيها اباها ابوها ابيهما اباهما ابيهم والده والدي",
    "grandfather": "جده جدي جدها جدهما",
    "mother": "امه امي امها",
    "grandmother": "جدته جدتي جدتها",
    "uncle": "عمه عمي عمها عميه",
    "maternal uncle": "خاله خالي خالها",
    "aunt": "عمته عمتي عمتها",
    "maternal aunt": "خالته خالتي خالتها",
    "brother": "اخيه اخاه اخوه اخي اخيها",
    "sister": "اخته اختي اختها",
    "wife": "امراته زوجته",
    "husband": "زوجها",
    "son": "ابنه ابنها",
    "daughter": "ابنته ابنتها",
    "patron": "مولاه مولاته مولاي مولاها مولاتهم مولاهم",
}
UNNAMED_WORDS = """
رجل رجلا رجلان رجلين رجال رجالا امراة شيخ شيخا اشياخ ناس ناسا اناس نفر رهط بعض الثقة اعرابي عمومة
عمومته عمومتي بعضهم عجوز اشياخه اصحابنا اخواننا اصحابه حدثوني اصحاب فلان نسوة
انسان انسانا جماعة محدث
"""
UBAYY = "ابيّ"
"""The name Ubayy, whose shadda is kept to distinguish it from "my father"."""


def _index_by_normal_form(words: str) -> dict[str, str]:
    return dict(zip(normalize_arabic_string(words).split(), words.split(), strict=True))


_LISTED_NAMES = _index_by_normal_form(_GIVEN_NAMES)
_SPELLINGS = (
    _LISTED_NAMES
    | _index_by_normal_form(_OTHER_WORDS)
    | {word[:-1] + "ه": name for word, name in _LISTED_NAMES.items() if word.endswith("ة")}
    | _VARIANTS
)
GIVEN_NAMES = frozenset(_LISTED_NAMES) | {
    word for word, name in _VARIANTS.items() if name in _LISTED_NAMES.values()
}
USUAL_FORMS = {
    article + name.removeprefix("ال"): name
    for name in _OPTIONAL_ARTICLE.split()
    for article in ("", "ال")
}
RELATIONS = {word: relation for relation, words in RELATIVES.items() for word in words.split()}
_SHORTEST_ACCUSATIVE = 4


@lru_cache(1 << 15)
def spell_word(word: str) -> str:
    """Return the standard spelling of a normalized word of a name."""
    while word not in _SPELLINGS and word.endswith("ا") and len(word) >= _SHORTEST_ACCUSATIVE:
        word = word[:-1]
    if word in _SPELLINGS:
        return _SPELLINGS[word]
    if word.startswith("الا"):
        return "الأ" + word[3:]
    if word.startswith("ا") and not word.startswith(("ال", "ابن")):
        return "أ" + word[1:]
    return word
