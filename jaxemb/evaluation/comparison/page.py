"""One HTML page about a comparison. It has no script, and every word in it is escaped."""

from collections.abc import Sequence
from html import escape

from jaxemb.data.text.files import PathLike
from jaxemb.data.text.writing import replacing
from jaxemb.evaluation.comparison.uses import Change
from jaxemb.model.model import Model
from jaxemb.model.query.senses import Sense, list_senses

KIND = "comparison"
_COLOURS = "#2f78c4 #e8833a #3fa46a #b65fc0 #c9a227 #d0526a #4bb3c4 #8a8f98"
_HEAD = f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="generator" content="jaxemb {KIND}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>jaxemb comparison</title>
<style>
:root {{ color-scheme: light dark; --faint: light-dark(#5d6877, #9aa6b6); }}
body {{ font: 15px/1.45 system-ui, sans-serif; max-width: 68rem; margin: auto; padding: 1rem; }}
h1 {{ font-size: 1.5rem; }} h2 {{ font-size: 1.15rem; margin: 0; }}
h1, h2, td, th, li {{ overflow-wrap: anywhere; }}
p, small, h2 span, .count {{ color: var(--faint); font-weight: normal; }}
h2 span {{ font-size: .9rem; margin-left: .6rem; }} small {{ display: block; }}
nav {{ margin-bottom: 1rem; }}
nav a {{ margin-right: .6rem; color: light-dark(#0b62c4, #6db2ff); text-decoration: none; }}
section {{ border-top: 1px solid light-dark(#dfe4ea, #333c49); padding: .8rem 0; }}
table {{ width: 100%; table-layout: fixed; border-collapse: collapse; margin-top: .4rem; }}
th, td {{ text-align: left; vertical-align: top; padding: .15rem .8rem .15rem 0; }}
th {{ width: 14%; font-weight: 600; }} .count {{ width: 9%; text-align: right; }}
.plot {{ width: 30%; }} .bar {{ display: flex; height: 1.4rem; font-size: .8rem; }}
.bar span {{ color: #fff; text-align: center; line-height: 1.4rem; overflow: hidden; }}
ul {{ list-style: none; margin: .4rem 0 0; padding: 0; font-size: .9rem; }}
li i {{ display: inline-block; width: .75rem; height: .75rem; margin-right: .4rem; }}
</style>
"""
_ABOUT = (
    "A score is about 0 where only chance differs, and 1 or more for wholly different meanings. "
    "After it come its 95% interval, and how often shuffling the documents between the groups gave "
    "as great a difference (p). Each bar shows the shares of the word's senses in one group, "
    "beside the words that mark its contexts there."
)


def write_page(
    model: Model, changes: Sequence[Change], shown: int, path: PathLike, overwrite: bool = False
) -> None:
    """The first `shown` of the changes."""
    passed, first = sum(change.q_value <= 0.05 for change in changes), changes[:shown]
    links = (f'<a href="#w{at}">{escape(each.word)}</a>' for at, each in enumerate(first))
    parts = [
        _HEAD,
        f"<h1>How words differ: {escape(', '.join(changes[0].counts))}</h1>",
        f"<p>Of {len(changes):,} words, {passed:,} differ at a false discovery rate of 5%. "
        f"These {len(first):,} differ most. {_ABOUT}</p>",
        f"<nav>{' '.join(links)}</nav>",
        *(_section(at, each, _senses_of(model, each.word)) for at, each in enumerate(first)),
    ]
    with replacing(path, KIND, overwrite) as stream:
        stream.write("\n".join(parts).encode(errors="replace"))


def _senses_of(model: Model, word: str) -> list[Sense]:
    return list_senses(model, word) if model.senses else [Sense(word, 1.0)]


def _section(index: int, change: Change, senses: list[Sense]) -> str:
    colours = (_COLOURS.split() * 4)[: len(senses)] if len(senses) > 1 else _COLOURS.split()[-1:]

    def row(group: str) -> str:
        bar = "".join(
            f'<span style="width:{share:.1%};background:{colour}" '
            f'title="{escape(sense.name)}: {share:.0%}">{f"{share:.0%}" * (share >= 0.12)}</span>'
            for sense, colour, share in zip(senses, colours, change.shares[group], strict=True)
        )
        quoted = "".join(f"<small>… {escape(each)} …</small>" for each in change.examples[group])
        return (
            f'<tr><th>{escape(group)}<td class="count">{change.counts[group]:,} uses'
            f'<td class="plot"><div class="bar">{bar}</div>'
            f"<td>{escape(', '.join(change.typical[group]))}{quoted}"
        )

    def key(sense: Sense, colour: str) -> str:
        meaning = sense.definition or sense.label or "one sense"
        return f'<li><i style="background:{colour}"></i>{escape(sense.name)}: {escape(meaning)}'

    low, high = change.interval
    return (
        f'<section id="w{index}"><h2>{escape(change.word)} <span>{change.score:.2f} '
        f"[{low:.2f}, {high:.2f}], p = {change.p_value:.2g}</span></h2>"
        f"<table>{''.join(map(row, change.counts))}</table>"
        f"<ul>{''.join(map(key, senses, colours))}</ul></section>"
    )
