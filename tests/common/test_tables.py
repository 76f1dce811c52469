import csv

import numpy as np
import pandas as pd

from faders.common.tables import format_cell, read_csv, write_csv, write_latex

NAMES = ["=1+1", "'=x", "-a", "@b", "NA", "007", "a b'; $(x) <script>_&", 'é,"\n']


def test_csv_round_trip_keeps_names_and_numbers(tmp_path):
    frame = pd.DataFrame({"set": NAMES, "r": [-0.1, 1 / 3, np.nan, 1e-30, 4, 5, 6, 7]})
    write_csv(frame, tmp_path / "t.csv")
    pd.testing.assert_frame_equal(read_csv(tmp_path / "t.csv"), frame, check_exact=True)


def test_no_text_cell_is_a_formula(tmp_path):
    frame = pd.DataFrame({"file": NAMES, "kind": pd.Categorical(["=2"] * 8), "=r": -1.5})
    write_csv(frame, tmp_path / "t.csv")
    with (tmp_path / "t.csv").open(encoding="utf-8", newline="") as file:
        header, *rows = csv.reader(file)
    assert header == ["file", "kind", "'=r"]
    assert [row[0] for row in rows[:5]] == ["'=1+1", "''=x", "'-a", "'@b", "NA"]
    assert rows[0][1:] == ["'=2", "-1.5"]
    assert list(read_csv(tmp_path / "t.csv")) == list(frame)


def test_latex_escapes_cells_headers_and_caption(tmp_path):
    frame = pd.DataFrame({"a_b": [r"$(x) <s>_& \input{y}"], "γ": [0.123456], "n": [12345]})
    write_latex(frame, tmp_path / "t.tex", caption="50% of #1")
    text = (tmp_path / "t.tex").read_text()
    assert r"\caption{50\% of \#1}" in text
    assert r"a\_b & $\gamma$ & n \\" in text
    assert (
        r"\$(x) \textless{}s\textgreater{}\_\& \textbackslash{}input\{y\} & 0.1235 & 12345" in text
    )


def test_cells():
    values = [np.float32(0.5), 12345.6, np.nan, None, 3, "x"]
    assert [format_cell(value) for value in values] == ["0.5", "12346", "–", "–", "3", "x"]
