"""Maps Arabic place names and nisbas to the register's English place names."""

import polars as pl

_PLACE_PATTERNS = {
    "Kufa": "كوف[ةي]",
    "Medina": "مدينة|مدي?ني",
    "Basra": "بصر[ةيى]",
    "Syria": "شام|شامي",
    "Egypt": "مصري?",
    "Mecca": "مك[ةي]",
    "Baghdad": "بغدادي?",
    "Khurasan": "خراساني?",
    "Hijaz": "حجازي?",
    "Jazira": "جزيرة|جزري",
    "Wasit": "واسطي?",
    "Yemen": "يمن|يماني|صنعاء|صنعاني",
    "Rayy": "ري|رازي",
    "Ta'if": "طائفي?",
    "Yamama": "يمام[ةي]",
    "Mada'in": "مدائني?",
    "Damascus": "دمشقي?",
    "Tarsus": "طرسوسي?",
    "Nishapur": "نيسابوري?",
    "Bukhara": "بخار[ىاي]",
    "Massisa": "مصيص[ةي]",
    "Isfahan": "أص[بف]هاني?",
    "Mosul": "موصلي?",
    "Ahwaz": "أهوازي?",
    "Qazwin": "قزويني?",
    "Raqqa": "رق[ةي]",
    "Ifriqiya": "[إأ]فريقية?",
    "Harran": "حراني?",
    "Hims": "حمصي?",
    "Merv": "مرو|مروزي",
    "Alexandria": "إسكندرية|إسكندراني",
    "Ramla": "رمل[ةي]",
    "Ascalon": "عسقلاني?",
    "Herat": "هراة|هروي",
    "Jurjan": "جرجاني?",
    "Aleppo": "حلبي?",
    "Balkh": "بلخي?",
    "Jerusalem": "مقدسي?",
}


def find_place(*columns: pl.Expr) -> pl.Expr:
    """Return the first place that is named in the first of `columns` to name any."""
    any_place = rf"\b(?:ال)?({'|'.join(_PLACE_PATTERNS.values())})\b"
    word = pl.coalesce(column.str.extract(any_place) for column in columns)
    return pl.coalesce(
        pl.when(word.str.contains(f"^(?:{pattern})$")).then(pl.lit(place))
        for place, pattern in _PLACE_PATTERNS.items()
    )
