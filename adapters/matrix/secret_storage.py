"""Reading a secret that a client left on the server, locked with the account's recovery key."""

import hmac
from functools import reduce
from operator import xor

from minutebook.adapters.matrix.homeserver import Homeserver, path
from minutebook.adapters.matrix.messages import mapping
from minutebook.bot.ports.platform import Rejected

_BASE58 = "123456789ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz"
_PREFIX, _LENGTH = b"\x8b\x01", 35


async def read(server: Homeserver, name: str, recovery_key: str) -> bytes | None:
    """None if there is no such secret, or this key does not open it."""
    from Crypto.Cipher import AES
    from Crypto.Hash import SHA256
    from Crypto.Protocol.KDF import HKDF
    from unpaddedbase64 import decode_base64

    keys = HKDF(_decode(recovery_key), 64, bytes(32), SHA256, context=name.encode())
    cipher_key, mac_key = keys[:32], keys[32:]
    stored = await server.look_up(path("user", server.user, "account_data", name))
    # There is a copy for each of the account's keys, and only the right one passes the check.
    for copy in mapping(stored, "encrypted").values():
        try:
            iv, ciphertext, mac = (decode_base64(copy[field]) for field in ("iv", "ciphertext", "mac"))
            if hmac.compare_digest(hmac.digest(mac_key, ciphertext, "sha256"), mac):
                clear = AES.new(cipher_key, AES.MODE_CTR, nonce=b"", initial_value=iv).decrypt(ciphertext)
                return decode_base64(clear.decode())
        except (KeyError, TypeError, ValueError, AttributeError):
            continue
    return None


def _decode(recovery_key: str) -> bytes:
    """The key is written in base 58, between a prefix and a parity byte."""
    try:
        digits = map(_BASE58.index, "".join(recovery_key.split()))
        data = reduce(lambda number, digit: number * 58 + digit, digits, 0).to_bytes(_LENGTH)
    except (ValueError, OverflowError):
        data = b""
    if not data.startswith(_PREFIX) or reduce(xor, data):
        raise Rejected(
            "MATRIX_RECOVERY_KEY is not a recovery key. Copy it again: it is twelve groups of four characters, "
            "not a pass phrase."
        )
    return data[len(_PREFIX) : -1]
