import csv
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression

import statlearn as sl
from scripts import book_data
from statlearn import datasets

SIMULATED = {
    "Advertising": datasets.load_advertising,
    "Income1": datasets.load_income1,
    "Income2": datasets.load_income2,
}


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """Three files that count as the originals, whose real rows we don't hold."""
    folder = tmp_path / "source"
    folder.mkdir()
    for name, load in SIMULATED.items():
        table = load()
        table.to_csv(folder / f"{name}.csv")
        stand_in = datasets._Original(
            tuple(table), len(table), datasets._fingerprint(table)
        )
        monkeypatch.setitem(datasets.ORIGINALS, name, stand_in)
    return folder


@pytest.fixture
def url(folder, monkeypatch):
    """Serve the folder on loopback. Anything under /slow/ never gets an answer."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    finished = threading.Event()

    class Handler(SimpleHTTPRequestHandler):
        def do_GET(self):
            if self.path.startswith("/slow/"):
                finished.wait()
            else:
                super().do_GET()

        def log_message(self, *args):
            pass

    handler = partial(Handler, directory=folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield f"http://127.0.0.1:{server.server_port}"
        finished.set()
        server.shutdown()


@pytest.mark.parametrize(
    ("load", "shape", "column", "mean"),
    [
        (datasets.load_auto, (392, 9), "mpg", 23.45),
        (datasets.load_bikeshare, (8645, 15), "bikers", 143.79),
        (datasets.load_default, (10_000, 4), "balance", 835.37),
        (datasets.load_smarket, (1250, 9), "Volume", 1.48),
        (datasets.load_wage, (3000, 11), "wage", 111.70),
    ],
)
def test_bundled_data_match_their_published_summaries(load, shape, column, mean):
    table = load()  # The means are R's, on the same files.
    assert table.shape == shape
    assert table.notna().all(axis=None)
    assert table[column].mean() == pytest.approx(mean, abs=0.005)


def test_bikeshare_gives_the_published_regression():
    hours = datasets.load_bikeshare()
    columns = ["workingday", "temp", "weathersit", "mnth", "hr"]
    X = pd.get_dummies(hours[columns], columns=columns[2:], drop_first=True)
    slopes = LinearRegression().fit(X, hours["bikers"]).coef_[:5]
    # R's lm, for the model of ISL's table 4.10. The last three are for the weather.
    expected = [1.269601, 157.209366, -12.890266, -109.744577, -66.494365]
    assert slopes == pytest.approx(expected, abs=1e-6)
    assert hours["bikers"].equals(hours["casual"] + hours["registered"])


def test_bikeshare_months_are_in_calendar_order():
    months = datasets.load_bikeshare()["mnth"].cat.categories
    assert " ".join(months.str[:3]) == "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec"


def test_hitters_lack_only_59_salaries():
    players = datasets.load_hitters()  # The counts are in ISL's lab for chapter 6.
    assert players.shape == (322, 20)
    assert players["Salary"].isna().sum() == players.isna().to_numpy().sum() == 59
    assert players["Salary"].mean() == pytest.approx(535.93, abs=0.005)  # R's mean


def test_penguins_keep_their_gaps():
    birds = datasets.load_penguins()  # The gaps and means are R's, on the same file.
    sizes = ["bill_length_mm", "bill_depth_mm", "flipper_length_mm", "body_mass_g"]
    gaps = birds.isna().sum()
    others = {"sex": 11, "delta_15n": 14, "delta_13c": 13, "comments": 290}
    assert birds.shape == (344, 14)
    assert gaps[gaps > 0].to_dict() == dict.fromkeys(sizes, 2) | others
    means = birds[[*sizes, "delta_15n", "delta_13c"]].mean().tolist()
    expected = [43.92, 17.15, 200.92, 4201.75, 8.73, -25.69]
    assert means == pytest.approx(expected, abs=0.005)


def test_penguins_have_dates_and_short_labels():
    birds = datasets.load_penguins()
    years = birds["egg_date"].dt.year.value_counts().to_dict()
    assert years == {2007: 110, 2008: 114, 2009: 120}
    assert birds["sex"].value_counts().to_dict() == {"female": 165, "male": 168}
    assert set(birds["species"]) == {"Adelie", "Chinstrap", "Gentoo"}


@pytest.mark.parametrize("name", SIMULATED)
def test_simulated_data_are_fixed_and_shaped_like_the_originals(name):
    load, expected = SIMULATED[name], datasets.ORIGINALS[name]
    assert (tuple(load()), len(load())) == (expected.columns, expected.n_rows)
    assert load().equals(load())
    assert "simulated" in load.__doc__.splitlines()[0]


def test_the_authors_files_are_recognised(original):
    table = original("Advertising")
    slopes = np.polyfit(table["TV"], table["sales"], 1)
    assert slopes == pytest.approx([0.0475, 7.0326], abs=1e-4)  # ISL, table 3.1
    assert original("Income1").shape == (30, 2)
    assert original("Income2").shape == (30, 3)


@pytest.mark.parametrize("ending", ["", "/"])
def test_a_folder_and_a_url_give_the_same_table(folder, url, ending):
    for name, load in SIMULATED.items():
        pd.testing.assert_frame_equal(
            datasets.fetch_original(name, url + ending), load()
        )
        pd.testing.assert_frame_equal(datasets.fetch_original(name, folder), load())


@pytest.mark.parametrize(
    "options",
    [
        {"index": False},
        {"quoting": 1},
        {"sep": "\t"},
        {"sep": ";", "index": False},
        {"sep": ";", "decimal": ","},
        {"lineterminator": "\r\n", "encoding": "utf-8-sig", "index": False},
        {"header": ["EDUCATION", " income "]},
        {"columns": ["Income", "Education"]},
        {"float_format": "%.9f"},
    ],
)
def test_values_are_checked_and_not_bytes(folder, options):
    table = datasets.load_income1()
    table.to_csv(folder / "Income1.csv", **options)
    pd.testing.assert_frame_equal(datasets.fetch_original("Income1", folder), table)


@pytest.mark.parametrize("index", [True, False])
@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_NONNUMERIC])
@pytest.mark.parametrize(
    ("preamble", "header_end", "row_end"),
    [
        ("", ",", ","),
        ("", "", ","),
        ("", ',""', ","),
        ("", ",,", ",,"),
        ("sep=,\n", "", ""),
        ("Income and Education, 2013\n\n", "", ""),
    ],
)
def test_empty_columns_and_titles_are_ignored(
    folder, index, quoting, preamble, header_end, row_end
):
    table = datasets.load_income1()
    header, *rows = table.to_csv(index=index, quoting=quoting).splitlines()
    lines = [preamble + header + header_end, *(row + row_end for row in rows)]
    (folder / "Income1.csv").write_text("\n".join(lines))
    pd.testing.assert_frame_equal(datasets.fetch_original("Income1", folder), table)


def test_row_names_in_an_unnamed_last_column_are_ignored(folder):
    table = datasets.load_income1()
    table.assign(**{"": table.index}).to_csv(folder / "Income1.csv", index=False)
    pd.testing.assert_frame_equal(datasets.fetch_original("Income1", folder), table)


def test_row_names_without_a_header_are_ignored(folder):
    table = datasets.load_income1()  # R's write.table writes this form.
    table.to_csv(folder / "Income1.csv", sep=" ", index_label=False)
    pd.testing.assert_frame_equal(datasets.fetch_original("Income1", folder), table)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda t: t.head(29).to_csv(), "29 rows, not 30"),
        (lambda t: (t + np.eye(30, 2) / 1000).to_csv(), "have been changed"),
        (lambda t: t.assign(Income=t["Income"].to_numpy()[::-1]).to_csv(), "changed"),
        (lambda t: t.assign(Income="n.a.").to_csv(), "Income in row 1 is not a"),
        (lambda t: t[["Income"]].to_csv(), "should name the columns"),
        (lambda t: "\n<!DOCTYPE html><h1>Sorry, not found</h1>", "a web page"),
        (lambda t: "", "is empty"),
    ],
)
def test_a_wrong_file_is_refused(folder, url, spoil, message):
    (folder / "Income1.csv").write_text(spoil(datasets.load_income1()))
    for source in (folder, url):
        with pytest.raises(ValueError, match=f"Income1.csv is not ISL's.*{message}"):
            datasets.fetch_original("Income1", source)


def test_simulated_data_do_not_pass_for_the_originals(tmp_path):
    datasets.load_income1().to_csv(tmp_path / "Income1.csv")
    with pytest.raises(ValueError, match="have been changed"):
        datasets.fetch_original("Income1", tmp_path)


def test_a_missing_file_is_named(folder, url):
    (folder / "Income2.csv").unlink()
    with pytest.raises(OSError, match=r"Could not download .*Income2.csv.*404"):
        datasets.fetch_original("Income2", url)
    with pytest.raises(FileNotFoundError, match=r"no file .*Income2.csv"):
        datasets.fetch_original("Income2", folder)


def test_a_silent_server_times_out(url):
    with pytest.raises(OSError, match="timed out"):
        datasets.fetch_original("Income1", f"{url}/slow", timeout=0.05)


def test_an_unknown_name_lists_the_known_ones(folder):
    with pytest.raises(ValueError, match="'Advertising', 'Income1', 'Income2'"):
        sl.datasets.fetch_original("Auto", folder)


def test_the_command_saves_files_that_read_back(url, tmp_path, monkeypatch):
    saved = tmp_path / "book-data"
    monkeypatch.setattr(book_data, "FOLDER", saved)
    book_data.main([url])
    book_data.main([str(saved)])
    assert sorted(file.stem for file in saved.iterdir()) == list(SIMULATED)
    for name, load in SIMULATED.items():
        pd.testing.assert_frame_equal(datasets.fetch_original(name, saved), load())


def test_a_failed_command_changes_nothing(folder, url, tmp_path, monkeypatch):
    saved = tmp_path / "book-data"
    monkeypatch.setattr(book_data, "FOLDER", saved)
    (folder / "Income2.csv").write_text("<html>Service unavailable</html>")
    with pytest.raises(SystemExit, match=r"not saved.*Income2.*web page"):
        book_data.main([url])
    assert not saved.exists()

    saved.mkdir()
    (saved / "Advertising.csv").write_text("earlier")
    with pytest.raises(SystemExit):
        book_data.main([url])
    assert [file.read_text() for file in saved.iterdir()] == ["earlier"]
