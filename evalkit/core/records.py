"""The base of evalkit's typed records."""

from pydantic import BaseModel, ConfigDict

# Ids become parts of file names, so they hold no separator and start with no dot.
ID_PATTERN = r"^[A-Za-z0-9][A-Za-z0-9_.@+-]{0,119}$"


class Document(BaseModel):
    """An unknown key is an error."""

    model_config = ConfigDict(extra="forbid", frozen=True, use_attribute_docstrings=True)
