"""Signed JSON, as Matrix defines it, with Ed25519 keys."""

import json

from Crypto.Signature import eddsa
from unpaddedbase64 import decode_base64, encode_base64

from minutebook.adapters.matrix.homeserver import Json
from minutebook.adapters.matrix.messages import mapping


def public(seed: bytes) -> str:
    return encode_base64(eddsa.import_private_key(seed).public_key().export_key(format="raw"))


def signed(thing: Json, user: str, seed: bytes) -> Json:
    """The thing with this signature alone. The server keeps those that it has."""
    signature = eddsa.new(eddsa.import_private_key(seed), "rfc8032").sign(_canonical(thing))
    return _bare(thing) | {"signatures": {user: {f"ed25519:{public(seed)}": encode_base64(signature)}}}


def is_signed(thing: Json, user: str, key: str, name: str = "") -> bool:
    """A device's key goes by the device's name, and a cross-signing key by itself."""
    try:
        signature = decode_base64(mapping(thing, "signatures", user)[f"ed25519:{name or key}"])
        eddsa.new(eddsa.import_public_key(decode_base64(key)), "rfc8032").verify(_canonical(thing), signature)
    except (KeyError, TypeError, ValueError, AttributeError):
        return False
    return True


def _bare(thing: Json) -> Json:
    return {name: value for name, value in thing.items() if name not in ("signatures", "unsigned")}


def _canonical(thing: Json) -> bytes:
    return json.dumps(_bare(thing), ensure_ascii=False, separators=(",", ":"), sort_keys=True).encode()
