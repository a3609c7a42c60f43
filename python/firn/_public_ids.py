from . import _native
from ._arguments import Uncopyable, c_text, in_range
from ._options import Setting, make_options


class PublicIds(Uncopyable):
    """Turns ids into texts that tell nothing without the key, and back.

    The keys are the text of a key file, or else come from the setting `public_key_file`.
    """

    def __init__(self, keys: str | None = None, **settings: Setting) -> None:
        self._handle = _native.open_keys(
            make_options(settings) if keys is None else c_text("the keys", keys))

    def to_public(self, id: int, prefix: str) -> str:
        return _native.to_public(self._handle, in_range("an id", id, 2**64 - 1),
                                 c_text("the prefix", prefix))

    def from_public(self, text: str, prefix: str) -> int:
        """Refuses a text with another prefix, or a mistyped one."""
        return _native.from_public(self._handle, c_text("the text", text),
                                   c_text("the prefix", prefix))
