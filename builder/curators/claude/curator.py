"""The curator that the run loop drives: one tool loop and one commit for each batch."""

from collections.abc import Iterable, Iterator, Sequence

from builder.claude import BadReply, BudgetSpent, Claude, EndpointDown
from builder.conversations import Conversation
from builder.curators.base import CurationFailed, CurationPaused
from builder.curators.claude.packing import failed_before, pack
from builder.curators.claude.prompts import load_prompt
from builder.curators.claude.session import Session
from builder.desk import Desk
from vault.folder import Vault

REMINDER = "Nothing is saved until you call `write`. Call it now, even if only with an empty timeline."


class ClaudeCurator:
    def __init__(self, vault: Vault, budget: float | None = None) -> None:
        self.workers = vault.settings.claude.workers
        self._vault = vault
        self._claude = Claude(vault, "curate", budget)
        self._system = load_prompt("curate")
        self._failed_before = failed_before(vault)

    @property
    def dollars_spent(self) -> float | None:
        """None when the model's price is unknown."""
        return self._claude.dollars_spent

    def prepare(self, desk: Desk, waiting: Iterable[Conversation]) -> None:
        self._failed_before = failed_before(self._vault)

    def pack(self, conversations: Iterable[Conversation]) -> Iterator[list[Conversation]]:
        return pack(conversations, self._vault.settings.claude.batch_tokens, self._failed_before)

    def curate(self, desk: Desk, batch: Sequence[Conversation]) -> None:
        session = Session(desk, batch)
        if not session.needs_reading:
            session.commit()
            return
        try:
            ending = self._claude.run(self._system, session.start(), session.tools, reminder=REMINDER)
        except BadReply as error:
            raise CurationFailed(str(error)) from error
        except (BudgetSpent, EndpointDown) as error:
            raise CurationPaused(str(error)) from error
        if not (ending.finished or session.is_worth_keeping):
            raise CurationFailed("the model wrote nothing that passed the check")
        session.commit(provisional=ending.provisional)

    def finish(self, desk: Desk) -> None:
        """Every batch is complete in itself."""
