"""The Indonesian words and phrases that have a role in an isnad."""

from silsilah.hadith.languages.grammar import build_lexicon
from silsilah.hadith.languages.indonesian.names import ARTICLES, RELATIONS, UNNAMED_WORDS
from silsilah.hadith.languages.tokens import Token

_TELL = "menceritakan bercerita menceritakannya menuturkan diceritakan menyampaikan mencerikan"
_INFORM = """mengabarkan mengkhabarkan mengkabarkan menghabarkan memberitakan mengabarkannya
    memberitahukan mengabari dikabarkan mengkhabarkannya memberitakannya memberitahu"""
_TO_US = "kepada-kami kepadaku kepada-saya pada-kami padaku kami kepada-ku kepadaku kepada-kita"
_TO_HIM = "kepadanya padanya kepada-mereka kepada-keduanya"


def _combine_phrases(verbs: str, objects: str) -> str:
    return " ".join(
        f"{verb}-{recipient}" for verb in verbs.split() for recipient in objects.split()
    )


# Normalized spellings. "-" joins the words of a phrase.
LEXICON = build_lexicon(
    {
        Token.TOLD_US: _combine_phrases(_TELL, _TO_US)
        + " berkata-kepadaku berkata-kepada-kami menceritakanku",
        Token.INFORMED_US: _combine_phrases(_INFORM, _TO_US)
        + " mengabariku mengabarkanku memberitahuku",
        Token.TOLD_HIM: _combine_phrases(_TELL, _TO_HIM) + " menceritainya",
        Token.INFORMED_HIM: _combine_phrases(_INFORM, _TO_HIM) + " mengabarinya memberitahunya",
        Token.RELATES: f"{_TELL} {_INFORM} menyebutkan",
        Token.FROM: "dari dar",
        Token.HEARD: "mendengar mendengarnya dengar kudengar mendengarkan",
        Token.READ_TO: """
            membacakan-kepada membaca-di-hadapan bacakan-di-hadapan membaca-kepada membacakan
            membacakan-di-hadapan membaca-hadits dibacakan-kepada membaca-dihadapan dibacakan
            bacakan
            """,
        Token.WROTE_TO: "menulis-kepadaku menulis-surat-kepadaku menulis-kepada-kami",
        Token.FOUND_IN_WRITING: """
            mendapatkan-dalam-kitab menemukan-dalam-kitab dapatkan-dalam-kitab
            """,
        Token.REACHED: "sampai-kepadanya sampai-kepadaku sampai-kepada-kami",
        Token.ASKED: """
            bertanya-kepada bertanya tanyakan-kepada menemui melihat berkata-kepada bersama
            menceritakannya-kepada menceritakan-hal-itu-kepada ceritakan-kepada mendatangi bertemu
            menyaksikan
            """,
        Token.SAID: "berkata mengatakan katanya kata ujarnya",
        Token.BOTH_SAID: """
            keduanya-berkata mereka-berkata mereka-berdua-berkata keduanya-mengatakan
            """,
        Token.THEN_SAID: "menjawab",
        Token.THAT: "bahwa bahwasanya bahwasannya sesungguhnya",
        Token.AND: "dan serta",
        Token.OR: "atau",
        Token.SWITCH: """
            jalur jalur-lain jalur-lainnya jalur-yang-lain riwayat-lain jalan-lain
            jalur-periwayatan-lain jalur-periwayatan-yang-lain diriwayatkan-dari-jalur dari-jalur
            riwayat-yang-lain sanad-lain
            """,
        Token.ALL_OF_THEM: "semuanya seluruhnya mereka-semua ketiganya kesemuanya masing-masing",
        Token.BOTH_OF_THEM: "keduanya mereka-berdua secara-makna dengan-makna",
        Token.THAT_IS: """
            yaitu yakni dia-adalah ia-adalah maksudnya alias namanya namanya-adalah
            yang-biasa-dipanggil-dengan yang-biasa-dipanggil yang-dipanggil yang-dijuluki
            yang-bernama
            """,
        Token.WORDING: """
            lafazh lafadz lafazhnya lafadznya lafaz lafal lafadh teks redaksi lafalnya
            """,
        Token.SAME_ISNAD: """
            sanad isnad sanadnya isnadnya jalur-ini jalur-yang-sama dari-jalur-yang-sama
            dari-jalur-periwayatan-yang-sama jalur-periwayatan-yang-sama melalui-jalur
            dari-jalur-ini
            """,
        Token.BOTH_ISNADS: "dua-isnad dua-sanad kedua-isnad kedua-sanad dua-jalur kedua-jalur",
        Token.SAME_MATN: """
            semisalnya serupa semisal semakna seperti-itu seperti-hadits sepertinya seperti-ini
            hadits-yang-sama seperti-di-atas
            """,
        Token.CITED: """
            meriwayatkan meriwayatkannya diriwayatkan diikuti diperkuat dikuatkan menambahkan
            memperkuat menguatkan
            """,
        Token.REMARK: "bab-ini",
        Token.OMITTED: "tidak-menyebutkan tidak-disebutkan tanpa-menyebutkan",
        Token.NOT_RAISED: "tidak-memarfukannya tidak-memarfukan tidak-merafakannya",
        Token.OTHERS: "yang-lain yang-lainnya lainnya selainnya",
        Token.PROPHET: "rasulullah nabi rasul rosulullah memarfukannya marfu",
        Token.FILLER: """
            , ; : telah pernah juga pula dia ia aku saya kami oleh sungguh ra saw wasallam wa-sallam
            wa-salam alaihi anhu anha anhuma anhum ummul-mukminin istri-nabi isteri-nabi
            """,
        Token.ASSOCIATE: """
            maula budak mantan-budak bekas-budak mantan-sahaya budaknya pelayan sekretaris
            """,
        Token.BIN: "bin binti ibnu ibn",
        Token.ARTICLE: ARTICLES,
        Token.RELATIVE: " ".join(RELATIONS),
        Token.UNNAMED: UNNAMED_WORDS,
        Token.TWO_SONS: """
            keduanya-adalah-anak keduanya-anak keduanya-putra keduanya-adalah-putra dua-anak
            """,
        Token.FULL_STOP: ".",
        Token.OPEN_BRACKET: "[",
        Token.CLOSE_BRACKET: "]",
        Token.WORD: """
            allah maka lalu kemudian beliau hadits ini itu ketika dalam di ke pada jika apabila
            wahai ya tidak demikian dengan yang adalah mereka barangsiapa apakah sedangkan namun
            seperti dari-bani dari-kalangan dari-penduduk dari-kabilah dari-suku ada suatu setelah
            kepada
            """,
    }
)

# Patterns of misspellings, and the word that each stands for.
TYPOS = {
    "^m[a-z]{1,4}c[a-z]{0,2}r[a-z]{1,5}k?an$": "menceritakan",
    "^m[a-z]{1,5}[gkh]a?ba[a-z]{0,2}kan$": "mengabarkan",
    "^(?:ke?pa?da|kepad|kapada|kepda|kepaa)$": "kepada",
    "^be?r?e?kata$": "berkata",
    "^(?:bapak?|ayah)[a-z]{0,2}(?:nya|ya)$": "bapaknya",
    "^(?:bapak?|ayah)k*ku$": "bapakku",
    "^kakek*nya$": "kakeknya",
    "^(?:dai|dri|darii)$": "dari",
}
