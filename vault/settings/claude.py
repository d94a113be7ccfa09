"""The Claude curator and its endpoints."""

from typing import Literal

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt

from vault.settings.section import Section

Effort = Literal["low", "medium", "high", "xhigh", "max", "unset"]


class EndpointSettings(Section):
    model: str = "claude-sonnet-5-6"
    """The model's id."""

    base_url: str | None = Field(default=None, pattern=r"^https?://\S+$")
    """Any server that speaks the Messages API, without /v1. Unset, it is Anthropic."""

    effort: Effort = "low"
    """How long the model thinks, billed as output: low, medium, high, xhigh or max. "unset" sends none."""

    input_price: NonNegativeFloat | None = None
    """Dollars per million input tokens, for a model whose price Evergreen lacks. 0 for a local one."""

    output_price: NonNegativeFloat | None = None
    """Dollars per million output tokens."""

    max_tokens: PositiveInt = 16_000
    """The longest reply, thinking included."""

    timeout: PositiveFloat = 600
    """Seconds to wait for one reply."""

    retries: NonNegativeInt = 5
    """Further tries, at growing intervals, after a rate limit, an overload or a time-out."""


class FallbackSettings(EndpointSettings):
    model: str = "local"
    """The model on the second endpoint, whose work `build --redo` does again."""

    base_url: str | None = Field(default=None, pattern=r"^https?://\S+$")
    """A server that takes over while the first is down. Its key, if any, is EVERGREEN_FALLBACK_KEY."""

    effort: Effort = "unset"
    """As for the first endpoint."""


class ClaudeSettings(EndpointSettings):
    daily_budget: NonNegativeFloat | None = None
    """The most dollars that all commands together may spend in a day. Set it before running unattended."""

    workers: PositiveInt = 8
    """Channels curated side by side."""

    batch_tokens: PositiveInt = 5000
    """How much chat goes into one request. A whole request is about three times as long."""

    max_turns: PositiveInt = 5
    """Requests for one batch, searches and repairs included."""

    fallback: FallbackSettings = Field(default_factory=FallbackSettings)
