"""Read analogy questions: `: section` lines, each followed by lines of four words."""

from jaxemb.checks import checked
from jaxemb.data.benchmarks.downloads import locate
from jaxemb.data.text.files import PathLike
from jaxemb.data.text.tables import Layout, filled, open_table
from jaxemb.errors import JaxembError

Questions = dict[str, list[list[str]]]
"""Each section's questions: a is to b as c is to d."""


@checked
def read_analogies(name_or_path: PathLike = "analogies") -> Questions:
    """Read the Google set by name, or a file in its layout."""
    sections, section = Questions(), "questions"
    layout = Layout(lambda cells: filled(cells) == 4, separators="\t;,| ")
    with open_table(locate(name_or_path), layout) as (table, _):
        for line, cells in table.rows:
            if cells[0].startswith(":"):
                section = " ".join(cells).removeprefix(":").strip()
            elif not cells[0].startswith("#"):
                if not filled(cells) == filled(cells[:4]) == 4:
                    raise JaxembError(f"line {line} is neither ': section' nor four words")
                sections.setdefault(section, []).append(cells[:4])
        if not sections:
            raise JaxembError("it holds no questions")
    return sections
