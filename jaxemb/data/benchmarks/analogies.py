"""Read analogy questions: `: section` lines, each followed by lines of four words."""

from jaxemb.data.benchmarks.downloads import locate
from jaxemb.data.text.files import PathLike
from jaxemb.data.text.tables import read_rows
from jaxemb.errors import JaxembError

Questions = dict[str, list[list[str]]]
"""Each section's questions: a is to b as c is to d."""


def read_analogies(name_or_path: PathLike = "analogies") -> Questions:
    """Read the Google set by name, or a file in its layout."""
    path = locate(name_or_path)
    sections: Questions = {}
    section = "questions"
    for row in read_rows(path, lambda cells: len(cells) == 4):
        if row.cells[0].startswith(":"):
            section = " ".join(row.cells).removeprefix(":").strip()
        elif row.cells[0].startswith("#"):
            continue
        elif len(row.cells) == 4 and all(row.cells):
            sections.setdefault(section, []).append(row.cells)
        else:
            raise JaxembError(f"{path}: line {row.line} is neither ': section' nor four words")
    if not sections:
        raise JaxembError(f"{path} holds no questions")
    return sections
