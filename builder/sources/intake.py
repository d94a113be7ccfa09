"""The one door into the archive: whatever the source, the same settings, checks and redaction apply."""

import json
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from builder.sources.cleaning import clean_channel, clean_member, clean_message, fault_of, is_id
from builder.sources.exclusions import Exclusions
from builder.sources.twins import settle_anchors, settle_csv_twins, without_forgotten_twins
from vault.errors import InputError
from vault.folder import Vault
from vault.messages import Channel, Member, Message
from vault.text import digest, shorten

THREAD_NAME_LENGTH = 40


def left_out_counts(vault: Vault) -> dict[str, int]:
    """Messages that were offered and are not in the archive, by reason. Bots and notices are in it."""
    return dict(vault.db.rows("SELECT reason, count(*) FROM refused_messages GROUP BY reason"))


class Intake:
    def __init__(self, vault: Vault) -> None:
        self.vault = vault
        self.archive = vault.archive
        self.exclusions = Exclusions(vault.settings.sources)

    def excludes(self, channel: Channel) -> bool:
        """Whether nothing from this channel would be stored, so that it need not be fetched."""
        return bool(self.exclusions.of_channel(channel)) or self.archive.is_forgotten(channel)

    def store(
        self, channel: Channel, members: Iterable[Member], messages: Sequence[Message], seen_at: int
    ) -> Counter[str]:
        """Stores one channel's messages in one transaction; of `members`, only their authors.

        Counts "added", "edited" and "known" messages, and the others under the reason they were left out.
        """
        if not all(is_id(key) for key in (channel.id, channel.root_id, channel.guild_id or "0")):
            raise InputError(f"the channel {shorten(ascii(channel.id), 70)} or its parent has no valid id")
        if reason := self.exclusions.of_channel(channel):
            return self.leave_out(messages, reason)
        admitted, authors, refused = self._sort_out(channel, members, messages)
        with self.vault.writing(), self.vault.db.transaction():
            counts = self._put(clean_channel(channel), authors, admitted, seen_at)
            self._record_refusals(refused)
            if counts["added"] or counts["edited"]:
                self._clear_refusals(admitted)
                self.vault.db.record_success("fetched")
        return counts + Counter(reason for _, reason in refused)

    def leave_out(self, messages: Sequence[Message], reason: str) -> Counter[str]:
        with self.vault.writing(), self.vault.db.transaction():
            self._record_refusals([(message.id, reason) for message in messages])
        return +Counter({reason: len(messages)})

    def _sort_out(
        self, channel: Channel, members: Iterable[Member], messages: Sequence[Message]
    ) -> tuple[list[Message], list[Member], list[tuple[str, str]]]:
        """The cleaned messages that may enter, their authors, and (id, reason) of the rest."""
        given = {member.id: member for member in members}
        authors = {
            key: self._author(key, given, channel) for key in {m.author_id for m in messages} if is_id(key)
        }
        # An assistant is no member of the community, and has nothing to opt in to.
        applies = channel.source != "assistant"
        barred = {key: self.exclusions.of_member(member) for key, member in authors.items() if applies}
        admitted, refused = [], []
        for message in messages:
            if reason := barred.get(message.author_id) or fault_of(message):
                refused.append((message.id, reason))
            else:
                admitted.append(clean_message(message))
        return admitted, [authors[key] for key in sorted({m.author_id for m in admitted})], refused

    def _author(self, member_id: str, given: Mapping[str, Member], channel: Channel) -> Member:
        """The member under every name they are known by, since the settings may use a former one."""
        known = self.archive.member(member_id)
        member = clean_member(given.get(member_id) or known or Member(member_id, member_id))
        if known is None:
            return member
        return Member(
            member_id,
            known.name if member.name == member_id else member.name,
            (*member.aliases, known.name, *known.aliases),
            known.is_bot if channel.source == "csv" else member.is_bot,  # CSV does not mark bots
        )

    def _put(
        self, channel: Channel, authors: list[Member], messages: list[Message], seen_at: int
    ) -> Counter[str]:
        if self.archive.is_forgotten(channel):
            return Counter(forgotten=len(messages))
        if not messages and channel.parent_id and self.archive.channel(channel.id) is None:
            return Counter()  # A thread's name is somebody's words, perhaps an excluded member's.
        # CSV shows only handles and a file's name. Dated in seconds, its sightings keep their order
        # among themselves and never overrule another source's.
        named_at = seen_at // 1000 if channel.source == "csv" else seen_at
        self.archive.put_channel(self._named(channel), named_at)
        for author in authors:
            self.archive.put_member(author, named_at)
        return self._put_messages(channel, messages, seen_at)

    def _put_messages(self, channel: Channel, offered: list[Message], seen_at: int) -> Counter[str]:
        messages = without_forgotten_twins(self.archive, offered)
        messages, replaced = settle_csv_twins(self.archive, channel, messages)
        if channel.source == "discord":
            messages = settle_anchors(self.archive, messages)
        counts = Counter(added=-replaced, edited=replaced, forgotten=len(offered) - len(messages))
        counts.update(self.archive.put_messages(messages, seen_at))
        return counts

    def _named(self, channel: Channel) -> Channel:
        """A thread without a name is called by the opening words of the archived message it grew from."""
        if channel.name:
            return channel
        anchor = self.archive.message(channel.id)
        name = shorten(anchor.body, THREAD_NAME_LENGTH) if anchor else ""
        return replace(channel, name=name or ("thread" if channel.parent_id else channel.id))

    def _record_refusals(self, refused: Sequence[tuple[str, str]]) -> None:
        self.vault.db.run_many(
            """INSERT INTO refused_messages SELECT ?1, ?2
            WHERE NOT EXISTS (SELECT 1 FROM messages WHERE id = ?1)
            ON CONFLICT DO UPDATE SET reason = ?2 WHERE reason != ?2""",
            [(key if is_id(key) else digest(ascii(key), length=20), reason) for key, reason in refused],
        )

    def _clear_refusals(self, messages: Sequence[Message]) -> None:
        self.vault.db.run(
            "DELETE FROM refused_messages WHERE id IN (SELECT value FROM json_each(?))",
            json.dumps([message.id for message in messages]),
        )
