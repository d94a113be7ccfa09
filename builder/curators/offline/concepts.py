"""Which terms deserve a note, and under what title."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from builder.curators.offline.reading import DISCLOSED, SUBJECT, term_key
from builder.curators.offline.statements import Statement, Subject
from builder.curators.offline.store import Store, Usage
from builder.curators.offline.tagger import is_english, singular
from builder.curators.offline.wordlists import frequency, listed
from vault.messages import Member
from vault.text import JAPANESE, Language, name_key

MIN_KEYNESS = 25  # times more frequent here than in ordinary text, for a plain word
MAX_ALIASES = 5
MIN_FIT = 0.5

_ENGLISH_ENDING = re.compile(r"(?:ist|ology|ph(?:y|er)|tion|ing|ism|ment)s?$")
_KATAKANA = re.compile(r"[ァ-ヴー]+")


@dataclass(frozen=True)
class Concept:
    key: str
    title: str
    aliases: tuple[str, ...]
    forms: tuple[str, ...]  # every spelling seen, the commonest first
    messages: int
    recurs: bool  # otherwise it is something that a member said of themselves
    pull: float  # among a sentence's concepts, the narrower one draws it


class Concepts:
    """Judges terms as they are asked for, by their use in the whole history."""

    def __init__(self, store: Store, members: Iterable[Member], language: Language) -> None:
        self.store = store
        self.language = language
        self.words = store.column("SELECT total(words) FROM messages")[0]
        self.people = _name_keys(members)
        self._judged: dict[str, Concept | None] = {}

    def get(self, key: str) -> Concept | None:
        key = self.store.main_key(key)
        if key not in self._judged:
            self._judged[key] = None if key in self.people else self._judge(key, self.store.usage(key))
        return self._judged[key]

    def changed(self) -> list[Concept]:
        """Those used in messages that no finished run has seen."""
        return [concept for key in self.store.dirty_subjects() if (concept := self.get(key))]

    def home(self, statement: Statement) -> tuple[Concept, float] | None:
        """The concept that a statement is most about, and the statement's merit there."""
        fits = [
            (concept, subject)
            for subject in statement.subjects
            if (concept := self.get(subject.key)) and _fit(concept, subject) >= MIN_FIT
        ]
        if not fits:
            return None
        concept, subject = max(fits, key=lambda pair: _fit(*pair))
        return concept, statement.worth * subject.role

    def _judge(self, key: str, usage: Usage) -> Concept | None:
        if not usage.statements:
            return None
        forms = tuple(sorted(usage.forms, key=lambda form: (-usage.forms[form], len(form), form)))
        kind = _kind(usage, forms[0])
        if kind == "person" or _is_empty(key, forms[0], kind) or self._names_member(forms[0]):
            return None
        recurs = self._recurs(usage, forms[0], kind)
        if not recurs and not (usage.personal >= DISCLOSED and frequency(forms[0]) < 5e-4):
            return None
        pull = {"phrase": 1.2, "name": 1.15, "word": 1.0}[kind] + 0.05 * (" " in forms[0])
        if kind == "phrase" and _is_generic(forms[0].split()[-1]):
            pull = 0.95
        if not recurs:
            pull = 0.85 if kind != "word" else 0.8
        title = _title(forms, usage, self.language)
        return Concept(key, title, _aliases(title, forms), forms, usage.messages, recurs, pull)

    def _names_member(self, form: str) -> bool:
        return any(word[0].isupper() and term_key([word]) in self.people for word in form.split())

    def _recurs(self, usage: Usage, form: str, kind: str) -> bool:
        # Chance repeats grow with the size of a history, so a long one asks for more.
        days = 2 if self.words < 15_000 else 3
        if kind == "name":
            return (usage.days >= 2 or usage.statements >= 3) and usage.whole >= max(2, 0.25 * usage.messages)
        if usage.statements < 2 or usage.days < days or usage.whole < 0.3 * usage.messages:
            return False
        if kind == "phrase":
            return usage.messages >= 3 and usage.whole >= 2
        # `words` counts content words, which are about half of running text.
        expected = 2 * self.words * max(frequency(form), frequency(singular(form.lower())))
        keyness = MIN_KEYNESS * (2 if JAPANESE.search(form) and not _KATAKANA.fullmatch(form) else 1)
        return usage.messages >= 3 and usage.messages >= keyness * expected


def _fit(concept: Concept, subject: Subject) -> float:
    if not concept.recurs and not subject.personal and subject.role < SUBJECT:
        return 0
    # Where everyone talks of a thing, its name in a sentence says little of what the sentence is about.
    breadth = 0.7 if concept.messages > 250 else 0.85 if concept.messages > 60 else 1
    return subject.role * concept.pull * breadth


def _kind(usage: Usage, form: str) -> str:
    if usage.kinds["person"] > 0.15 * usage.messages:
        return "person"
    if usage.kinds["name"] >= 0.5 * usage.messages:
        return "name"
    return "phrase" if usage.kinds["phrase"] > usage.kinds["word"] or " " in form else "word"


def _is_generic(word: str) -> bool:
    return singular(word.lower()) in listed("generic-en") or word in listed("generic-ja")


def _is_empty(key: str, form: str, kind: str) -> bool:
    if key in listed("generic-ja") or key in listed("chat-en") or all(map(_is_generic, form.split())):
        return True
    if JAPANESE.search(form):
        return len(form) < 2 and form not in "猫犬"
    return len(form) < (2 if kind == "name" else 3)


def _title(forms: tuple[str, ...], usage: Usage, language: Language) -> str:
    """The commonest spelling, in the singular if that is used too. Words get a capital; brms stays brms."""
    in_japanese = [form for form in forms if JAPANESE.search(form)]
    if language == "en" and len(in_japanese) < len(forms):
        forms = tuple(form for form in forms if form not in in_japanese)
    title = forms[0]
    often = [form for form in forms if 4 * usage.forms[form] >= usage.forms[title]]
    title = next(
        (form for form in often if title.lower() in (form.lower() + "s", form.lower() + "es")), title
    )
    if not title.islower():
        return title
    if cased := [form for form in often if form.lower() == title and form != title]:
        return cased[0]
    ordinary = (
        in_japanese
        or " " in title
        or is_english(title)
        or frequency(title) > 5e-7
        or _ENGLISH_ENDING.search(title)
    )
    return title[0].upper() + title[1:] if ordinary and language == "en" else title


def _aliases(title: str, forms: Iterable[str]) -> tuple[str, ...]:
    distinct: dict[str, str] = {}
    for form in (title, *forms):
        distinct.setdefault(name_key(form), form)
    return tuple(distinct.values())[1 : MAX_ALIASES + 1]


def _name_keys(members: Iterable[Member]) -> frozenset[str]:
    names = [name for member in members for name in (member.name, *member.aliases)]
    parts = [
        part for name in names for part in re.split(r"[\s_.()（）]+", name) if part and not is_english(part)
    ]
    return frozenset(
        term_key([spelling]) for name in names + parts for spelling in (name, singular(name.lower()))
    )
