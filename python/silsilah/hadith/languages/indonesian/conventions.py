"""How Indonesian translations write names, and the people whom the parser recognizes."""

from silsilah.hadith.languages.names import NameConventions

_COMPANIONS = """
Abu Hurairah, Aisyah, Aisyah/Abu Bakar, Anas, Anas/Malik, /Umar, /Abbas, /Mas'ud, Jabir/Abdullah,
Jabir/Samurah, Abdullah/Umar, Abdullah/Abbas, Abdullah/Mas'ud, Abdullah/Amru, Abdullah/Zubair,
/Zubair, Abu Sa'id+Khudri, Abu Musa+Asy'ari, Umar/Khaththab, Ali/Abu Thalib, Utsman/Affan,
Abu Bakar+Shiddiq, Bara, Bara/Azib, Abu Dzar, Abu Darda, Abu Qatadah, Abu Umamah, Abu Umamah+Bahili,
Abu Bakrah, Abu Mas'ud, Abu Mas'ud+Anshari, Abu Ayyub+Anshari, Abu Barzah, Abu Barzah+Aslami,
Abu Juhaifah, Abu Thalhah, Abu Tsa'labah, Abu Tsa'labah+Khusyani, Abu Humaid+Sa'idi,
Abu Qatadah+Anshari, Ummu Salamah, Ummu Habibah, Ummu Athiyah, Ummu Hani, Ummu Sulaim, Maimunah,
Maimunah/Harits, Hafshah/Umar, Asma/Abu Bakar, Asma/Umais, Asma/Yazid, Fathimah/Qais, Zainab/Jahsy,
Hudzaifah, Hudzaifah/Yaman, Mu'adz/Jabal, Ubay/Ka'ab, Zaid/Tsabit, Zaid/Arqam, Zaid/Khalid,
Sahl/Sa'ad, Sahl/Hunaif, Sahl/Abu Hatsmah, Sa'ad/Abu Waqqash, Sa'ad/Malik, Sa'id/Zaid, Salamah/Akwa,
Samurah, Samurah/Jundub, Imran/Hushain, Uqbah/Amir, Ubadah/Shamit, Mughirah/Syu'bah, Nu'man/Basyir,
Mu'awiyah/Abu Sufyan, Usamah/Zaid, Jarir/Abdullah, Buraidah, Tsauban, Bilal, Salman, Salman+Farisi,
Ammar/Yasir, Rafi'/Khadij, Ka'ab/Malik, Ka'ab/Ujrah, Adi/Hatim, Abdullah/Abu Aufa, /Abu Aufa,
Abdullah/Mughaffal, Abdullah/Zaid, Abdullah/Busr, Abdullah/Salam, Abdurrahman/Auf,
Abdurrahman/Samurah, Zubair, Zubair/Awwam, Thalhah/Ubaidullah, Amru/Ash, Amru/Abasah,
Jubair/Muth'im, Wail/Hujr, Watsilah, Watsilah/Asqa, Ma'qil/Yasar, Auf/Malik, Syaddad/Aus, Khabbab,
Khabbab/Arat, Jundub, Jundub/Abdullah, Hakim/Hizam, Miswar/Makhramah, Miqdad, Miqdad/Aswad,
Malik/Huwairits, Fadhalah/Ubaid, Fadhl/Abbas, Utsman/Abu Ash, Khalid/Walid, Shuhaib, Irbadh/Sariyah,
Ya'la/Umayyah
"""
_NAMESAKES = """
Abdullah, Umar, Ali, Utsman, Jabir, Abu Bakar, Abu Sa'id, Abu Musa, Abu Ayyub, Abu Rafi', Sa'ad,
Sahl, Mu'adz, Mu'awiyah, Usamah, Asma, Hafshah, Ammar, Imran, Ubadah, Ubay, Mughirah, Jarir, Abbas
"""
_ALIASES = """
Zuhri, /Syihab, Muhammad/Muslim
A'masy, Sulaiman, Sulaiman/Mihran
Ghundar, Muhammad/Ja'far
Bundar, Muhammad/Basysyar, /Basysyar
Sya'bi, Amir
Abu Wail, Syaqiq, Syaqiq/Salamah
Abu Shalih, Dzakwan
A'raj, Abdurrahman/Hurmuz
Abu Zinad, Abdullah/Dzakwan
/Ulayyah, Isma'il/Ibrahim
Tsauri, Sufyan
/Uyainah, Sufyan
Syaibani, Abu Ishaq
Darawardi, Abdul Aziz/Muhammad
Abu Dhuha, Muslim, Muslim/Shubaih
/Sirin, Muhammad
Abu Kuraib, Muhammad/Ala
/Mas'ud, Abdullah
/Had, Yazid/Abdullah
/Abu Arubah, Sa'id
"""
RELATIVES = {
    "father": "bapak ayah ayahanda",
    "grandfather": "kakek",
    "mother": "ibu",
    "grandmother": "nenek",
    "uncle": "paman",
    "aunt": "bibi",
    "brother": "saudara",
    "sister": "saudari",
    "wife": "istri isteri",
    "husband": "suami",
    "son": "anak",
    "daughter": "putri",
    "patron": "tuan majikan",
}

CONVENTIONS = NameConventions(
    inner_son="bin",
    opening_son="Ibnu",
    daughter="binti",
    kunya_prefixes=("Abu ", "Ummu "),
    article="",
    associate_words=frozenset({"maula"}),
    sibling_words=frozenset({"Akhi", "Saudara"}),
    inflections={},
    relative_words={relation: stems.split()[0] for relation, stems in RELATIVES.items()}
    | {"father": "ayah"},
    # The critics agree that this grandfather is the father's.
    grandfathers={"Amru bin Syu'aib": ("Abdullah", "bin", "Amru")},
    companions=_COMPANIONS,
    namesakes=_NAMESAKES,
    aliases=_ALIASES,
)
