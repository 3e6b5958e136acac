"""The critics' vocabulary. Phrases are patterns, matched whatever their spelling in Latin letters.

`reliability` is the value in Table 4 of the classifier paper, and serves its experiment only.
"""

from dataclasses import dataclass
from enum import Enum, auto

from silsilah.hadith.schema import Rank


class TermRole(Enum):
    """How much a phrase commits the critic who wrote it."""

    VERDICT = auto()
    REPORTED = auto()  # "so-and-so called him weak"
    TITLE = auto()  # "imam": praise, unless a verdict stands beside it
    SILENT = auto()  # holds a term's word and is no verdict


@dataclass(frozen=True)
class Term:
    """Phrases with one meaning, which `english` glosses."""

    rank: Rank
    reliability: str | None
    english: str
    phrases: str
    role: TermRole = TermRole.VERDICT


# Where two terms match at one offset the earlier wins, so longer phrases come first.
TERMS = [
    # Ibn Hibban lists in his Thiqat anyone he knows no ill of, strangers included.
    Term(
        Rank.OBSCURE,
        None,
        "listed in the Thiqat",
        "(?:di ?sebutkan|menyebutkan*) (?:di )?dalam (?:kitab )?ats? ?tsiqa*"
        "|ذكره ا?بن حبان في (?:ال)?ثقات|وثقه ا?بن حبان",
        TermRole.SILENT,
    ),
    Term(
        Rank.OBSCURE,
        None,
        "",
        "menyel?[ie]sihi (?:yang )?(?:ats ?)?tsiqa*|(?:dari orang(?: orang)? yang|perawi) tsiqah"
        "|(?:عن|علي) (?:ال)?ثقات?|(?:عن|علي) (?:كل )?(?:ضعيف|مجهول|متروك|كذاب|ثقة)"
        "|(?:diperselisihkan|dikatakan|ada yang menyebutkan|status)[^,]+shahabat*"
        "|shahabat auzai|tidak ada yang mentsiqahkan*|tidak ada (?:komentar )?cacat"
        "|(?:يقال|قيل|زعم|مختلف في) (?:ان )?(?:له )?صحب*",
        TermRole.SILENT,
    ),
    Term(
        Rank.COMPANION,
        "True",
        "a Companion",
        "shahabat|shahabi|shahabiyah|lahu shuhbah|صحابي*|لها? صحبة",
    ),
    Term(
        Rank.TRUTHFUL,
        "False",
        "unobjectionable",
        "la bas[a]? ?bihi?|la ba sa bihi?|(?:laisa|laysa|lam yakun) bihi (?:ba ?sa?|syai)"
        "|tidak (?:ada )?masalah|لا بأس به|ليس به بأس|ما به بأس",
    ),
    Term(
        Rank.ACCUSED,
        "Liar",
        "accused of lying",
        "(?:tertuduh|dituduh) (?:ber|pen)?(?:dusta|bohong|memalsukan)|muttah[ai]m*|yasriq*"
        "|hasil curian|متهم(?: بالكذب| بالوضع)?|اتهم(?:وه)?|رمي بال(?:وضع|كذب)|كذبوه|يسرق الحديث"
        "|(?:mereka )?mendustakan*",
    ),
    Term(
        Rank.ACCUSED,
        "Liar",
        "accused of lying by a critic",
        "كذبه|اتهمه|بالوضع|بالكذب|الى الوضع|الى الكذب",
        TermRole.REPORTED,
    ),
    Term(
        Rank.LIAR,
        "Liar",
        "a liar or forger",
        "kadzdzab|kadhdhab|kadzi?b|pendusta|berdusta|dusta|pembohong|berbohong|pemalsu|memalsukan"
        "|palsu|dajjal|waddha|كذابا?|وضاعا?|يضع (?:الحديث|الأحاديث|على)|وضع (?:حديثا|أحاديث"
        "|الحديث)|دجال|يكذب"
        "|أحد الكذابين",
    ),
    Term(
        Rank.ABANDONED,
        "Monker",
        "his hadith are rejected (munkar)",
        "munkar(?:ul| al)? ?had*|munkar jiddan|haditsnya munkar|riwayatnya munkar|منكر الحديث",
    ),
    Term(
        Rank.ABANDONED,
        "Matrook",
        "abandoned",
        "matruk*|wahi|wahin|wahiy*|wahil|saqit|saqith|dzahibul had*|ditinggalkan|meninggalkan*"
        "|dlaif jiddan|laisa bi ?syai*|laa syai|tidak ada nilainya"
        "|متروك*|واه|واهي|ساقط|ذاهب الحديث|ضعيف جدا|هالك|تالف|تركوه|ليس بشيء",
    ),
    Term(
        Rank.OBSCURE,
        "Daeef",
        "of unknown standing",
        "mastur*|majhul(?:ul| al)? hal|(?:tidak (?:di ?ketahui|tahu) keadaan|karakternya tidak)*"
        "|la yuraf hal*|fihi jahalah|tidak terkenal|laisa bi masyhur"
        "|مستورة?|مجهولة? الحال|لا [يت]عرف حال*|فيه جهالة",
    ),
    Term(
        Rank.UNKNOWN,
        "Daeef",
        "unknown",
        "majhul*|[dm][ie]majhulkan*|yujhal|la yuraf|la arifuhu|nakirah"
        "|tidak (?:di ?kenal|di ?ketahui|mengenal*|mengetahuinya|tahu siapa)"
        "|لا يدرى من (?:هو|ذا)|لا يكاد يعرف|لا أعرفه|نكرة|مجهول*|لا [يت]عرف(?! (?:اسمه|اسمها"
        "|اسم|له|لها))",
    ),
    Term(
        Rank.ERRING,
        "False",
        "truthful, with some weakness",
        "shaduq (?:, )?fihi layyin|صدوق فيه (?:لين|ضعف)",
    ),
    Term(
        Rank.WEAK,
        "Daeef",
        "called weak by a critic",
        "ضعفه|لينه|didlaifkan|dianggap lemah",
        TermRole.REPORTED,
    ),
    Term(
        Rank.WEAK,
        "Daeef",
        "weak",
        "dlaif(?:ul|ah|un)?|dlaf|mendlaifkan*|adl? dluafa|lemah(?! (?:dalam )?hafalan)|kelemahan"
        "|laisa (?:haditsuhu )?bi ?(?:dzak*|qawi*)|tidak kuat|(?:fihi|haditsihi) na(?:zhar|dlr)"
        "|mud(?:th|t)?arribul had*|la yuhtaj*|tidak (?:boleh |bisa )?(?:berhujjah|dijadikan hujjah)"
        "|tidak (?:shahih|sah)|la[m]? yashih"
        "|ضعيف(?! الحفظ)|ضعيفة|ضعفوه|فيه ضعف|ضعيفا|في الضعفاء|ليس بقوي|ليس بالقوي|ليس بذاك"
        "|فيه نظر|مضطرب الحديث|لا يحتج به",
    ),
    Term(Rank.ACCEPTABLE, "Daeef", "lax", "layyin(?!ul hif)*|melayyinkan*|لين(?! الحفظ)|لينة"),
    Term(Rank.ACCEPTABLE, "False", "acceptable", "maqbul*|مقبول*"),
    Term(
        Rank.TRUTHFUL,
        "False",
        "truthful",
        "shaduq*|shadaq|mahal*(?: ash?)? ?shidq|mahalussidq|kejujuran|hasanul had*"
        "|صدوق*|محله الصدق",
    ),
    Term(
        Rank.TRUSTWORTHY,
        "True",
        "trustworthy",
        "tsiqah?|tsabat|tsabt|hujjah|mutqin|mentsiqahkan*|terpercaya|ثقة|ثبت|متقن",
    ),
    Term(
        Rank.TRUSTWORTHY,
        "True",
        "called trustworthy by a critic",
        "watsiq|di ?tsiqahkan|وثقه|وثقها|وثق",
        TermRole.REPORTED,
    ),
    Term(
        Rank.TRUSTWORTHY,
        "True",
        "a recognised authority",
        "(?:al ?)?hafizh|(?:al ?)?imam|adl|mamun|dlabith|حافظ|إمام|وإمام|عدل|حجة|مأمون|ضابط",
        TermRole.TITLE,
    ),
    Term(
        Rank.ERRING,
        "False",
        "passable",
        "shalih*|syaikh|suwailih|muqaribul had*|wasath|صالح الحديث|صويلح|مقارب الحديث",
        TermRole.TITLE,
    ),
    Term(
        Rank.TRUTHFUL,
        "False",
        "sound in hadith",
        "mustaqim*|haditsnya lurus|مستقيم الحديث",
        TermRole.TITLE,
    ),
]

# Remarks that stand beside a verdict.
QUALIFIERS = {
    "errs": "yuhti|yukhthi|yuham|yahim|auham|wahm|kesalahan*|salah(?! sa| se)|kekeliruan|ragu*"
    "|keragu*|ghalath|pada hafalannya|lalai"
    "|يخطئ|يخطي|يهم|أوهام|ربما وهم|ربما أخطأ|يغلط|أغلاط|أغاليط"
    "|حفظه (?:شيء|لين)|غفلة|مناكير|خفيف الضبط",
    "bad_memory": "(?:buruk|jelek|lemah(?: dalam)?) hafalan*|hafalannya buruk|sayyiul hif*"
    "|layyinul hif*|banyak (?:salah*|kesalahan|ghalath|kekeliruan)|katsirul (?:ghalath|wahm|khata)"
    "|(?:سيئ|سيء|ضعيف|لين) (?:الحفظ|الضبط)|ساء حفظه|قبل حفظه|كثير (?:الخطأ|الغلط|الوهم|الأوهام)"
    "|(?:يخطئ|يخطي|يهم) كثيرا|التلقين|يتلقن",
    "confused": "berubah|taghayyar*|bercampur|ikhtal*|اختلط|اختلاط*|مخلط|خلط|تغير",
    "innovator": "syiah|qadar*|murji*|rafid*|khawarij|mutazilah|bidah"
    "|(?:ال|بال|لل)?(?:تشيع|قدر|إرجاء|رفض|نصب|بدعة|خوارج)|يتشيع|شيعي*|رافضي*",
    "skips": "yursil|irsal|memursalkan|marasil|يرسل|الإرسال|مراسيل|أرسل|لم يسمع",
    "conceals": "yudallis|mudallis|tadlis|يدلس|مدلس|دلس|التدليس|تدليسه",
}
QUALIFIER_GLOSSES = {
    "errs": "makes errors",
    "bad_memory": "poor memory",
    "confused": "became confused",
    "innovator": "held sectarian views",
    "skips": "omits links (irsal)",
    "conceals": "conceals links (tadlis)",
}
