"""The flag that lists words."""

from jaxemb.data.text.files import open_text
from jaxemb.data.text.sources import FILE_NAME


def read_words(given: tuple[str, ...]) -> list[str] | None:
    """Each is a word; or, if it is named like a file, a file with a word or phrase on each line."""
    words: list[str] = []
    for each in given:
        if FILE_NAME.fullmatch(each):
            with open_text(each) as lines:
                words += filter(None, map(str.strip, lines))
        else:
            words.append(each)
    return words if given else None
