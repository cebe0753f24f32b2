import pytest

WESTERN = ("Zürich", "Genève", "Köln", "Málaga", "Besançon", "Århus")
RUSSIAN = ("Москва", "Казань", "Самара", "Пермь", "Омск", "Тверь")
JAPANESE = ("東京", "大阪", "札幌", "福岡", "名古屋", "横浜")
PLACES = [[city * city % 7 + 0.5, city * 3 % 5] for city in range(6)]


def table(names, separator):
    rows = [("name", "x", "y"), *((name, *at) for name, at in zip(names, PLACES, strict=True))]
    return "".join(separator.join(map(str, row)) + "\r\n" for row in rows)


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        *((each, WESTERN) for each in ("cp1252", "utf-16", "utf-8-sig")),
        *((each, names) for each in ("utf-16", "utf-8") for names in (RUSSIAN, JAPANESE)),
        ("cp1252", ("Logroño", "Leeds", "York", "Bath", "Hull", "Ely")),
        ("utf-16", ("Луга", "Липецк", "Омск", "Уфа", "Тверь", "Сочи")),  # Л holds the byte ESC
        ("utf-8", ("★", "①②", "½°", "☃☃", "→", "§")),
    ],
)
def test_names_survive_the_encodings_that_spreadsheets_write(load, encoding, names, separator):
    cities = load(table(names, separator).encode(encoding))
    assert (cities.coordinates.tolist(), cities.names) == (PLACES, names)


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("cp1250", ("Łódź", "Kraków", "Gdańsk", "Šťáhlavy", "Győr", "Plzeň")),
        ("cp1254", ("İstanbul", "İzmir", "Muğla", "Şile", "Çorum", "Iğdır")),
        ("cp850", WESTERN),
        ("mac_roman", WESTERN),
        ("cp1251", RUSSIAN),
        ("cp932", JAPANESE),
        ("cp949", ("서울", "부산", "인천", "대구", "대전", "광주")),
        ("gbk", ("北京", "上海", "广州", "深圳", "成都", "武汉")),
    ],
)
def test_coordinates_survive_even_where_names_may_not(load, encoding, names):
    assert load(table(names, ";").encode(encoding)).coordinates.tolist() == PLACES


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("lat,lon\n48.5° N,2.5° E\n40.7° N,74.1° W\n33.9° S,151.2° E\n", [48.5, 2.5]),
        ("lat;lon\n48°30'N;2°30'E\n40°42'N;74°6'W\n33°54'S;151°12'E\n", [48.5, 2.5]),
        ("x;y\n1\u00a0400,5;2\u00a0000\n3\u00a0100;4\n5;6\u00a0250,25\n", [1400.5, 2000]),
    ],
)
@pytest.mark.parametrize("encoding", ["cp1252", "cp1251", "utf-16"])
def test_symbols_inside_numbers_survive(load, text, first, encoding):
    assert load(text.encode(encoding)).coordinates[0].tolist() == first


@pytest.mark.parametrize("control", ["\x1b[32m", "\x1b[2J", "\x07", "\x00"])
@pytest.mark.parametrize("end", ["", "\n"])  # an even number of bytes could be UTF-16
@pytest.mark.parametrize("names", [WESTERN, tuple("ABCDEF")])
def test_control_characters_do_not_change_the_encoding(load, control, end, names):
    cities = load(table((names[0] + control, *names[1:]), ",") + end)
    assert (cities.coordinates.tolist(), cities.names[1:]) == (PLACES, names[1:])
