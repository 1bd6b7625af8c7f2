"""The settings of the senses stage."""

from dataclasses import dataclass, fields, replace
from typing import Annotated, Literal

from jaxemb.checks import ADVANCED, Range, Settings
from jaxemb.errors import JaxembError

MAX_SENSES = 32
Weight = Annotated[float, Range(0, 100)]
Level = Annotated[float, Range(-100, 100)]
Occurrences = Annotated[int, Range(2, 100_000)]
Shuffles = Annotated[int, Range(20, 2000)]
Examples = Annotated[int, Range(0, 100)]


@dataclass(frozen=True, kw_only=True)
class KMeansConfig(Settings):
    """Spherical k-means."""

    clusters: Annotated[int, Range(1, 1024)] = 8
    iterations: Annotated[int, Range(1, 1000)] = 8
    clusters_without_glosses: Annotated[int, Range(1, 1024)] = 8


@dataclass(frozen=True, kw_only=True)
class ContextConfig(Settings):
    """How the words around an occurrence make its context. A model stores this.

    The defaults are the values of the models that store no others, so they must not change.
    """

    radius: Annotated[int, Range(1, 200)]
    """Words on each side."""
    skipped: Annotated[int, Range(0, 2**31 - 1)]
    """This many of the most frequent words are dropped from the text first."""
    weighted: bool
    """Whether words count by their nearness and their relevance to the occurrence."""
    relevance_offset: Weight = 0.3
    distance_scale: Annotated[float, Range(0, 100, above=True)] = 1.5
    distance_power: Weight = 0.7
    target_removed: Weight = 0.3
    concentration: Annotated[float, Range(0, 60)] = 15.0
    """How sharply a cosine to a centroid decides, against the logarithm of the cluster's size."""


@dataclass(frozen=True, kw_only=True)
class MergeLimits(Settings):
    """When two groups of a word's clusters are one sense. See `algorithms/senses.py`.

    Their likeness is the mean cosine between their clusters, plus the terms that are weighed here.
    """

    ambiguous_below: Level = 0.24
    """A word is split only if two of its groups are less alike than this."""
    distinct_below: Level = 0.53
    """Once it is known to be ambiguous, this looser limit separates its senses."""
    noise: Weight = 2.6
    """Few passages give a noisy centroid, which seems unlike everything."""
    share: Level = 0.05
    """At equal evidence, a small share of a word is more often a real sense than a large one is."""
    tightness: Weight = 0.15
    """A group whose contexts are scattered has no topic of its own."""
    prominence: Weight = 0.0
    """A word's vector is a mix of its meanings, so a real one lies near it."""
    glosses: Weight = 0.0
    """Groups that match one gloss are one sense, and those that match unlike glosses are two."""
    unmatched: Weight = 0.0
    """A dictionary lacks few meanings, so two groups that match no gloss are likely one."""
    gloss_evidence: Weight = 0.0
    """A passage counts this many times more in a group that matches a gloss."""
    min_share: Annotated[float, Range(0, 1)] = 0.02
    min_passages: Weight = 3.0
    """Smaller groups than these are never senses: one odd text can make them."""


_WITH_GLOSSES = MergeLimits(
    ambiguous_below=-0.12,
    distinct_below=-0.12,
    noise=0.57,
    share=-0.02,
    tightness=0.23,
    prominence=0.45,
    glosses=1.4,
    unmatched=0.11,
    gloss_evidence=3.2,
)


@dataclass(frozen=True, kw_only=True)
class MatchConfig(Settings):
    """How a cluster or a sense is matched with a dictionary's glosses, by their cosines."""

    matched_above: Level = 0.45
    """At this cosine, a gloss is as likely as a meaning that the dictionary lacks."""
    sharpness: Annotated[float, Range(0, 40)] = 21.0
    alike_above: Level = 0.74
    """Glosses with a higher cosine are shades of one meaning."""
    familiarity: Weight = 0.03
    """Added to a cosine, times the logarithm of how often the dictionary's makers met the sense."""
    noun: Weight = 0.03
    """Added for a noun: `to bat` and `a bat` share their topic, and a topic is mostly a noun's."""
    named_above: Level = 0.6
    """A wrong name is worse than none, so a sense needs this cosine to carry one."""
    doubt: Weight = 0.5
    """It needs this much more, over the root of its size: a few contexts can match any gloss."""


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """The settings of `SensesConfig` that differ by recipe."""

    senses: int | None = None
    window: int = 20
    dim: int | None = None
    max_words: int | None = 60_000_000
    dictionary: str = "wordnet"
    skipped_share: float = 2e-3
    common_share: float = 5e-4
    weighted: bool = True
    plain_kmeans: bool = False
    from_scratch: bool = False


_RECIPES = {
    "default": Recipe(),
    "paper": Recipe(
        senses=2,
        window=5,
        dim=50,
        max_words=None,
        dictionary="none",
        skipped_share=1,
        common_share=1,
        weighted=False,
        plain_kmeans=True,
        from_scratch=True,
    ),
}


@dataclass(frozen=True, kw_only=True)
class SensesConfig(Settings):
    """How words are split into senses. A setting left at None follows the recipe."""

    recipe: Literal["default", "paper"] = "default"
    """'paper' is Liu and Jiang's: plain means, a fixed number of senses, training from scratch."""
    dictionary: str | None = None
    """Glosses that start the clusters and name the senses: wordnet, none, or a table with the
    columns word, sense and text. Default: wordnet if the text is English; paper: none."""
    senses: Annotated[int | None, Range(1, MAX_SENSES)] = None
    """Give this many senses to every word that can be split. Default: chosen by word; paper: 2."""
    max_senses: Annotated[int, Range(1, MAX_SENSES)] = 5
    """The most senses that are chosen for a word."""
    window: Annotated[int | None, Range(1, 200)] = None
    """Context words on each side. Default: 20, not counting the commonest words; paper: 5."""
    min_occurrences: Annotated[int, Range(1, 10**12)] = 50
    """Rarer words keep one sense, unless you list them."""
    max_occurrences: Annotated[int, Range(8, 16_384)] = 1024
    """A word's senses are found in a sample of about this many of its occurrences."""
    max_words: Annotated[int | None, Range(100, 10**12)] = None
    """Use an even sample of this many words of the text. Default: 60M, or all for listed words;
    paper: all."""
    examples: Examples = 0
    """Passages of the text that the model keeps, to show each sense. By default it quotes none."""
    epochs: Annotated[int | None, Range(1, 1000)] = None
    """Train the senses' vectors, in this many passes over the relabelled text. Default: they are
    worked out from the contexts, with no training; paper: as many as made the model."""
    dim: Annotated[int | None, Range(1, 4096)] = None
    """The length of a vector. Default: the model's, which cannot change; paper: 50."""
    repeats: Annotated[int, Range(1, 100)] = 1
    """How often to cluster and retrain."""
    random_split: bool = False
    """A control: shuffle each word's sense labels, and retrain on those."""
    replicas: Annotated[int | None, Range(1, 256)] = None
    """Threads that work side by side. By default, as many as the cores and the corpus can use."""

    skipped_share: Annotated[float | None, Range(0, 1, above=True), ADVANCED] = None
    """Words above this share of the text say little as context, and are dropped."""
    common_share: Annotated[float | None, Range(0, 1, above=True), ADVANCED] = None
    """Words above this share would be split by topic alone. At 1, function words are split too."""
    weighted: Annotated[bool | None, ADVANCED] = None
    """Whether contexts have the weights below and a whitened table, or are plain means."""
    plain_kmeans: Annotated[bool | None, ADVANCED] = None
    """Whether each cluster is a sense, with no merging, priors or care for repeated passages."""
    from_scratch: Annotated[bool | None, ADVANCED] = None
    """Whether all the vectors are trained anew, and not only the senses'."""

    output_weight: Annotated[Weight, ADVANCED] = 0.25
    """Input vectors know a word's spelling too, and output vectors only its use."""
    whitening: Annotated[float, Range(0, 0.5), ADVANCED] = 0.35
    """At 0.5 all directions of the table count alike, even those that hold little but noise."""
    relevance_offset: Annotated[Weight, ADVANCED] = 0.4
    """A context word at a cosine of minus this to the target, or below, counts for nothing."""
    distance_scale: Annotated[float, Range(0, 100, above=True), ADVANCED] = 1.5
    distance_power: Annotated[Weight, ADVANCED] = 0.7
    """A word at the distance d counts (1 + d / distance_scale) ** -distance_power."""
    target_removed: Annotated[Weight, ADVANCED] = 0.2
    """All of a word's contexts lean towards the word itself. This much of that is taken out."""
    concentration: Annotated[float | None, Range(0, 60), ADVANCED] = None
    """How sharp the probabilities are. By default it is fitted to pseudo-words of the text."""
    clusters: Annotated[int, Range(2, 64), ADVANCED] = 14
    """More than there can be senses, so that a rare sense gets one. They are merged afterwards."""
    clusters_without_glosses: Annotated[int, Range(2, 64), ADVANCED] = 8
    """With nothing to guide their merging, more would be merged wrongly."""
    iterations: Annotated[int, Range(1, 1000), ADVANCED] = 6
    spread: Annotated[Weight, ADVANCED] = 0.5
    """How far a sense's vector moves from its word's. Further, it would be the topic's vector."""
    limits: Annotated[MergeLimits, ADVANCED] = MergeLimits()
    """For a word with no gloss. Four in five of the words with one meaning then keep one sense."""
    gloss_limits: Annotated[MergeLimits, ADVANCED] = _WITH_GLOSSES
    """For a word with glosses. Six in seven then do."""
    matching: Annotated[MatchConfig, ADVANCED] = MatchConfig()

    def __post_init__(self) -> None:
        super().__post_init__()
        recipe = self.resolved
        if recipe.senses and self.max_senses != SensesConfig.max_senses:
            raise JaxembError(f"max_senses has no use when every word gets {recipe.senses} senses")
        if recipe.plain_kmeans and (recipe.dictionary != "none" or not recipe.senses):
            raise JaxembError(
                "the paper's plain k-means takes a number of senses, and no dictionary"
            )

    @property
    def resolved(self) -> Recipe:
        given = {each.name: getattr(self, each.name) for each in fields(Recipe)}
        return replace(_RECIPES[self.recipe], **{n: v for n, v in given.items() if v is not None})

    @property
    def retrains(self) -> bool:
        asked = self.epochs is not None or self.repeats > 1 or self.random_split
        return asked or self.resolved.from_scratch

    @property
    def kmeans(self) -> KMeansConfig:
        recipe = self.resolved
        most = recipe.senses or self.max_senses
        clusters = most if recipe.plain_kmeans else max(self.clusters, most + 3)
        bare = min(clusters, max(self.clusters_without_glosses, most + 3))
        return KMeansConfig(
            clusters=clusters, iterations=self.iterations, clusters_without_glosses=bare
        )
