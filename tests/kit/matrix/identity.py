"""Cross-signing as a person's client does it, by the specification and with another library than the adapter's."""

import json
import os
from base64 import b64decode, b64encode
from functools import reduce
from operator import xor

from cryptography.hazmat.primitives import hashes, hmac
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from cryptography.hazmat.primitives.kdf.hkdf import HKDF

_BASE58 = "123456789ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz"


def _base64(data):
    return b64encode(data).decode().rstrip("=")


def _canonical(thing):
    signed = {name: value for name, value in thing.items() if name not in ("signatures", "unsigned")}
    return json.dumps(signed, ensure_ascii=False, separators=(",", ":"), sort_keys=True).encode()


async def published(reader, owner):
    return await reader.call("POST", "keys", "query", body={"device_keys": {owner.id: []}})


async def master_key(reader, owner):
    return (await published(reader, owner)).get("master_keys", {}).get(owner.id, {}).get("keys")


async def cross_signed(reader, owner):
    """Whether signatures lead from the owner's master key to this device. A false one raises."""
    keys = await published(reader, owner)
    master, self_signing = (keys.get(kind, {}).get(owner.id) for kind in ("master_keys", "self_signing_keys"))
    if not master:
        return False
    for signer, thing in ((master, self_signing), (self_signing, keys["device_keys"][owner.id][owner.device])):
        [(name, public)] = signer["keys"].items()
        if not (signature := thing["signatures"][owner.id].get(name)):
            return False
        Ed25519PublicKey.from_public_bytes(b64decode(public + "=")).verify(
            b64decode(signature + "=="), _canonical(thing)
        )
    return True


def recovery_key(key):
    data = b"\x8b\x01" + key
    number, text = int.from_bytes(data + bytes([reduce(xor, data)])), ""
    while number:
        number, digit = divmod(number, 58)
        text = _BASE58[digit] + text
    return " ".join(text[start : start + 4] for start in range(0, len(text), 4))


async def set_up_recovery(person):
    """Give the account a new identity, with its self-signing key in secret storage. Returns the recovery key."""
    master, self_signing = Ed25519PrivateKey.generate(), Ed25519PrivateKey.generate()

    def described(key, usage):
        public = _base64(key.public_key().public_bytes_raw())
        return {"user_id": person.id, "usage": [usage], "keys": {f"ed25519:{public}": public}}

    body = {"master_key": described(master, "master"), "self_signing_key": described(self_signing, "self_signing")}
    [name] = body["master_key"]["keys"]
    signature = _base64(master.sign(_canonical(body["self_signing_key"])))
    body["self_signing_key"]["signatures"] = {person.id: {name: signature}}
    body["auth"] = {
        "type": "m.login.password",
        "identifier": {"type": "m.id.user", "user": person.id},
        "password": "test-only",
    }
    await person.call("POST", "keys", "device_signing", "upload", body=body)

    key, iv, kind = os.urandom(32), os.urandom(8) + bytes(8), "m.cross_signing.self_signing"
    derived = HKDF(hashes.SHA256(), 64, bytes(32), kind.encode()).derive(key)
    cipher = Cipher(algorithms.AES(derived[:32]), modes.CTR(iv)).encryptor()
    ciphertext = cipher.update(_base64(self_signing.private_bytes_raw()).encode())
    mac = hmac.HMAC(derived[32:], hashes.SHA256())
    mac.update(ciphertext)
    # Clients differ on padding.
    sealed = {"iv": b64encode(iv).decode(), "ciphertext": _base64(ciphertext), "mac": _base64(mac.finalize())}
    await person.call("PUT", "user", person.id, "account_data", kind, body={"encrypted": {"key-id": sealed}})
    return recovery_key(key)
