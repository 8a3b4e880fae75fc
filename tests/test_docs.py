import re
import shlex
import shutil

import openpyxl
import polars as pl
import typer
from conftest import ROOT

from sentiport.cli import app


def test_the_tutorial_runs_as_written(command, sample, tmp_path):
    shutil.copy(sample, tmp_path / "reviews.csv")
    lines = re.findall(r"^sentiport (.+)", (ROOT / "docs/tutorial.md").read_text("utf-8"), re.M)
    themes, audit = tmp_path / "run/themes.csv", tmp_path / "run/audit.xlsx"
    for line in lines:
        done = command(*shlex.split(line))
        assert done.returncode == 0, done.stderr
        if line.startswith("explain"):
            renamed = pl.col("theme").replace("lid", "Travel mug lid")
            pl.read_csv(themes).with_columns(renamed).write_csv(themes)
        if line.startswith("audit"):
            book = openpyxl.load_workbook(audit)
            [checked] = (c for c in book["Audit"].iter_cols() if c[0].value == "checked")
            for cell in checked[1:]:
                cell.value = "yes"
            book.save(audit)
    page = (tmp_path / "run/report.html").read_text("utf-8")
    assert "Travel mug lid" in page
    assert "Corrected by your audit" in page


def test_the_reference_has_every_command_and_option():
    sections = re.split(r"^#+ ", (ROOT / "docs/commands.md").read_text("utf-8"), flags=re.M)

    def check(name, command):
        [own] = (section for section in sections if section.startswith(f"`{name}`"))
        for parameter in command.params:
            assert parameter.opts[0] in own or parameter.metavar in own
            assert (getattr(parameter, "help", None) or "") in own
        for word, child in getattr(command, "commands", {}).items():
            check(f"{name} {word}", child)

    check("sentiport", typer.main.get_command(app))


def test_links_between_pages_lead_somewhere():
    for page in (
        ROOT / "README.md",
        *ROOT.glob("docs/*.md"),
        ROOT / "src/sentiport/starter/README.md",
    ):
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
            target = page.parent / path if path else page
            assert target.exists(), (page.name, path)
            if anchor:
                headings = re.findall(r"^#+ (.+)", target.read_text("utf-8"), re.M)
                slugs = [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
                assert anchor in slugs, (page.name, path, anchor)
