"""From a conversation to the statements in it that could stand alone in a note."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from builder.conversations import Conversation
from builder.curators.offline import english, japanese
from builder.curators.offline.reading import SETTING, Reading, Term, term_key
from builder.curators.offline.sentences import Sentence, split
from builder.curators.offline.tagger import lexicon, singular
from builder.curators.offline.wordlists import listed
from vault.messages import Message
from vault.text import JAPANESE

MIN_WORTH = 0.55
MAX_WIDTH = 340  # of a fact; a Japanese character counts as two
MAX_ANSWER_WIDTH = 140
ANSWER_WITHIN_MS = 60 * 60 * 1000

_YES_OR_NO = re.compile(r"(?:yes|yep|yeah|no|nope)\b|はい|いいえ|いや", re.IGNORECASE)
_POLAR = re.compile(r"(?:do|does|did|is|are|was|were|can|will|has|have)\b", re.IGNORECASE)
_HOW_MUCH = re.compile(
    r"\b(?:how (?:long|much|many|old|big|often|far)|when|what time)\b|いくつ|いくら|いつ|どのくらい", re.I
)
_BRACKETS = ("()", "（）", "「」", "[]", "“”")


@dataclass(frozen=True, slots=True)
class Subject:
    """A term that a statement may be filed under."""

    key: str
    role: float
    personal: int


@dataclass(frozen=True, slots=True)
class Statement:
    message_id: str
    position: int  # of its sentence in the message
    text: str
    quote: str
    worth: float
    subjects: tuple[Subject, ...]
    sequel: str = ""  # the next sentence, when it carries the thought on
    sequel_quote: str = ""  # the quote, run on to the end of the sequel
    question_id: str = ""  # for a short answer, whose text holds the question
    question_quote: str = ""


@dataclass(frozen=True, slots=True)
class Analysis:
    message: Message
    terms: tuple[Term, ...]
    words: int
    statements: tuple[Statement, ...]


Read = tuple[Sentence, Reading]


def read(text: str) -> Reading:
    return (japanese if JAPANESE.search(text) else english).read(text)


def read_all(text: str) -> list[Read]:
    """Anything longer than a fact may be is a paste, not speech."""
    return [
        (sentence, read(sentence.text)) for sentence in split(text) if len(sentence.text) <= 2 * MAX_WIDTH
    ]


def analyse(conversation: Conversation) -> Iterator[Analysis]:
    known = {message.id: message for message in (*conversation.context, *conversation.messages)}
    previous = None
    phrases: dict[str, Term] = {}
    for message in conversation.messages:
        sentences = read_all(message.text) if message.kind == "speech" else []
        sentences = [(sentence, _resolve(reading, phrases)) for sentence, reading in sentences]
        statements = list(_statements(message, sentences))
        asked = known.get(message.reply_to) if message.reply_to else previous
        if not statements and asked and sentences:
            statements += _answer(asked, message, sentences[0])
        terms = tuple(term for _, reading in sentences for term in reading.terms)
        words = sum(len(reading.words) for _, reading in sentences)
        yield Analysis(message, terms, words, tuple(statements))
        previous = message


def _resolve(reading: Reading, phrases: dict[str, Term]) -> Reading:
    """Once a conversation has said "flux chamber", a bare "chamber" in it means that."""
    meant = [
        replace(phrases[term.key], role=term.role, whole=False, personal=0)
        for term in reading.terms
        if term.whole and term.kind == "word" and term.key in phrases and term.key not in listed("generic-en")
    ]
    for term in reading.terms:
        first, head = ["", *term.form.lower().split()][-2:]
        if term.whole and term.kind == "phrase" and first and lexicon().get(first, "NN") == "NN":
            phrases[term_key([singular(head)])] = term
    return replace(reading, terms=(*meant, *reading.terms))


def _statements(message: Message, sentences: Sequence[Read]) -> Iterator[Statement]:
    for position, (sentence, reading) in enumerate(sentences):
        subjects = _subjects(reading)
        if not subjects or reading.leans or not _is_intact(sentence, reading):
            continue
        worth = reading.worth + 0.1 * max(subject.personal for subject in subjects)
        statement = Statement(message.id, position, sentence.text, sentence.quote, worth, subjects)
        if position + 1 < len(sentences):
            statement = _with_sequel(statement, reading, message, sentences[position + 1])
        # "First roll back from the camera." is no statement, but it heads the one that follows.
        heads = (
            statement.sequel
            and reading.worth >= 0.2
            and len(reading.words) > 1
            and sentence.text.endswith((".", "!"))
        )
        if statement.worth >= MIN_WORTH and (reading.complete or heads):
            yield statement


def _with_sequel(statement: Statement, lead: Reading, message: Message, following: Read) -> Statement:
    sentence, reading = following
    gap, found, _ = message.text.partition(statement.quote)[2].partition(sentence.quote)
    adjacent = found and not gap.strip() and gap.count("\n") < 2
    fits = _width(statement.text + sentence.text) <= MAX_WIDTH
    if not (
        adjacent and fits and _is_intact(sentence, reading) and reading.complete and reading.worth >= 0.4
    ):
        return statement
    continues = reading.leans or lead.words & reading.words or not lead.complete
    worth = max(statement.worth, 0.9 * reading.worth if continues else 0) + 0.1
    return replace(
        statement, sequel=sentence.text, sequel_quote=statement.quote + gap + sentence.quote, worth=worth
    )


def _answer(asked: Message, message: Message, first: Read) -> list[Statement]:
    """ "Does X need Y?" "No." Only answers whose form fits the question, since chat interleaves."""
    if asked.author_id == message.author_id or asked.kind != "speech" or not asked.text.endswith(("?", "？")):
        return []
    if not message.reply_to and message.sent_at - asked.sent_at > ANSWER_WITHIN_MS:
        return []
    questions = read_all(asked.text)
    if len(questions) != 1 or first[1].asks or first[1].leans:
        return []
    (question, reading), answer = questions[0], first[0].quote
    fitting = (_POLAR.match(question.text) and _YES_OR_NO.match(answer)) or (
        _HOW_MUCH.search(question.text) and re.search(r"\d", answer)
    )
    short = _width(answer) <= MAX_ANSWER_WIDTH and _width(question.text) <= MAX_WIDTH - MAX_ANSWER_WIDTH
    if not fitting or not short or reading.leans or question.gapped or len(reading.words) < 2:
        return []
    subjects = tuple(replace(subject, personal=0) for subject in _subjects(reading))
    text = f"{question.text} → {answer}"
    worth = MIN_WORTH + 0.2
    return [Statement(message.id, 0, text, answer, worth, subjects, "", "", asked.id, question.quote)]


def _subjects(reading: Reading) -> tuple[Subject, ...]:
    best: dict[str, Subject] = {}
    for term in reading.terms:
        if term.role >= 0.8 * SETTING and (term.key not in best or term.role > best[term.key].role):
            best[term.key] = Subject(term.key, term.role, term.personal)
    return tuple(best.values())


def _is_intact(sentence: Sentence, reading: Reading) -> bool:
    text = sentence.text
    balanced = all(text.count(a) == text.count(b) for a, b in _BRACKETS) and not text.count('"') % 2
    return balanced and not (reading.asks or reading.polite or sentence.gapped or _width(text) > MAX_WIDTH)


def _width(text: str) -> int:
    return len(text) + len(JAPANESE.findall(text))
