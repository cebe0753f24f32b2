"""Hemispheres and minutes that stand outside the angle's own cell."""

import re

import pytest

from neurotour.engine.errors import InputError

THREE = "Sydney,33.9,151.2,{}\nTokyo,35.7,139.7,{}\nOslo,59.9,10.7,{}\n"
SIGNED = [[-33.9, 151.2], [35.7, 139.7], [59.9, 10.7]]


@pytest.mark.parametrize(
    ("titles", "sides"),
    [
        ("hemisphere", "South North North"),
        ("hemisphere", "S N N"),
        ("Hemisphere", "Southern Northern Northern"),
        ("GPSLatitudeRef,GPSLongitudeRef", "South,East North,East North,East"),
        ("hemisphere,region", "S,West N,West N,North"),
        ("region,hemisphere", "North,S South,N South,N"),
    ],
)
def test_a_hemisphere_column_counts_wherever_it_stands(load, titles, sides):
    cities = load(f"name,lat,lon,{titles}\n" + THREE.format(*sides.split()))
    assert cities.coordinates.tolist() == SIGNED
    assert cities.tour_length([0, 1, 2]) == pytest.approx(32193.3, abs=0.05)


@pytest.mark.parametrize(
    "regions",
    [
        "North South South East",
        "West West West North",
        "N E S W",
        "South North North North",
        "North South West Central",
    ],
)
def test_regions_leave_signed_degrees_alone(load, regions):
    text = "name,lat,lon,region\n" + THREE.replace("33.9", "-33.9") + "Reno,39.5,-119.8,{}\n"
    assert load(text.format(*regions.split())).coordinates.tolist() == [*SIGNED, [39.5, -119.8]]


@pytest.mark.parametrize(
    ("title", "cells", "longitudes"),
    [
        ("Longitude (W)", "74 118.2 0.1", [-74, -118.2, -0.1]),
        ("lon °West", "74 118.2W 0.1E", [-74, -118.2, 0.1]),
        ("Longitude (W)", "-74 -118.2 0", [-74, -118.2, 0]),
        ("Longitude (E/W)", "74 118.2 0.1", [74, 118.2, 0.1]),
        ("Longitude (west negative)", "74 118.2 0.1", [74, 118.2, 0.1]),
    ],
)
@pytest.mark.parametrize("columns", [None, "name,lat,lon"])
def test_a_hemisphere_in_the_title(load, title, cells, longitudes, columns):
    rows = "A,40.7,{}\nB,34,{}\nC,51.5,{}\n".format(*cells.split())
    cities = load(f"City,Latitude (S),{title}\n{rows}", columns=columns)
    assert cities.coordinates.T.tolist() == [[-40.7, -34, -51.5], longitudes]


@pytest.mark.parametrize(
    ("text", "cause", "first_cities"),
    [
        (
            "name,lat,lon,side\n" + THREE.format(*"SNN"),
            "hemispheres or regions",
            {"name,lat,lon,ns": [-33.9, 151.2], "name,lat,lon": [33.9, 151.2]},
        ),
        (
            "name,lat,lon,hemisphere\n" + THREE.format("SE", "NE", "NE"),
            "written N and S",
            {"name,lat,lon": [33.9, 151.2]},
        ),
        (
            "name,lat,lon,hemisphere,region\n" + THREE.format("S,West", "N,West", "N,East"),
            "'region' could hold",
            {"name,lat,lon,ns,ew": [-33.9, -151.2], "name,lat,lon,ns": [-33.9, 151.2]},
        ),
        ("lat,lon (W)\n40,-74\n48,2\n34,-118\n", "signs in doubt", {"lat,lon": [40, -74]}),
        (
            "name,lat,min,lon,min\nA,50,54,7,12\nB,50,2,7,58\nC,51,30,7,42\nD,50,30,8,2\n",
            "degrees and minutes",
            {"name,lat,-,lon": [50, 7]},
        ),
        (
            "lat,lon,lat_min,lon_min\n50,7,54,12\n50,8,2,58\n51,7,30,42\n",
            "degrees and minutes",
            {"lat,lon": [50, 7]},
        ),
        (
            "City,Latitude,,,Longitude,,\nA,50,54,N,7,12,W\nB,33,2,S,7,58,W\nC,51,30,N,7,42,E\n",
            "degrees and minutes",
            {"name,lat,-,ns,lon,-,ew": [50, -7]},
        ),
        ("name,x,y,\nA,0,1,9\nB,3,4,8\nC,5,1,2\n", "no title", {"name,x,y": [0, 1]}),
        (
            "name,x,y,,name,x,y\nA,0,0,,D,7,7\nB,3,4,,E,1,9\nC,5,1,,F,4,4\n",
            "several columns could be the same",
            {"name,x,y": [0, 0], "-,-,-,-,name,x,y": [7, 7]},
        ),
    ],
)
def test_two_readings_are_refused_with_the_columns_for_each(load, text, cause, first_cities):
    with pytest.raises(InputError, match=cause) as refusal:
        load(text)
    offered = re.findall(r"--columns (\S+) for", str(refusal.value))
    read = {each: load(text, columns=each).coordinates[0].tolist() for each in offered}
    assert read == first_cities


def test_minutes_beside_decimal_degrees_are_another_column(load):
    assert load("name,lat,lon,min\n" + THREE.format(5, 9, 30)).coordinates[0, 0] == 33.9


def test_a_hemisphere_stays_with_its_title_between_spaces(load):
    assert load("lat (N) lon (W)\n40 74\n34 118\n41 87\n").coordinates[0].tolist() == [40, -74]


def test_two_columns_of_compass_words_beside_signed_degrees_could_be_regions(load):
    with pytest.raises(InputError, match="'a' could hold hemispheres or regions"):
        load("lat,lon,a,b\n33,-84,South,West\n40,-74,North,East\n45,-93,North,West\n")


@pytest.mark.parametrize(
    ("title", "sides", "longitudes"),
    [
        ("E/O", "O E O", [-77, 36.8, -6]),
        ("E/O", "O O O", [-77, -36.8, -6]),
        ("O/W", "W O W", [-77, 36.8, -6]),
        ("O/W", "O O O", [77, 36.8, 6]),
        ("lado", "O E O", [-77, 36.8, -6]),
        ("Seite", "W O W", [-77, 36.8, -6]),
    ],
)
def test_o_is_the_opposite_of_the_other_letter(load, title, sides, longitudes):
    rows = "12.1,S,77,{}\n1.3,S,36.8,{}\n37.4,N,6,{}\n".format(*sides.split())
    cities = load(f"lat,N/S,lon,{title}\n{rows}")
    assert cities.coordinates.T.tolist() == [[-12.1, -1.3, 37.4], longitudes]


@pytest.mark.parametrize(
    "text",
    [
        "lat,NS,lon,lado\n12.1,S,77,O\n1.3,S,36.8,O\n37.4,N,6,O\n",
        "lat,lon,lado\n12.1,77,O\n1.3,36.8,O\n37.4,6,O\n",
        "lat,NS,lon,lado\n12.1,S,77,O\n1.3,S,36.8,L\n37.4,N,6,L\n",
        "lat,a,lon,b\n12.1,Ю,77,З\n1.3,Ю,36.8,В\n37.4,С,6,З\n",
        "lat,a,lon,b\n12.1,Güney,77,Batı\n1.3,Güney,36.8,Doğu\n37.4,Kuzey,6,Batı\n",
        "lat,lon,Ø/V\n12.1,77,V\n1.3,36.8,Ø\n37.4,6,V\n",
        "lat,lon,N/Z\n12.1,77,N\n1.3,36.8,Z\n37.4,6,N\n",
        "Latitud,Longitud (O)\n12.1,77\n1.3,36.8\n37.4,6\n",
    ],
)
def test_hemispheres_in_other_languages_are_not_dropped(load, text):
    with pytest.raises(InputError, match=r"could hold hemispheres|in doubt") as refusal:
        load(text)
    for columns in re.findall(r"--columns (\S+) for", str(refusal.value)):
        assert len(load(text, columns=columns)) == 3


@pytest.mark.parametrize("cells", ["DE FR DE", "Y N Y", "A B A", "O D D", "O O O"])
def test_another_column_of_few_values_is_no_hemisphere(load, cells):
    cities = load("name,lat,lon,size,kind\n" + THREE.replace("{}", "5,{}").format(*cells.split()))
    assert cities.coordinates.min() > 0 and "'kind'" in cities.reading


def test_one_southern_city_counts_in_a_long_table(load):
    rows = [f"{city % 80}.5,{'S' if city == 501 else 'N'},{city % 70}.5" for city in range(999)]
    assert load("\n".join(["lat,side,lon", *rows])).coordinates[501, 0] == -21.5
