import subprocess
from pathlib import Path

import pytest

import statlearn as sl

pytest.importorskip("nbclient", reason="The book's tools are not installed.")

from scripts import finish_site, lint, notebooks, reference, source, wheel


@pytest.mark.parametrize(
    ("html", "fault"),
    [
        ('<span class="quarto-unresolved-ref">?fig-x</span>', "cross-reference"),
        ("<strong>?@eq-x</strong>", "cross-reference"),
        ('<div class="cell-output cell-output-stderr">\n<pre>Oh', "warning"),
        ("<code>{python} x</code>", "inline expression"),
        ('<pre class="{python}"><code>x</code></pre>', "cell not run"),
        (r"<p>3\\xa0ms</p>", "escaped character"),
        ("<p>::: {.solution}</p>", "unclosed block"),
        ('<img src="a.svg" alt="">', "alt text"),
    ],
)
def test_faults_that_quarto_lets_pass_are_found(html, fault):
    (found,) = finish_site.faults(f"<main>{html}</main>")
    assert fault in found


def test_a_sound_page_has_no_faults():
    assert finish_site.faults('<main>Why? <img src="a.svg" alt="A line"></main>') == []


def test_a_notebook_has_the_page_s_prose_and_code_without_its_outputs():
    def code(text):
        return f'<div class="sourceCode cell-code"><pre><code>{text}</code></pre></div>'

    html = f"""<nav>Contents</nav><main>
    <nav class="quarto-page-breadcrumbs"><ol><li>Part</li><li>Chapter</li></ol></nav>
    <p>As in <a href="#eq-a">Equation&nbsp;3.1</a>,
    <span class="math inline">y_i</span>.</p>
    <div class="quarto-float"><figure><img src="a.svg">
    <figcaption>Figure&nbsp;3.1: A line.</figcaption></figure></div>
    <details class="figure-code"><summary>Code</summary>{code("plot()")}</details>
    <div class="box exercise"><div class="box-title">Exercise 1. Why?</div>
    <div class="answer"><details><summary>Solution</summary>
    <div class="cell">{code("1 / 0")}
    <div class="cell-output cell-output-error"><pre>Oh</pre></div></div></details>
    </div></div></main>"""
    install, *cells = notebooks.convert(html)["cells"]
    assert "# Python 3.15 or later.\n" in install["source"]
    assert install["source"][-1] == f"%{wheel.install_command()}"
    assert ["".join(cell["source"]) for cell in cells] == [
        "As in Equation 3.1, $y_i$.",
        "plot()",
        "**Figure 3.1.** A line.\n\n### Exercise 1. Why?\n\n**Solution**",
        "1 / 0",
    ]
    assert [cell["metadata"]["tags"] for cell in cells[1::2]] == [
        [],
        ["raises-exception"],
    ]
    *_, question, answer = notebooks.convert(html, solutions=False)["cells"]
    assert question["source"][-1] == "### Exercise 1. Why?"
    assert answer["source"] == ["# Your answer"]


@pytest.mark.parametrize("site", ["https://example.org/a", "https://example.org/a/"])
def test_the_install_command_names_the_site_s_address(monkeypatch, site):
    monkeypatch.setenv("STATLEARN_SITE_URL", site)
    address = f"https://example.org/a/statlearn-{sl.__version__}-py3-none-any.whl"
    assert wheel.install_command() == f"pip install {address}"


@pytest.mark.parametrize(
    ("tex", "typst"),
    [
        (r"\|x\|^2", "lr(bar.v.double x bar.v.double)^2"),
        (r"E[\, |x| \; y]", "lr(|x|)"),
        (r"\left| x \right| + |y|", "lr(|x|) + lr(|y|)"),
        (r"|x| \mid |y|", "lr(|x|) divides lr(|y|)"),
    ],
)
def test_the_pdf_is_told_which_bars_pair_up(tex, typst):
    command = ["quarto", "pandoc", "--to=typst", "--lua-filter=assets/filters/bars.lua"]
    assert typst in subprocess.check_output(command, input=f"${tex}$", text=True)


def test_a_listing_is_the_source_with_a_short_docstring():
    assert source.listing(sl.textbook.least_squares).splitlines() == [
        "def least_squares(B: Array, y: Array) -> Array:",
        '    """Return the coefficients that minimise the residual sum of squares."""',
        "    return np.linalg.solve(B.T @ B, B.T @ y)",
    ]


def test_every_estimator_s_entry_has_an_equation_its_source_and_score():
    estimators = [name for name in sl.__all__ if hasattr(getattr(sl, name), "predict")]
    assert "Loess" in estimators
    for name in estimators:
        links = reference.where_to_read(f"sl.{name}", getattr(sl, name))
        assert "/source/statlearn/" in links
        assert "@eq-" in links
        assert "score" in reference.members(getattr(sl, name))


def test_a_signature_is_shown_without_evaluating_its_annotations():
    def draw(model, *, size: Undefined = 3) -> Undefined:  # noqa: F821
        pass

    assert reference.signature(draw) == "(model, *, size=3)"


def test_each_public_name_has_one_topic():
    topics = reference.topics()
    names = [name for items in topics.values() for name in items]
    assert len(names) == len(set(names))
    assert "sl.LDA" in topics["generative"]
    assert "sl.with_preprocessing" in topics["tools"]
    assert {"sl.compare", "sl.assessment.Comparison"} <= set(topics["assessment"])
    assert "sl.assessment.compare" not in names


@pytest.mark.parametrize(
    ("cells", "passes"),
    [
        (["x = 1", "#| include: false\nassert x"], True),
        (["import os"], False),
        (["#| include: false\nx = 1", "print(x)"], False),
    ],
)
def test_lint_reads_the_cells(tmp_path, cells, passes):
    page = Path(tmp_path, "page.qmd")
    page.write_text("".join(f"```{{python}}\n{cell}\n```\n" for cell in cells))
    assert lint.check_cells(page) is passes


def test_docstrings_become_markdown():
    def scale(x):
        """Scale by $a$.

        Parameters
        ----------
        x : float
            The value,
            in metres.

        Examples
        --------
        >>> scale(1)
        2
        """

    text = "\n\n".join(reference.entry("sl.scale", scale))
    assert "sl.scale(x)" in text
    assert "Scale by $a$." in text
    assert "`x` : float\n:   The value,\n    in metres." in text
    assert "```python\nscale(1)\n# 2\n```" in text
