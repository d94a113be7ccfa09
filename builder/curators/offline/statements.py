"""From a conversation to the statements in it that could stand alone in a note."""

import re
from collections.abc import Collection, Iterator, Sequence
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
ANSWER_WORTH = 0.85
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
    alone: bool = True  # says enough without its sequel


@dataclass(frozen=True, slots=True)
class Analysis:
    message: Message
    conversation_id: int
    terms: tuple[Term, ...]
    words: int
    statements: tuple[Statement, ...]


Read = tuple[Sentence, Reading]


def read(text: str) -> Reading:
    return (japanese if JAPANESE.search(text) else english).read(text)


def read_all(text: str, names: Collection[str] = ()) -> list[Read]:
    """Anything much longer than a fact may be is a paste, not speech."""
    return [(each, read(each.text)) for each in split(text, names) if len(each.text) <= 2 * MAX_WIDTH]


def analyse(conversation: Conversation, names: Collection[str]) -> Iterator[Analysis]:
    """`names` are the members' display names."""
    known = {message.id: message for message in (*conversation.context, *conversation.messages)}
    phrases: dict[str, Term] = {}
    latest: dict[str, Statement] = {}  # by author
    previous = None
    for message in conversation.messages:
        sentences = read_all(message.text, names) if message.kind == "speech" else []
        sentences = [(sentence, _resolve(reading, phrases)) for sentence, reading in sentences]
        statements = list(_statements(message, sentences))
        asked = known.get(message.reply_to) if message.reply_to else previous
        if statements:
            latest[message.author_id] = statements[0]
        elif asked and len(sentences) == 1:
            statements += _answer(asked, message, sentences[0], latest.get(message.author_id))
        terms = tuple(term for _, reading in sentences for term in reading.terms)
        words = sum(len(reading.words) for _, reading in sentences)
        yield Analysis(message, conversation.id, terms, words, tuple(statements))
        previous = message


def _resolve(reading: Reading, phrases: dict[str, Term]) -> Reading:
    """Once a conversation has said "flux chamber", a bare "chamber" in it means that."""
    meant = [
        replace(phrases[term.key], role=term.role, whole=False, personal=0)
        for term in reading.terms
        if term.whole and term.kind == "word" and term.key in phrases
    ]
    for term in reading.terms:
        first, head = ["", *term.form.split()][-2:]
        compound = term.whole and first.islower() and lexicon().get(first, "NN") == "NN"
        if compound and singular(head.lower()) not in listed("generic-en"):
            phrases[term_key([singular(head.lower())])] = term
    return replace(reading, terms=(*meant, *reading.terms))


def _statements(message: Message, sentences: Sequence[Read]) -> Iterator[Statement]:
    for position, (sentence, reading) in enumerate(sentences):
        subjects = _subjects(reading)
        if not subjects or reading.leans or not _is_intact(sentence, reading):
            continue
        worth = reading.worth + 0.07 * max(subject.personal for subject in subjects)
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
        statement,
        sequel=sentence.text,
        sequel_quote=statement.quote + gap + sentence.quote,
        worth=worth,
        alone=lead.complete and lead.worth >= 0.8,
    )


def _answer(asked: Message, message: Message, reply: Read, about: Statement | None) -> list[Statement]:
    """A short answer with its question. Chat interleaves, so the answer's form must fit the question.

    `about` is what the answerer last said, which is what "how long for?" asks of.
    """
    if asked.author_id == message.author_id or asked.kind != "speech" or not asked.text.endswith(("?", "？")):
        return []
    if not message.reply_to and message.sent_at - asked.sent_at > ANSWER_WITHIN_MS:
        return []
    questions, answer = read_all(asked.text), reply[0].quote
    if len(questions) != 1 or reply[1].asks or reply[1].leans or _width(answer) > MAX_ANSWER_WIDTH:
        return []
    question, reading = questions[0]
    subjects = () if reading.leans else _subjects(reading)
    if _HOW_MUCH.search(question.text) and re.search(r"\d", answer):
        subjects += about.subjects if about else ()
    elif not (_POLAR.match(question.text) and _YES_OR_NO.match(answer) and len(reading.words) > 2):
        return []
    if not subjects or question.gapped or _width(question.text + answer) > MAX_WIDTH:
        return []
    subjects = tuple(replace(subject, personal=0) for subject in subjects)
    text = f"{question.text} → {answer}"
    return [Statement(message.id, 0, text, answer, ANSWER_WORTH, subjects, "", "", asked.id, question.quote)]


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
