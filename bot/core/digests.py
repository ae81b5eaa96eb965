"""A short name for some values. Many are stored, so how it is taken must not change."""

import hashlib


def digest(*values: object) -> str:
    return hashlib.blake2b(repr(values).encode(), digest_size=12).hexdigest()
