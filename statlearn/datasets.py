"""The book's data: six sets from ISL, penguins, three simulated, and ISL's originals.

ISL is James, Witten, Hastie and Tibshirani, *An Introduction to Statistical Learning*.
"""

import csv
import hashlib
from dataclasses import dataclass
from http.client import HTTPException
from importlib.resources import files
from io import StringIO
from itertools import product
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import urlopen

import numpy as np
import pandas as pd

from statlearn import populations
from statlearn._core.settings import check_number, check_option

__all__ = [
    "fetch_original",
    "load_advertising",
    "load_auto",
    "load_bikeshare",
    "load_default",
    "load_hitters",
    "load_income1",
    "load_income2",
    "load_penguins",
    "load_smarket",
    "load_wage",
]

ORIGINAL_SOURCE = "https://www.statlearning.com/s/"


def _read_bundled(name: str) -> pd.DataFrame:
    with files("statlearn.data").joinpath(f"{name}.csv").open("rb") as file:
        return pd.read_csv(file)


def load_auto() -> pd.DataFrame:
    """Load ISL's Auto data: the fuel economy of 392 cars from 1970 to 1982.

    Returns
    -------
    DataFrame of shape (392, 9)
        ``mpg`` (miles per US gallon), ``cylinders``, ``displacement`` (cubic inches),
        ``horsepower``, ``weight`` (pounds), ``acceleration`` (seconds from 0 to 60
        mph), ``year`` (from 1900), ``origin`` (1 American, 2 European, 3 Japanese) and
        ``name``.

    Examples
    --------
    >>> import statlearn as sl
    >>> sl.datasets.load_auto().shape
    (392, 9)
    """
    return _read_bundled("Auto")


def load_bikeshare() -> pd.DataFrame:
    """Load ISL's Bikeshare data: hourly bicycle hires in Washington, DC, in 2011.

    Returns
    -------
    DataFrame of shape (8645, 15)
        In time order: the ``season`` (1 is winter), ``mnth`` (a category, in calendar
        order), ``day`` (1 to 365), ``hr`` (0 to 23), ``holiday`` (0 or 1), ``weekday``
        (0 is Sunday) and ``workingday`` (0 or 1); the weather in words, ``weathersit``;
        the temperature ``temp``, felt temperature ``atemp``, humidity ``hum`` and
        ``windspeed``, each rescaled to lie between 0 and 1; and the count of ``bikers``.
        That is the sum of ``casual`` and ``registered``, so leave those two out of the
        predictors. ``hr`` is a number here, where ISL makes it a factor.

    Examples
    --------
    >>> import statlearn as sl
    >>> sl.datasets.load_bikeshare().shape
    (8645, 15)
    """
    table = _read_bundled("Bikeshare")
    # As text, the months would be sorted by the alphabet in every table and plot.
    months = pd.CategoricalDtype(table["mnth"].unique())
    return table.astype({"mnth": months})


def load_default() -> pd.DataFrame:
    """Load ISL's Default data: 10,000 credit-card customers, simulated by its authors.

    Returns
    -------
    DataFrame of shape (10000, 4)
        ``default`` and ``student`` (``"No"`` or ``"Yes"``), the average card
        ``balance`` and the annual ``income`` (both in dollars).

    Examples
    --------
    >>> import statlearn as sl
    >>> sl.datasets.load_default()["default"].value_counts().to_dict()
    {'No': 9667, 'Yes': 333}
    """
    return _read_bundled("Default")


def load_hitters() -> pd.DataFrame:
    """Load ISL's Hitters data: the records and salaries of 322 baseball players.

    Returns
    -------
    DataFrame of shape (322, 20)
        Counts for the 1986 season, in batting (``AtBat``, ``Hits``, ``HmRun``, ``Runs``,
        ``RBI``, ``Walks``) and fielding (``PutOuts``, ``Assists``, ``Errors``); the
        ``Years`` played in the major leagues, and the batting counts over those years
        (``CAtBat`` to ``CWalks``); the text columns ``League``, ``Division`` and
        ``NewLeague``; and the 1987 ``Salary`` (thousands of dollars), which is missing
        for 59 players.

    Examples
    --------
    >>> import statlearn as sl
    >>> sl.datasets.load_hitters().dropna().shape
    (263, 20)
    """
    return _read_bundled("Hitters")


_PENGUIN_COLUMNS = {
    "Species": "species",
    "Island": "island",
    "studyName": "study",
    "Individual ID": "individual",
    "Date Egg": "egg_date",
    "Clutch Completion": "full_clutch",
    "Culmen Length (mm)": "bill_length_mm",
    "Culmen Depth (mm)": "bill_depth_mm",
    "Flipper Length (mm)": "flipper_length_mm",
    "Body Mass (g)": "body_mass_g",
    "Sex": "sex",
    "Delta 15 N (o/oo)": "delta_15n",
    "Delta 13 C (o/oo)": "delta_13c",
    "Comments": "comments",
}


def load_penguins() -> pd.DataFrame:
    """Load the Palmer penguins: 344 nesting adults, with dates, text and real gaps.

    Kristen Gorman and the Palmer Station Long Term Ecological Research programme
    collected the data in Antarctica, from 2007 to 2009.

    Returns
    -------
    DataFrame of shape (344, 14)
        The ``species`` (``"Adelie"``, ``"Chinstrap"`` or ``"Gentoo"``) and ``island``;
        the ``study`` (one for each breeding season) and the ``individual`` (a label
        that other studies reuse); the ``egg_date`` on which the nest was seen with one
        egg, and whether it was seen with two, ``full_clutch`` (``"No"`` or ``"Yes"``);
        ``bill_length_mm``, ``bill_depth_mm``, ``flipper_length_mm`` and ``body_mass_g``;
        ``sex`` (``"female"`` or ``"male"``); the nitrogen and carbon isotope ratios of
        the blood, ``delta_15n`` and ``delta_13c`` (parts per thousand); and the
        researchers' ``comments``. Most birds have no comment, so choose your columns
        before you drop incomplete rows.

    Examples
    --------
    >>> import statlearn as sl
    >>> sl.datasets.load_penguins()["species"].value_counts().to_dict()
    {'Adelie': 152, 'Gentoo': 124, 'Chinstrap': 68}
    """
    raw = _read_bundled("penguins-raw")
    table = raw[list(_PENGUIN_COLUMNS)].rename(columns=_PENGUIN_COLUMNS)
    return table.assign(
        species=table["species"].str.replace(r" .*", "", regex=True),
        egg_date=pd.to_datetime(table["egg_date"]),
        sex=table["sex"].str.lower(),
    )


def load_smarket() -> pd.DataFrame:
    """Load ISL's Smarket data: daily returns of the S&P 500 from 2001 to 2005.

    Returns
    -------
    DataFrame of shape (1250, 9)
        In date order: the ``Year``, the percentage returns of the five previous days
        (``Lag1`` to ``Lag5``), the ``Volume`` of shares traded (billions), the day's
        return ``Today``, and its ``Direction`` (``"Down"`` or ``"Up"``). ``Today``
        gives ``Direction`` away, so leave it out of the predictors.

    Examples
    --------
    >>> import statlearn as sl
    >>> sl.datasets.load_smarket().shape
    (1250, 9)
    """
    return _read_bundled("Smarket")


def load_wage() -> pd.DataFrame:
    """Load ISL's Wage data: the pay of 3,000 men in the Mid-Atlantic United States.

    Returns
    -------
    DataFrame of shape (3000, 11)
        The ``year`` and ``age``; the text columns ``maritl``, ``race``, ``education``,
        ``region``, ``jobclass``, ``health`` and ``health_ins``; and ``wage`` (thousands
        of dollars) with its logarithm ``logwage``. Don't predict one from the other.

    Examples
    --------
    >>> import statlearn as sl
    >>> sl.datasets.load_wage().shape
    (3000, 11)
    """
    return _read_bundled("Wage")


def _simulate(population: populations.RegressionPopulation, n: int) -> pd.DataFrame:
    X, y = population.sample(n, random_state=0)
    return X.join(y)


def load_advertising() -> pd.DataFrame:
    """Load simulated sales and advertising budgets in 200 markets.

    This is a fixed sample from `populations.advertising`. For the data printed in ISL,
    see `fetch_original`.

    Returns
    -------
    DataFrame of shape (200, 4)
        Budgets for ``TV``, ``radio`` and ``newspaper`` (thousands of dollars), and
        ``sales`` (thousands of units).

    Examples
    --------
    >>> import statlearn as sl
    >>> list(sl.datasets.load_advertising())
    ['TV', 'radio', 'newspaper', 'sales']
    """
    return _simulate(populations.advertising(), 200)


def load_income1() -> pd.DataFrame:
    """Load the simulated income and education of 30 people.

    This is a fixed sample from `populations.income1`. For the data printed in ISL, see
    `fetch_original`.

    Returns
    -------
    DataFrame of shape (30, 2)
        ``Education`` (years) and ``Income`` (thousands of dollars).

    Examples
    --------
    >>> import statlearn as sl
    >>> sl.datasets.load_income1().shape
    (30, 2)
    """
    return _simulate(populations.income1(), 30)


def load_income2() -> pd.DataFrame:
    """Load the simulated income, education and seniority of 30 people.

    This is a fixed sample from `populations.income2`. For the data printed in ISL, see
    `fetch_original`.

    Returns
    -------
    DataFrame of shape (30, 3)
        ``Education`` (years), ``Seniority`` and ``Income`` (thousands of dollars).

    Examples
    --------
    >>> import statlearn as sl
    >>> sl.datasets.load_income2().shape
    (30, 3)
    """
    return _simulate(populations.income2(), 30)


@dataclass(frozen=True)
class _Original:
    """Enough to recognise one of the authors' files without holding its rows."""

    columns: tuple[str, ...]
    n_rows: int
    fingerprint: str


ORIGINALS = {
    "Advertising": _Original(
        ("TV", "radio", "newspaper", "sales"), 200, "a8263b35ca053583"
    ),
    "Income1": _Original(("Education", "Income"), 30, "74f818cb57c69c2b"),
    "Income2": _Original(("Education", "Seniority", "Income"), 30, "643e928e9d097729"),
}

# The largest original is 5 KB; stop reading long before a wrong file fills the memory.
_MAX_BYTES = 1_000_000


def fetch_original(
    name: str, source: str | Path = ORIGINAL_SOURCE, *, timeout: float = 30
) -> pd.DataFrame:
    """Read the ISL authors' own Advertising or Income data, and check the values.

    This is the only function in the package that can use the network. It saves nothing.

    Parameters
    ----------
    name : {"Advertising", "Income1", "Income2"}
        The data set.
    source : str or Path, default="https://www.statlearning.com/s/"
        The folder, or the ``http(s)`` base URL, that holds ``<name>.csv``.
    timeout : float, default=30
        How many seconds to wait for a silent server.

    Returns
    -------
    DataFrame
        The same columns as `load_advertising`, `load_income1` or `load_income2`.

    Raises
    ------
    OSError
        If the file can't be read or downloaded.
    ValueError
        If it doesn't hold the authors' values, to four decimals and in their row order.
        The separator, quoting, the case and order of headers, lines above them, and
        extra columns don't matter.

    Examples
    --------
    >>> import statlearn as sl
    >>> sl.datasets.fetch_original("Income1", source="no-such-folder")
    Traceback (most recent call last):
    FileNotFoundError: ...Income1.csv...
    """
    check_option("name", name, list(ORIGINALS))
    timeout = check_number("timeout", timeout, 0, strict=True)
    if str(source).lower().startswith(("http://", "https://")):
        location = f"{str(source).rstrip('/')}/{name}.csv"
        content = _download(location, timeout)
    else:
        path = Path(source).expanduser() / f"{name}.csv"
        if not path.is_file():
            raise FileNotFoundError(
                f"There is no file {path}. The source must be the folder, or the "
                f"http(s) base URL, that holds {name}.csv."
            )
        location, content = str(path), path.read_bytes()
    try:
        return _parse_original(content, ORIGINALS[name])
    except (ValueError, csv.Error) as error:
        raise ValueError(f"{location} is not ISL's {name} data: {error}") from None


def _download(url: str, timeout: float) -> bytes:
    try:
        with urlopen(url, timeout=timeout) as response:
            return response.read(_MAX_BYTES)
    except (OSError, HTTPException) as error:
        if isinstance(error, HTTPError):
            error.close()
        raise OSError(
            f"Could not download {url} ({error}). If you have the file, give its "
            "folder as the source."
        ) from None


def _parse_original(content: bytes, original: _Original) -> pd.DataFrame:
    if content.lstrip().startswith(b"<"):
        raise ValueError("it is a web page, not a CSV file.")
    table = _read_below_header(content, original.columns)
    headers = {header.strip().lower(): header for header in table}
    table = table[[headers[column.lower()] for column in original.columns]]
    table = table.set_axis(original.columns, axis="columns").dropna(how="all")
    if len(table) != original.n_rows:
        raise ValueError(f"it has {len(table)} rows, not {original.n_rows}.")
    # Beside semicolons, spreadsheets write decimal commas; the fingerprint checks this.
    table = table.replace(",", ".", regex=True).apply(pd.to_numeric, errors="coerce")
    table = table.astype(float).reset_index(drop=True)
    if len(gaps := np.argwhere(~np.isfinite(table.to_numpy()))):
        row, column = gaps[0]
        raise ValueError(f"{table.columns[column]} in row {row + 1} is not a number.")
    if _fingerprint(table) != original.fingerprint:
        raise ValueError("the values, or the order of the rows, have been changed.")
    return table


def _read_below_header(content: bytes, columns: tuple[str, ...]) -> pd.DataFrame:
    """Read the table that starts at the first line that names all the ``columns``."""
    lines = content.decode("utf-8-sig", errors="replace").splitlines()
    expected = {column.lower() for column in columns}
    # The header tells the separator reliably; `csv.Sniffer` can choose a letter.
    for (start, line), separator in product(enumerate(lines), ",;\t| "):
        fields = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
        if expected <= {field.strip().lower() for field in fields}:
            # pandas would take a row's trailing separator for a sign of row names.
            rows = (row.rstrip(f"{separator} ") for row in lines[start + 1 :])
            return pd.read_csv(
                StringIO("\n".join([line, *rows])),
                sep=separator,
                skipinitialspace=True,
                usecols=lambda name: name.strip().lower() in expected,
            )
    raise ValueError(
        f"a line of UTF-8 text should name the columns {list(columns)}, but the file "
        + (f"starts with {lines[0][:60]!r}." if lines else "is empty.")
    )


def _fingerprint(table: pd.DataFrame) -> str:
    """Hash the values to four decimals, so that how they were written can't matter."""
    rounded = np.round(table.to_numpy(), 4).astype("<f8")
    return hashlib.sha256(rounded.tobytes()).hexdigest()[:16]
