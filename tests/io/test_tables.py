"""Text tables: their dialects, their headers, and columns that have no names."""

import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from partwise.core.errors import PartwiseError
from partwise.io.read import read_scan
from scan_files import COLOURS, FAR, NEAR, assert_holds

RANDOM = np.random.default_rng(1)
SHADES = (RANDOM.uniform(0.2, 1, (40, 1)) * (240, 160, 90)).round()
COLUMNS = {
    "xyz": NEAR,
    "yxz": NEAR[:, [1, 0, 2]],
    "mm": (NEAR * 1000).round(),
    "rgb": SHADES,
    "rgb16": SHADES * 257,
    "shares": SHADES / 255,
    "packed": SHADES @ (65536, 256, 1),
    "id": np.cumsum(RANDOM.integers(1, 4, 40)),
    "shuffled": RANDOM.permutation(40),
    "grid": np.column_stack(np.divmod(np.arange(40), 8)),
    "time": np.cumsum(RANDOM.uniform(0.1, 1, 40)),
    "byte": RANDOM.integers(256, size=40),
    "word": RANDOM.integers(-2000, 2000, 40),
    "fraction": RANDOM.uniform(size=40),
    "opaque": np.full(40, 255),
    "classes": RANDOM.integers(1, 5, (40, 3)),
    "normals": NEAR / np.linalg.norm(NEAR, axis=1, keepdims=True),
}


def write(path, layout, header="", separator=" "):
    table = np.column_stack([COLUMNS[name] for name in layout.split()])
    np.savetxt(path, table, "%.9g", separator, header=header, comments="", encoding="utf-8")
    return path


def assert_holds_its_columns(path, layout):
    names = set(layout.split())
    coloured = names & {"rgb", "rgb16", "shares", "packed"}
    assert_holds(path, COLUMNS["mm" if "mm" in names else "xyz"], SHADES if coloured else None)


@given(
    st.sampled_from([(" ", "."), ("\t", "."), (",", "."), (", ", "."), (";", ","), ("\t", ","), ("  ", ".")]),
    st.sampled_from([[], ["X", "Y", "Z", "R", "G", "B"], ["//x", "y", "z", "Red", "Green", "Blue"], ["40"]]),
    st.sampled_from(["\n", "\r\n", "\n\n", "\r"]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    st.sampled_from(["", '"']),
)
def test_text_in_any_dialect(tmp_path_factory, marks, header, newline, encoding, quote):
    separator, decimal = marks
    rows = [
        [f"{v:.3f}".replace(".", decimal) for v in p] + list(map(str, c))
        for p, c in zip(FAR, COLOURS, strict=True)
    ]
    text = newline.join(separator.join(quote + cell + quote for cell in row) for row in [header, *rows])
    path = tmp_path_factory.getbasetemp() / "scan.CSV"
    path.write_bytes(text.encode(encoding))
    assert_holds(path)


@pytest.mark.parametrize(
    ("name", "text", "colour"),
    [
        ("a.csv", "Scan 1 of 2\nname,Z (m),Easting,Northing\nP1,3,1,2\nP2,6,4,5", None),
        ("a.csv", '"1,0","2,0","3,0"\n"4,0","5,0","6,0"', None),
        ("a.txt", "1 2 3 top of wall\n4 5 6\nEnd of file", None),
        ("a.csv", 'CP1,1,2,3,"wall, north"\n7,4,5,6,tree', None),
        ("a.csv", "no,x,y,z,code\nCP1,1,2,3,\n,,,,\nno,x,y,z,code\n7,4,5,6,12", None),
        ("a.txt", "1 2 3\t99\t88\t77\n# a remark 1 2\n4 5 6\t99\t88\t77", [99, 88, 77]),
        ("a.csv", "i,x,y,z\n0,1,2,3\n1,,,\n2,4,5,6\nTotal,5,7,9", None),
        ("a.txt", "Scan 1 2\n1 2 3\n4 5 6", None),
        ("a.pts", "1\n1 2 3 -800 9 8 7\n1\n4 5 6 20 9 8 7", [9, 8, 7]),
        ("a.xyz", "1 2 3 0 0 1\n4 5 6 0 1 0", None),
        ("a.xyz", "1 2 3 1.0 0.2 0.6\n4 5 6 1.0 0.2 0.6", [255, 51, 153]),
    ],
)
def test_columns_are_found_by_name_or_by_content(tmp_path, name, text, colour):
    (tmp_path / name).write_text(text)
    assert_holds(tmp_path / name, [[1, 2, 3], [4, 5, 6]], colour and [colour] * 2)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1 2 3\n4 five 6\n", "Line 2"),
        ("1.5,2,3\n1,234.5,2,3\n", "Line 2"),
        ('"1,234","2,345","3,456"\n', "thousands"),
        ("1.234;2.345;850\n1.235;2.346;851\n", "thousands"),
        ("1,034.5,2,345.5,1,100.0\n", "thousands"),
        ("Lat,Lon,Alt\n47.1,8.5,400\n", "longitude"),
        ("8.540001 47.370001 408.0\n8.540009 47.370008 408.8\n", "longitude"),
        ("Range,Azimuth,Elevation,Theta\n1,2,3,4\n", "angles"),
        ("X (m),Y (m),Z (mm)\n1,2,3\n", "different units"),
        ("X,Y,Z\nm,m,ft\n1,2,3\n", "different units"),
        ("local x,world x,y,z\n1,2,3,4\n", "Rename one"),
        ("1,05,2,5,3,25\n", "both decimal marks and separators"),
        ("x,y,z\n#N/A,2,3\n4,5,6\n", "Line 2"),
        ("id,x,y,z,r,g,b\n1,1 m,2 m,3 m,9,8,7\n", "plain numbers"),
        pytest.param("".join(f"{n},0.5,1.5\n" for n in range(30)), "numbers the points", id="no z"),
        ("1 2\n3 4\n", "three or more"),
    ],
)
def test_doubtful_text_is_refused_with_its_cause(tmp_path, text, cause):
    (tmp_path / "a.xyz").write_text(text)
    with pytest.raises(PartwiseError, match=cause):
        read_scan(tmp_path / "a.xyz")


@pytest.mark.parametrize(
    "layout",
    [
        *(
            "id xyz",
            "shuffled xyz rgb",
            "id mm",
            "id mm rgb",
            "grid xyz",
            "grid xyz rgb",
            "id grid xyz byte rgb",
        ),
        *(
            "grid mm rgb",
            "byte xyz",
            "xyz byte rgb",
            "xyz rgb byte",
            "xyz word rgb",
            "xyz byte rgb16",
            "rgb xyz",
        ),
        *(
            "xyz fraction rgb",
            "xyz fraction shares",
            "xyz shares fraction",
            "xyz rgb opaque",
            "xyz normals rgb",
        ),
        *("normals xyz", "xyz rgb normals", "mm normals", "mm shares", "xyz byte classes", "xyz rgb shares"),
    ],
)
def test_columns_without_names_are_told_by_their_values(tmp_path, layout):
    assert_holds_its_columns(write(tmp_path / "a.txt", layout), layout)
    np.save(tmp_path / "a.npy", np.loadtxt(tmp_path / "a.txt"))
    assert_holds_its_columns(tmp_path / "a.npy", layout)


@pytest.mark.parametrize("layout", ["time xyz", "time xyz fraction"])
def test_columns_that_values_cannot_tell_apart_are_refused(tmp_path, layout):
    with pytest.raises(PartwiseError, match=r"columns 1 to 3 or 2 to 4\. Add a header"):
        read_scan(write(tmp_path / "a.txt", layout))


def test_four_unrelated_bytes_are_not_guessed_to_be_colours(tmp_path):
    np.savetxt(tmp_path / "a.txt", np.hstack([RANDOM.random((999, 3)), RANDOM.integers(256, size=(999, 4))]))
    with pytest.raises(PartwiseError, match="red, green and blue are columns 4 to 6 or 5 to 7"):
        read_scan(tmp_path / "a.txt")


@pytest.mark.parametrize(
    ("header", "layout", "separator"),
    [
        ("Point ID\tX (m)\tY (m)\tZ (m)\tRed\tGreen\tBlue", "id xyz rgb", "\t"),
        ("Point ID Northing (m) Easting (m) Elevation (m)", "id yxz", " "),
        ("Time [s] X [m] Y [m] Z [m]", "time xyz", " "),
        ("X (m) Y (m) Z (m)", "xyz rgb", " "),
        ("GPS time  X coordinate  Y coordinate  Z coordinate", "time xyz", " "),
        ("Time,X,Y,Z,Red,Green,Blue\ns,m,m,m,,,", "time xyz rgb", ","),
        ('"RGB:0","RGB:1","RGB:2","Points:0","Points:1","Points:2"', "rgb xyz", ","),
        ("t,Position[0],Position[1],Position[2]", "time xyz", ","),
        ("t,NormalX,NormalY,NormalZ,PosX,PosY,PosZ", "time normals xyz", ","),
        ("%t,field.x_mm,field.y_mm,field.z_mm,rgb", "time mm packed", ","),
        ("Nr;Hochwert;Rechtswert;Höhe", "id yxz", ";"),
        ("Y,X,Altura", "yxz", ","),
        ("Height,X,Y,Z", "fraction xyz", ","),
        ("//X Y Z Rf Gf Bf\n40", "xyz shares", " "),
        ("# time x y z", "time xyz", ","),
        ("Station 1 3.000 0.500 1.500", "xyz rgb", " "),
        ("2026 10 12\nX Y Z", "xyz", " "),
        ("Time of last scan", "xyz fraction", " "),
    ],
)
def test_headers_as_programs_write_them(tmp_path, header, layout, separator):
    assert_holds_its_columns(write(tmp_path / "a.txt", layout, header, separator), layout)


@pytest.mark.parametrize("places", [0, 2])
@pytest.mark.parametrize(
    ("separator", "marks"),
    [(",", ",."), ("\t", ",."), (" ", ",."), (";", ".,"), (";", "\xa0,"), (";", "'."), ("\t", " ,")],
)
def test_grouped_thousands(tmp_path, separator, marks, places):
    points = (NEAR * 900 + 1200).round(places)
    points[0, 0] = 1230
    cells = [
        [f"{value:,.{places}f}".translate(str.maketrans(",.", marks)) for value in row] for row in points
    ]
    lines = (separator.join(f'"{cell}"' if separator in cell else cell for cell in row) for row in cells)
    (tmp_path / "a.csv").write_text("\n".join(lines), "utf-8")
    assert_holds(tmp_path / "a.csv", points, None)


def test_a_long_file_is_read_in_little_memory_and_its_bad_line_is_named(tmp_path):
    path, copies = write(tmp_path / "a.txt", "id xyz word rgb"), 10_000
    path.write_text(text := path.read_text() * copies)
    tracemalloc.start()
    scan = read_scan(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 120 * 40 * copies
    np.testing.assert_array_equal(scan.mesh.vertices, np.tile(NEAR, (copies, 1)))
    path.write_text(text + "1 2 three 4\n")
    with pytest.raises(PartwiseError, match="Line 400,001 "):
        read_scan(path)


@pytest.mark.parametrize("first", ["intensity", "x"])
def test_a_fractional_intensity_is_told_from_a_coordinate_within_the_same_range(tmp_path, first):
    random = np.random.default_rng(0)
    ball = random.normal(size=(3000, 3))
    ball = 0.5 + 0.45 * ball / np.linalg.norm(ball, axis=1, keepdims=True)
    columns = [random.random((3000, 1)), ball]
    np.savetxt(tmp_path / "scan.txt", np.hstack(columns if first == "intensity" else columns[::-1]))
    np.testing.assert_allclose(read_scan(tmp_path / "scan.txt").mesh.vertices, ball)
