"""A type for the ids in Pydantic's models, and so in FastAPI."""

from typing import Annotated

from pydantic import BeforeValidator, PlainSerializer, WithJsonSchema

from ._json_ids import PATTERN, read_id

#: An int in Python and a string in JSON, which is read from either form.
Id = Annotated[int, BeforeValidator(read_id), PlainSerializer(str, str, when_used="json"),
               WithJsonSchema({"type": "string", "pattern": PATTERN})]
