"""The base of every table in the settings."""

from pydantic import BaseModel, ConfigDict


class Section(BaseModel):
    """A field's docstring becomes its comment in a new `evergreen.toml`."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        use_attribute_docstrings=True,
        coerce_numbers_to_str=True,
        defer_build=True,
    )
