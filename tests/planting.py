"""Putting notes into a vault, as a curator would, without one."""

from builder.backlog import Backlog
from builder.changesets.apply import apply_changeset
from builder.changesets.operations import AddFact, Changeset, CreateNote, Quote
from builder.grouping import group_new_messages
from linker.publish import publish
from tests.chat import say


def plant(vault, title, text, author="Aiko", at="2025-03-04T09:00", channel="general", **note):
    """Adds the fact, and the note if it is new. Returns the message. No file is written."""
    message = say(vault, author, text, at=at, channel=channel)
    operations = [] if vault.notes.find_id(title) else [CreateNote(title, **note)]
    operations.append(AddFact(title, text, [Quote(message.id, text)]))
    outcome = apply_changeset(vault, Changeset("claude", operations, also_shown=frozenset([message.id])))
    assert not outcome.refusals
    return message


def finish(vault, summarise=lambda conversation: ""):
    """Marks every conversation as curated, and writes the files."""
    group_new_messages(vault)
    conversations = list(Backlog(vault))
    summaries = {conversation.id: summarise(conversation) for conversation in conversations}
    apply_changeset(vault, Changeset("claude", [], conversations, summaries))
    publish(vault)


def read(vault, path):
    return (vault.root / path).read_text(encoding="utf-8")


def files(vault):
    """The text of everything outside `.evergreen/`, by path."""
    paths = (path for path in vault.root.rglob("*") if path.is_file() and ".evergreen" not in path.parts)
    return {path.relative_to(vault.root).as_posix(): path.read_text(encoding="utf-8") for path in paths}
